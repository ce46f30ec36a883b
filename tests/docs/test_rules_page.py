import pytest

from tests.support.generated import assert_generated
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.rules import ChangeRule
from tooldexd.model.change import Severity

PAGE = "reference/rules.md"


@pytest.mark.parametrize("severity", Severity)
def test_every_change_rule_has_its_line(severity):
    lines = [f"- `{rule.id}`: {rule.meaning}" for rule in ChangeRule if rule.severity is severity]
    assert_generated(PAGE, severity, "\n".join(lines))


def test_every_finding_rule_has_its_line():
    lines = [f"- `{rule.id}` ({rule.level}): {rule.meaning}" for rule in FindingRule]
    assert_generated(PAGE, "findings", "\n".join(lines))
