"""Serves the list of servers."""

from collections.abc import Callable
from itertools import groupby
from typing import Any, Literal

from fastapi import APIRouter, Response

from tooldexd.dashboard import labels
from tooldexd.dashboard.page import CurrentPage, Page
from tooldexd.dashboard.paging import PageNumber, paginate
from tooldexd.model.change import Severity, worst
from tooldexd.reports.server_filter import StatusFilter, filter_servers, removal_times
from tooldexd.reports.trends import recent_probes
from tooldexd.reports.views.servers import ServerView
from tooldexd.store.queries import versions

router = APIRouter()

MAX_STRIP_PROBES = 24
Grouping = Literal["client", "project", "none"]
SortOrder = Literal["name", "status", "tools", "tokens", "changed"]
_TONES_WORST_FIRST = ("red", "amber", "violet", "grey", "green")
# Each begins with what a reader would look for: the worst, the largest, the latest.
_SORT_KEYS: dict[SortOrder, Callable[[ServerView], Any]] = {
    "name": lambda server: server.name.casefold(),
    "status": lambda server: _TONES_WORST_FIRST.index(labels.server_status(server).tone),
    "tools": lambda server: -server.tool_count,
    "tokens": lambda server: -server.tokens,
    "changed": lambda server: -_last_change(server),
}


@router.get("/servers")
def show_servers(
    page: CurrentPage,
    q: str = "",
    status: StatusFilter | Literal[""] = "",
    client: str = "",
    group: Grouping = "client",
    sort: SortOrder = "name",
    reverse: bool = False,
    number: PageNumber = 1,
) -> Response:
    def heading(server: ServerView) -> str:
        return _heading(page, server, group)

    with page.read() as moment:
        db = moment.db
        inventory = filter_servers(
            moment,
            status=status or None,
            client=client,
            keep=lambda server: _has_words(server, q),
            tools=False,
        )
        needs_removals = status == "removed" or not inventory.total
        removed_at = removal_times(db, page.at) if needs_removals else {}
        chosen = sorted(inventory.servers, key=_SORT_KEYS[sort], reverse=reverse)
        if status == "removed" and sort == "changed":
            chosen.sort(key=lambda server: removed_at[server.id], reverse=not reverse)
        part = paginate(sorted(chosen, key=heading), number)
        unreviewed: dict[str, Severity | None] = {}
        for server_id, version in () if page.at else versions.unreviewed(db):
            unreviewed[server_id] = worst([unreviewed.get(server_id), version.severity])
        return page.render(
            db,
            "servers",
            inventory=inventory,
            part=part,
            removed_at=removed_at,
            groups=[(title, list(rows)) for title, rows in groupby(part.rows, key=heading)],
            probes=recent_probes(
                db, [server.id for server in part.rows], page.at, MAX_STRIP_PROBES
            ),
            strip_length=MAX_STRIP_PROBES,
            unreviewed=unreviewed,
            group=group,
            sort=sort,
            reverse=reverse,
            files=page.daemon.files().files,
        )


def _heading(page: Page, server: ServerView, group: Grouping) -> str:
    if group == "project":
        return page.short(server.project_path) or "Every project"
    return labels.client(server.family) if group == "client" else ""


def _has_words(server: ServerView, query: str) -> bool:
    values = [server.id, labels.client(server.family), server.command, server.url, *server.args]
    text = " ".join(filter(None, values)).casefold()
    return all(word in text for word in query.casefold().split())


def _last_change(server: ServerView) -> float:
    """Return the timestamp of the last change, or 0 if there is only a first listing."""
    return server.changed_at.timestamp() if server.changed_at and server.version != 1 else 0
