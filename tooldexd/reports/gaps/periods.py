"""Describes what an answer about a period, or about a time long ago, does not cover."""

from collections.abc import Iterator
from datetime import datetime

from tooldexd.model.gap import Gap, GapKind
from tooldexd.model.status import PACKAGE_KINDS
from tooldexd.reports.moment import Moment
from tooldexd.store.queries import events


def unreviewed(moment: Moment, since: datetime | None, server_id: str | None) -> Iterator[Gap]:
    """Yield the period's events that wait for review, which no comparison of tools shows."""
    if since is None:
        return
    for found in events.unreviewed(moment.db):
        event, owner = found.event, found.server.id if found.server else None
        if since <= event.at <= moment.time and server_id in (None, owner or server_id):
            what = "What agents may call widened" if event.severity else "It is new"
            if found.old_launch and not event.severity:
                what = "It was changed to run or contact something else"
            if event.kind in PACKAGE_KINDS:
                what = event.summary.rstrip(".")
            summary = f"{what}. A diff of tools does not judge that."
            yield Gap(GapKind.UNREVIEWED, summary, "Review it in `tooldexctl status`.", owner)


def before_history(moment: Moment, time: datetime | None) -> Gap | None:
    if not (time and moment.history_begins and time < moment.history_begins):
        return None
    return Gap(
        GapKind.NOT_RECORDED,
        "Nothing is known of the time before tooldexd began to record.",
        "Ask about a later time. `tooldexctl scans` shows when it ran.",
        since=moment.history_begins,
    )
