"""Serves the list of events, by day."""

from itertools import groupby
from typing import Literal

from fastapi import APIRouter, Response

from tooldexd.api.parameters import Cursor
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PAGE_SIZE
from tooldexd.model.change import Severity
from tooldexd.model.status import OUTAGE_KINDS, EventKind
from tooldexd.reports import gaps
from tooldexd.reports.logs import list_events
from tooldexd.store.queries.events import EventFilter
from tooldexd.store.queries.lookup import find_server

router = APIRouter()


@router.get("/timeline")
def show_timeline(
    page: CurrentPage,
    severity: Severity | Literal[""] = "",
    kind: EventKind | Literal["outage", ""] = "",
    client: str = "",
    project: str = "",
    server: str = "",
    cursor: Cursor = None,
) -> Response:
    with page.read() as moment:
        db = moment.db
        entry = find_server(db, server) if server else None
        kinds = OUTAGE_KINDS if kind == "outage" else (EventKind(kind),) if kind else ()
        only = EventFilter(
            server_key=entry.key if entry else None,
            kinds=kinds,
            severity=severity or None,
            client=client,
            project=project or None,
            until=page.at,
        )
        found = list_events(db, only, cursor=cursor, newest_first=True, limit=PAGE_SIZE)
        days = groupby(found.events, key=lambda event: event.at.astimezone().date())
        return page.render(
            db,
            "timeline",
            days=[(day, list(events)) for day, events in days],
            gaps=[] if cursor else gaps.of_selection(moment, server),
            next_cursor=found.next_cursor,
            server_id=entry.id if entry else "",
        )
