"""Parses and formats times and durations as people type them."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from typing import TypeAlias

from tooldexd.model.errors import BadInput
from tooldexd.model.text import plural

Clock: TypeAlias = Callable[[], datetime]

WHEN_FORMS = (
    "an ISO date or time such as 2026-03-01 or 2026-03-01T14:30, "
    "`today`, `yesterday`, a weekday, or an age such as 90m, 6h, 7d or 2w"
)
# In English whatever the locale, like the other words.
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DURATION_PART = r"([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*([smhdw])\s*"
# A `+` in a query string that nobody escaped arrives as a space.
_UNESCAPED_OFFSET = re.compile(r"(?<=[T ])([0-9:.]{5,}) ([0-9]{2}:?[0-9]{2})$")


class WhenError(BadInput, ValueError):
    """Reports a bad time or duration, naming the text and the accepted forms."""


def utc_now() -> datetime:
    return datetime.now(UTC)


def parse_duration(text: str) -> timedelta:
    normalized = text.strip().lower()
    if len(normalized) > 40 or not re.fullmatch(f"(?:{_DURATION_PART})+", normalized):
        raise WhenError(f"{text!r} is not a duration. Use a form such as 90s, 6h or 7d.")
    seconds = sum(
        float(count) * _UNIT_SECONDS[unit] for count, unit in re.findall(_DURATION_PART, normalized)
    )
    if seconds > timedelta(days=365_000).total_seconds():
        raise WhenError(f"{text!r} is longer than a thousand years.")
    return timedelta(seconds=seconds)


def parse_when(text: str, now: datetime, *, end_of_day: bool = False) -> datetime:
    """Parse a time into UTC. Times are local unless they have a zone.

    A whole day stands for its start ("since Monday") or for its end ("as it was on Monday").
    A weekday is the latest one before today.
    """
    try:
        moment = _parse_date_or_time(text.strip(), now)
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time.max if end_of_day else time.min)
        in_utc = moment.astimezone(UTC)
        # Such a moment cannot be shown in every time zone.
        if in_utc.year in (datetime.min.year, datetime.max.year):  # noqa: DTZ901
            raise OverflowError
    except (ValueError, OverflowError, OSError):
        raise WhenError(f"{text!r} is not a time. Use {WHEN_FORMS}.") from None
    return in_utc


def _parse_date_or_time(text: str, now: datetime) -> date:
    today = now.astimezone().date()
    named = {"now": now, "today": today, "yesterday": today - timedelta(days=1)}
    if text.lower() in named:
        return named[text.lower()]
    if (weekday := _weekday(text)) is not None:
        return today - timedelta(days=(today.weekday() - weekday) % 7 or 7)
    if text[-1:].lower() in _UNIT_SECONDS:
        return now - parse_duration(text)
    if len(text) <= len("2026-03-01"):
        return date.fromisoformat(text)
    return datetime.fromisoformat(_UNESCAPED_OFFSET.sub(r"\1+\2", text.upper()))


def _weekday(text: str) -> int | None:
    """Read `tuesday` or `tue`, counting from Monday as 0."""
    name = text.lower()
    return next((n for n, day in enumerate(_WEEKDAYS) if name[2:] and day.startswith(name)), None)


def span_in_words(span: timedelta) -> str:
    """Format a span in its largest whole unit, such as "3 hours"."""
    seconds = max(0, round(span.total_seconds()))
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return plural(seconds // size, unit)
    return plural(seconds, "second")
