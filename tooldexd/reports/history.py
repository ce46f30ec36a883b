"""Lists the versions of all servers, one server or one tool."""

from collections.abc import Mapping, Set
from datetime import datetime

from sqlmodel import Session

from tooldexd.analysis.undone import mark_undone
from tooldexd.judging.changes import judge, tools_named_by
from tooldexd.model.change import Change
from tooldexd.model.package import Package
from tooldexd.reports.comparison import claimed_version
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE, split_page
from tooldexd.reports.profiles import latest_version
from tooldexd.reports.renames import tool_versions
from tooldexd.reports.views.history import VersionPage, VersionView
from tooldexd.store.queries import packages, surfaces, versions
from tooldexd.store.queries.lookup import find_server, server_key
from tooldexd.store.queries.versions import VersionRecord


def list_versions(
    db: Session,
    *,
    server: str | None = None,
    tool: str | None = None,
    since: datetime | None = None,
    baselines: bool = True,
    cursor: int | None = None,
    limit: int = DEFAULT_PAGE_SIZE,
) -> VersionPage:
    """List versions, newest first.

    With `tool`, only those that changed it under any of its names, with the changes.
    """
    key = server_key(db, server)
    own = {} if tool is None else tool_versions(db, key, tool)
    ids = [
        step.id
        for step, _ in own.values()
        if (cursor is None or step.id < cursor) and (since is None or step.first_seen >= since)
    ]
    rows = versions.page(
        db,
        server_key=key,
        ids=None if tool is None else sorted(ids)[-limit - 1 :],
        since=since,
        baselines=baselines,
        before_id=cursor,
        limit=limit + 1,
    )
    page, next_cursor = split_page(rows, limit, lambda row: row.version.id)
    code_ids = [key for row in page for key in (row.version.code_id, row.version.last_code_id)]
    ran = packages.own_packages(db, code_ids)
    views = [_view(row, ran) for row in page]
    for view, row in zip(views, page, strict=True):
        if found := own.get(row.version.id):
            view.tool, view.changes = found.names[-1], _changes_to(db, set(found.names), row)
    return VersionPage(versions=views, next_cursor=next_cursor)


def _changes_to(db: Session, names: Set[str], row: VersionRecord) -> list[Change]:
    version = row.version
    (before,) = versions.between(db, version.server_key, version.number - 1, version.number - 1)
    latest = latest_version(db, find_server(db, row.server_id))
    loaded = surfaces.load_many(db, [before.surface_id, version.surface_id, latest.surface_id])
    old, new = loaded[before.surface_id], loaded[version.surface_id]
    changes = judge(
        db, row.server_id, old, new, version.access_id, version.circumstances, names
    ).changes
    own = [change for change in changes if names & tools_named_by(change)]
    return own if latest.id == version.id else mark_undone(own, old, loaded[latest.surface_id])


def _view(row: VersionRecord, ran: Mapping[int | None, Package]) -> VersionView:
    version = row.version
    return VersionView(
        server_id=row.server_id,
        version=version.number,
        first_seen=version.first_seen,
        last_seen=version.last_seen,
        cause=version.cause,
        config_fields=list(version.config_fields),
        severity=version.severity,
        summary=version.summary,
        same_as=version.same_as,
        reviewed=not version.unreviewed,
        tool_count=row.surface.tool_count,
        tokens=row.surface.tokens,
        server_version=claimed_version(row.handshake.server_info),
        package=ran.get(version.code_id),
        last_package=ran.get(version.last_code_id),
    )
