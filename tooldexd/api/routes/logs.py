"""Serves events, scans and probes."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Header, Path, Query
from fastapi.sse import EventSourceResponse, ServerSentEvent

from tooldexd.api.parameters import MAX_ID, Cursor, Daemon, Limit, Name, Since, Until
from tooldexd.api.services import Services
from tooldexd.model.change import Severity
from tooldexd.model.errors import StoreError
from tooldexd.model.status import EventKind
from tooldexd.reports import logs
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE
from tooldexd.reports.views.history import EventPage, ProbePage, ScanDetail, ScanPage
from tooldexd.store.queries import events
from tooldexd.store.queries.events import EventFilter
from tooldexd.store.queries.lookup import server_key

router = APIRouter(tags=["logs"])

# A scan of hundreds of servers wakes a stream far more often than anyone can read.
STREAM_PAUSE_SECONDS = 0.1
After = Annotated[int | None, Query(ge=0, le=MAX_ID, description="The id of the last one seen.")]


@router.get("/events")
def list_events(
    daemon: Daemon,
    since: Since,
    until: Until,
    after: After = None,
    server: str | None = None,
    kind: Annotated[list[EventKind] | None, Query(description="Any of these.")] = None,
    severity: Annotated[Severity | None, Query(description="This or worse.")] = None,
    client: str | None = None,
    project: str | None = None,
    order: Literal["oldest", "newest"] = "oldest",
    cursor: Cursor = None,
    limit: Limit = DEFAULT_PAGE_SIZE,
) -> EventPage:
    """List events, the oldest first unless `order` says otherwise."""
    with daemon.read() as db:
        key = server_key(db, server)
        only = EventFilter(key, kind or (), severity, client, project, since, until, after=after)
        return logs.list_events(
            db, only, cursor=cursor, newest_first=order == "newest", limit=limit
        )


def _stream_start(
    daemon: Daemon,
    after: After = None,
    last_event_id: Annotated[int | None, Header(ge=0, le=MAX_ID)] = None,
) -> int:
    """Return the id of the event after which a stream starts.

    It is fixed before the reply begins, so that a reader who then acts misses nothing.
    """
    given = after if last_event_id is None else last_event_id
    with daemon.read() as db:
        latest = events.latest_id(db)
    # A reader from before a backup was restored can be ahead of the log.
    return latest if given is None else min(given, latest)


@router.get("/events/stream", response_class=EventSourceResponse)
async def stream_events(
    daemon: Daemon,
    after: Annotated[int, Depends(_stream_start)],
    progress: Annotated[bool, Query(description="Also send events named `progress`.")] = False,
) -> AsyncIterator[ServerSentEvent]:
    """Stream events as they happen, from now, or from `after` or `Last-Event-ID`."""
    yield ServerSentEvent(comment="listening")
    async for _ in daemon.context.change_signal.changes():
        while (page := await asyncio.to_thread(_events_after, daemon, after)).events:
            for event in page.events:
                yield ServerSentEvent(data=event, id=str(event.id))
            after = page.events[-1].id
        if progress:
            yield ServerSentEvent(data=daemon.progress(), event="progress")
        await asyncio.sleep(STREAM_PAUSE_SECONDS)


def _events_after(daemon: Services, after: int) -> EventPage:
    try:
        with daemon.read() as db:
            return logs.list_events(db, EventFilter(after=after))
    except StoreError:
        # The stream stays open, and catches up once the database can be read.
        return EventPage(events=[], next_cursor=None)


@router.get("/scans")
def list_scans(daemon: Daemon, cursor: Cursor = None, limit: Limit = DEFAULT_PAGE_SIZE) -> ScanPage:
    """List scans, newest first."""
    with daemon.read() as db:
        return logs.list_scans(db, cursor, limit)


@router.get("/scans/{n}")
def show_scan(daemon: Daemon, n: Annotated[int, Path(ge=0, le=MAX_ID)]) -> ScanDetail:
    """Show one scan, with its probes and events."""
    with daemon.read() as db:
        return logs.show_scan(db, n)


@router.get("/servers/{id:path}/probes")
def list_probes(
    daemon: Daemon, name: Name, cursor: Cursor = None, limit: Limit = DEFAULT_PAGE_SIZE
) -> ProbePage:
    """List one entry's probes, newest first."""
    with daemon.read() as db:
        return logs.list_probes(db, name, cursor, limit)
