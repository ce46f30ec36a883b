from prometheus_client.parser import text_string_to_metric_families

from tests.support.generated import DOCS, assert_generated
from tooldexd.lock.results import CheckRule


def test_every_metric_is_on_the_page(start_daemon):
    lines = []
    for each in text_string_to_metric_families(start_daemon().http.get("/metrics").text):
        labels = ",".join(sorted({name for sample in each.samples for name in sample.labels}))
        name = f"{each.name}{{{labels}}}" if labels else each.name
        lines.append(f"- `{name}`: {each.documentation}")
    assert_generated("guides/monitor-many-machines.md", "metrics", "\n".join(lines))


def test_every_rule_of_a_check_is_on_its_page():
    page = (DOCS / "guides/gate-a-repository.md").read_text()
    assert [rule.id for rule in CheckRule if f"`{rule.id}`" not in page] == []
