import pytest

from tests.support.generated import assert_generated, code, paragraph
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.rules import ChangeRule
from tooldexd.model.change import Severity

PAGE = "reference/rules.md"


@pytest.mark.parametrize("severity", Severity)
def test_every_change_rule_is_on_the_page(severity):
    rules = [rule for rule in ChangeRule if rule.severity is severity]
    if severity is Severity.SECURITY:
        text = "\n".join(f"- `{rule.id}`: {rule.meaning}" for rule in rules)
    else:
        text = paragraph(f"{code(rule.id for rule in rules)}.")
    assert_generated(PAGE, severity, text)


def test_every_finding_rule_has_its_line():
    lines = [f"- `{rule.id}` ({rule.level}): {rule.meaning}" for rule in FindingRule]
    assert_generated(PAGE, "findings", "\n".join(lines))
