"""Narrows the list of servers, with totals that count only what is left."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal, TypeAlias

from sqlmodel import Session

from tooldexd.model.status import ProbeStatus
from tooldexd.reports import inventory
from tooldexd.reports.moment import Moment
from tooldexd.reports.views.servers import ServerList, ServerView
from tooldexd.store.queries import servers
from tooldexd.store.queries.servers import EntrySnapshot

StatusFilter: TypeAlias = ProbeStatus | Literal["outage", "overdue", "stale", "malware", "removed"]

_NO_FAULT_STATUSES = (ProbeStatus.FOUND, ProbeStatus.SKIPPED, ProbeStatus.PENDING)
# These are outages too, in a server that has worked before.
_STOPPED_STATUSES = (ProbeStatus.MISSING_COMMAND, ProbeStatus.NEEDS_AUTH)


def filter_servers(
    moment: Moment,
    *,
    status: StatusFilter | None = None,
    client: str | None = None,
    keep: Callable[[ServerView], bool] | None = None,
    tools: bool = True,
    stderr: bool = False,
) -> ServerList:
    """List the servers that pass every filter. `client` is a client id or a family."""
    listing = inventory.list_servers(moment, tools=tools and status != "removed", stderr=stderr)
    found = listing.servers
    if status == "removed":
        removed = _removed(moment.db, moment.past)
        found = inventory.server_views(moment, removed, tools=tools, stderr=stderr)
    found = [s for s in filter(keep, found) if not client or client in (s.family, s.client)]
    # A server with a gap may by now have the status that was asked for.
    concerned = {None, *(server.id for server in found)}
    gaps = [gap for gap in listing.gaps if gap.server_id in concerned]
    found = [server for server in found if _has_status(server, status)]
    return listing.model_copy(update={"servers": found, "gaps": gaps, **inventory.totals(found)})


def shown_status(server: ServerView) -> StatusFilter:
    """Return the probe status, unless that would hide malware or an outdated listing."""
    if not server.present:
        return "removed"
    if server.malware and server.probe_status is not ProbeStatus.DISABLED:
        return "malware"
    if server.overdue and server.probe_status in _NO_FAULT_STATUSES:
        return "overdue"
    is_stale = any(gap.server_id or gap.path == server.source_path for gap in server.gaps)
    return "stale" if is_stale and server.probe_status is ProbeStatus.FOUND else server.probe_status


def _has_status(server: ServerView, status: StatusFilter | None) -> bool:
    if status == "outage":
        has_stopped = server.probe_status in _STOPPED_STATUSES and server.version is not None
        return server.probe_status.failed or has_stopped
    return status in (None, shown_status(server))


def removal_times(db: Session, at: datetime | None) -> dict[str, datetime]:
    """Return when each entry left its file, for those that were out of it at that moment."""
    return {each.server.id: each.revision.at for each in _removed(db, at)}


def _removed(db: Session, at: datetime | None) -> list[EntrySnapshot]:
    """Return each entry that was out of its file at that moment, as it last was."""
    found = servers.snapshots(db, at, absent_too=True)
    return [each for each in found if not each.revision.present]
