from prometheus_client.parser import text_string_to_metric_families

from tests.support.generated import DOCS, assert_generated, code, paragraph
from tooldexd.lock.results import CheckRule


def test_every_metric_is_on_the_page_and_has_help(start_daemon):
    names = []
    for each in text_string_to_metric_families(start_daemon().http.get("/metrics").text):
        assert each.documentation, each.name
        labels = ",".join(sorted({name for sample in each.samples for name in sample.labels}))
        names.append(f"{each.name}{{{labels}}}" if labels else each.name)
    assert_generated("guides/monitor-many-machines.md", "metrics", paragraph(f"{code(names)}."))


def test_every_rule_of_a_check_is_on_its_page():
    page = (DOCS / "guides/gate-a-repository.md").read_text()
    assert [rule.id for rule in CheckRule if f"`{rule.id}`" not in page] == []
