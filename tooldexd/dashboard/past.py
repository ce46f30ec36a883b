"""Describes the past moment that a page shows."""

from dataclasses import dataclass
from datetime import datetime, time

from sqlmodel import Session

from tooldexd.reports.logs import list_events
from tooldexd.reports.views.history import EventView
from tooldexd.store.columns import TIME_STEP
from tooldexd.store.queries import trends
from tooldexd.store.queries.events import EventFilter


@dataclass(frozen=True, slots=True)
class Past:
    # The local time, as exactly as it was asked for. Empty at the end of a day.
    clock: str
    # The first of the events that follow at once, if the moment is just before some.
    next_event: EventView | None
    has_more_events: bool
    # When the first entry was recorded, if that was later.
    history_begins: datetime | None


def describe_past(db: Session, at: datetime, typed: str) -> Past:
    following = EventFilter(since=at + TIME_STEP, until=at + TIME_STEP)
    events = list_events(db, following, limit=2).events if _names_a_time(typed) else []
    first = trends.history_begins(db)
    return Past(
        clock=clock_text(at.astimezone().time(), typed),
        next_event=events[0] if events else None,
        has_more_events=len(events) > 1,
        history_begins=first if first and at < first else None,
    )


def clock_text(local: time, typed: str) -> str:
    """Format a time of day with the seconds and milliseconds that were typed, if any were."""
    if local == time.max:
        return ""
    if not _names_a_time(typed) or not (local.second or local.microsecond):
        return local.isoformat("minutes")
    return local.isoformat("milliseconds" if local.microsecond else "seconds")


def _names_a_time(typed: str) -> bool:
    """Say whether the text has a time of day, which a date or an age such as `7d` has not."""
    return ":" in typed
