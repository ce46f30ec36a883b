"""Serves versions, diffs and profiles."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from tooldexd.api.parameters import At, Cursor, Daemon, Limit, Name, Since, Until
from tooldexd.model.errors import BadInput
from tooldexd.reports import gaps, history, periods, profiles
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE
from tooldexd.reports.views.history import Diff, PeriodDiff, VersionPage

router = APIRouter(tags=["history"])

_VERSION_OR_TIME_HELP = "A version number or a time."


@router.get("/history")
def list_versions(
    daemon: Daemon,
    since: Since,
    server: str | None = None,
    tool: str | None = None,
    baselines: Annotated[bool, Query(description="False leaves out first listings.")] = True,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_PAGE_SIZE,
) -> VersionPage:
    """List versions across servers, newest first, or one tool's under any of its names."""
    with daemon.moment() as moment:
        page = history.list_versions(
            moment.db,
            server=server,
            tool=tool,
            since=since,
            baselines=baselines,
            cursor=cursor,
            limit=limit,
        )
        page.gaps = gaps.of_selection(moment, server)
    return page


@router.get("/servers/{id:path}/history")
def list_server_versions(
    daemon: Daemon,
    name: Name,
    since: Since,
    tool: str | None = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_PAGE_SIZE,
) -> VersionPage:
    """List one entry's versions, newest first."""
    return list_versions(daemon, since, name, tool, True, cursor, limit)


@router.get("/servers/{id:path}/diff")
def diff_server(
    daemon: Daemon,
    name: Name,
    since: Since,
    start: Annotated[str | None, Query(alias="from", description=_VERSION_OR_TIME_HELP)] = None,
    end: Annotated[str | None, Query(alias="to", description=_VERSION_OR_TIME_HELP)] = None,
) -> Diff:
    """Compare two versions of one entry, by default the last two, with what came and went."""
    if since and (start or end):
        raise BadInput("Give either `since`, or `from` and `to`.")
    with daemon.moment() as moment:
        if since:
            diff = periods.diff_server_since(moment, name, since)
        else:
            diff = periods.diff_server(moment, name, start, end)
        return daemon.with_next_steps(diff, daemon.guard(moment), moment.db)


@router.get("/diff")
def diff_period(daemon: Daemon, since: Since, until: Until) -> PeriodDiff:
    """List the entries that changed, appeared or left in a period, by default the last week."""
    with daemon.moment() as moment:
        until = until or max(moment.now, since or moment.now)
        period = periods.diff_period(moment, since or until - periods.DEFAULT_PERIOD, until)
        guard = daemon.guard(moment)
        period.servers = [daemon.with_next_steps(diff, guard, moment.db) for diff in period.servers]
        return period


@router.get("/compare")
def compare_servers(daemon: Daemon, a: str, b: str, at: At) -> Diff:
    """Compare two entries, such as one server in two clients."""
    with daemon.moment(at) as moment:
        return profiles.diff_servers(moment, a, b)


@router.get("/servers/{id:path}/profile")
def server_profile(daemon: Daemon, name: Name, at: At) -> dict[str, Any]:
    """Export an entry's stored tools as a profile."""
    with daemon.read() as db:
        return profiles.server_profile(db, name, at)
