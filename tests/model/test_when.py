import contextlib
import time
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tooldexd.model.when import WhenError, parse_duration, parse_when

NOW = datetime(2026, 3, 10, 12, 0, tzinfo=UTC)


@pytest.fixture
def two_hours_east():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EET-2")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("7d", "2026-03-03T12:00Z"),
        ("1h30m", "2026-03-10T10:30Z"),
        ("today", "2026-03-09T22:00Z"),
        ("Yesterday", "2026-03-08T22:00Z"),
        ("monday", "2026-03-08T22:00Z"),
        ("Tuesday", "2026-03-02T22:00Z"),
        ("wed", "2026-03-03T22:00Z"),
        ("thurs", "2026-03-04T22:00Z"),
        ("SUNDAY", "2026-03-07T22:00Z"),
        ("2026-03-01", "2026-02-28T22:00Z"),
        ("2026-03-01T14:30", "2026-03-01T12:30Z"),
        ("2026-03-01 14:30:00Z", "2026-03-01T14:30Z"),
        ("2026-03-01T14:30:00+05:00", "2026-03-01T09:30Z"),
        ("2026-03-01T14:30:00 05:00", "2026-03-01T09:30Z"),
    ],
)
def test_times_are_local_unless_they_have_a_zone(two_hours_east, text, moment):
    assert parse_when(text, NOW) == datetime.fromisoformat(moment)


def test_a_whole_day_can_stand_for_its_end(two_hours_east):
    end = parse_when("2026-03-01", NOW, end_of_day=True)
    assert end + timedelta(microseconds=1) == parse_when("2026-03-02", NOW)


def test_a_weekday_counts_back_from_the_local_day(two_hours_east):
    wednesday_there = NOW.replace(hour=23)
    assert parse_when("tuesday", wednesday_there) == parse_when("yesterday", wednesday_there)


@pytest.mark.parametrize(
    "text", ["", "soon", "t", "7", "-1d", "2026-13-01", "0001-01-01", "999999999w"]
)
def test_an_unreadable_time_is_named_with_the_accepted_forms(text):
    with pytest.raises(WhenError, match=r"is not a time\. Use an ISO date") as raised:
        parse_when(text, NOW)
    assert repr(text) in str(raised.value)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.text() | st.text("0123456789-:TZ+. smhdw", max_size=30))
def test_any_text_is_a_time_or_a_clear_error(text):
    with contextlib.suppress(WhenError):
        assert parse_when(text, NOW).tzinfo is UTC
    with contextlib.suppress(WhenError):
        assert parse_duration(text) >= timedelta(0)
