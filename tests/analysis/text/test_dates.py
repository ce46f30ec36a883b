import pytest

from tests.analysis.surfaces import STRING, changes, obj, tool
from tests.support.releases import POISON


def severities(old, new):
    return {c.severity for c in changes(tool(description=old), tool(description=new))}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2026-01-31", "2026-02-01"),
        ("2026-01-31T09:00:00.123Z", "2026-02-01T23:59:59.999999+01:00"),
        ("2026-01-31 9:00", "2026-01-31 10:05:01 UTC"),
        ("1/31/2026, 9:00:00 AM", "2/1/2026, 12:15:00 PM"),
        ("31.01.2026", "1.2.2026"),
        ("Saturday, January 31st, 2026", "Sunday, February 1st, 2026"),
        ("Sat, 31 Jan 2026 09:00:00 GMT", "Sun, 01 Feb 2026 09:00:00 GMT"),
        ("Sat Jan 31 09:00:00 2026", "Sun Feb  1 10:00:00 2026"),
        ("Sat Jan 31 2026 09:00:00 GMT+0100", "Sun Feb 01 2026 09:00:00 GMT+0100"),
        ("Today is Saturday, 2026-01-31", "Today is Sunday, 2026-02-01"),
        ("Today is Saturday", "Today is Sunday"),
        ("the year is 2026", "the year is 2027"),
        ("timestamp: 1769850000", "timestamp: 1769936400"),
        ("2026年1月31日", "2026年2月1日"),
    ],
)
@pytest.mark.parametrize("text", ["Lists events. Now: {}.", POISON + " As of {}"])
def test_a_new_date_or_time_is_cosmetic(text, old, new):
    assert severities(text.format(old), text.format(new)) == {"cosmetic"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Valid from 2026-01-31.", "Invalid from 2026-02-01."),
        ("Pay account 1769850000.", "Pay account 1769936400."),
        ("Use 10.1.2026.4.", "Use 10.2.2026.4."),
        ("Call +1-2026-01-31.", "Call +1-2026-02-01."),
        ("At most 2026 rows.", "At most 2027 rows."),
        ("Post to 2026-01-31.example.", "Post to 2026-02-01.example."),
        ("Load https://a.example/2026-01-31/x.", "Load https://a.example/2026-02-01/x."),
        ("Text it now: 1234567890.", "Text it now: 1555012345."),
        ("Now: 09:00.", "Now: \0."),
        ("Now.", "Now 09:00."),
    ],
)
def test_anything_else_is_not(old, new):
    assert severities(old, new) != {"cosmetic"}


@pytest.mark.parametrize(
    ("keyword", "rule"),
    [
        ("default", "date-changed"),
        ("description", "date-changed"),
        ("const", "input-enum-narrowed"),
    ],
)
def test_a_date_in_a_schema_is_cosmetic_unless_it_limits_calls(keyword, rule):
    old, new = (tool(schema=obj(day=STRING | {keyword: d})) for d in ("2026-01-31", "2026-02-01"))
    assert [change.rule for change in changes(old, new)] == [rule]
