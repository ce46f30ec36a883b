from prometheus_client.parser import text_string_to_metric_families

from tests.support.generated import DOCS, assert_generated, cell
from tooldexd.lock.results import CheckRule


def test_every_metric_is_on_the_page(start_daemon):
    rows = ["| Metric | Label | Meaning |", "|---|---|---|"]
    for each in text_string_to_metric_families(start_daemon().http.get("/metrics").text):
        labels = {f"`{name}`" for sample in each.samples for name in sample.labels}
        rows.append(f"| `{each.name}` | {''.join(labels)} | {cell(each.documentation)} |")
    assert_generated("monitoring.md", "metrics", "\n".join(rows))


def test_every_rule_of_a_check_is_on_its_page():
    page = (DOCS / "lock.md").read_text()
    assert [rule.id for rule in CheckRule if f"`{rule.id}`" not in page] == []
