"""Narrows the list of servers, with totals that count only what is left."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Literal, TypeAlias

from sqlmodel import Session

from tooldexd.model.status import ProbeStatus
from tooldexd.reports import inventory
from tooldexd.reports.views.servers import ServerList, ServerView
from tooldexd.store.columns import TIME_STEP
from tooldexd.store.queries import servers

StatusFilter: TypeAlias = ProbeStatus | Literal["outage", "removed"]

# These are outages too, in a server that has worked before.
_STOPPED_STATUSES = (ProbeStatus.MISSING_COMMAND, ProbeStatus.NEEDS_AUTH)


def filter_servers(
    db: Session,
    at: datetime | None,
    *,
    status: StatusFilter | None = None,
    client: str | None = None,
    keep: Callable[[ServerView], bool] | None = None,
    tools: bool = True,
    stderr: bool = False,
) -> ServerList:
    """List the servers that pass every filter. `client` is a client id or a family."""
    listing = inventory.list_servers(db, at, tools=tools and status != "removed", stderr=stderr)
    if status == "removed":
        found = _removed(db, at, tools=tools, stderr=stderr)
    else:
        found = [server for server in listing.servers if has_status(server, status)]
    found = [s for s in filter(keep, found) if not client or client in (s.family, s.client)]
    return listing.model_copy(update={"servers": found, **totals(found)})


def has_status(server: ServerView, status: StatusFilter | None) -> bool:
    if status == "outage":
        has_stopped = server.probe_status in _STOPPED_STATUSES and server.version is not None
        return server.probe_status.failed or has_stopped
    return status in (None, server.probe_status)


def totals(views: Sequence[ServerView]) -> dict[str, int]:
    """Count servers, tools and tokens. Entries for one server count its tools once."""
    listed = {view.id for view in views if view.version}
    counted = [view for view in views if view.same_as not in listed]
    shown_live = {view.same_as for view in counted if view.version}
    counted = [view for view in counted if view.version or view.id not in shown_live]
    return {
        "total": len(views),
        "total_servers": len(views),
        "total_tools": sum(view.tool_count for view in counted),
        "total_tokens": sum(view.tokens for view in counted),
    }


def removal_times(db: Session, at: datetime | None) -> dict[str, datetime]:
    """Return when each entry left its file, for those that were out of it at that moment."""
    found = servers.snapshots(db, at, absent_too=True)
    return {each.server.id: each.revision.at for each in found if not each.revision.present}


def _removed(db: Session, at: datetime | None, *, tools: bool, stderr: bool) -> list[ServerView]:
    """Show each removed entry as it last was."""
    return [
        inventory.show_server(
            db, key, at and moment - TIME_STEP, tools=tools, stderr=stderr
        ).model_copy(update={"present": False})
        for key, moment in removal_times(db, at).items()
    ]
