"""Lists the servers and their tools, now or as they were."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlmodel import Session

from tooldexd.analysis.tokens import tool_tokens
from tooldexd.model.errors import NotFound
from tooldexd.model.status import ProbeStatus
from tooldexd.model.surface import Surface, Tool, tool_description, tool_name
from tooldexd.reports.entry_status import EntryStatus, current_status, past_status
from tooldexd.reports.views.servers import ServerList, ServerView, ToolView
from tooldexd.store.queries import flags, scans, servers, surfaces
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.queries.servers import EntrySnapshot


def list_servers(
    db: Session, at: datetime | None = None, *, tools: bool = True, stderr: bool = False
) -> ServerList:
    views = _views(db, servers.snapshots(db, at), at, tools=tools, stderr=stderr)
    listed = {view.id for view in views if view.version}
    counted = [view for view in views if view.same_as not in listed]
    shown_live = {view.same_as for view in counted if view.version}
    counted = [view for view in counted if view.version or view.id not in shown_live]
    return ServerList(
        servers=views,
        total=len(views),
        total_servers=len(views),
        total_tools=sum(view.tool_count for view in counted),
        total_tokens=sum(view.tokens for view in counted),
        scanned_at=scans.last_finished_at(db, at),
        at=at,
    )


def show_server(
    db: Session, text: str, at: datetime | None = None, *, tools: bool = True, stderr: bool = False
) -> ServerView:
    """Show one entry. One that has been removed is shown as it last was."""
    server = find_server(db, text)
    found = servers.snapshots(db, at, keys=[server.key], absent_too=at is None)
    if not found:
        raise NotFound(
            f"{server.id} was not configured at that time. `tooldexctl history` shows when it was."
        )
    return _views(db, found, at, tools=tools, stderr=stderr)[0]


def _views(
    db: Session, found: Sequence[EntrySnapshot], at: datetime | None, *, tools: bool, stderr: bool
) -> list[ServerView]:
    loaded = surfaces.load_many(db, (s.surface.id for s in found if s.surface)) if tools else {}
    probes = scans.probes_as_of(db, at, [s.server.key for s in found]) if at else {}
    broken = flags.broken_files(db)
    views = []
    for snapshot in found:
        server = snapshot.server
        if at:
            entry_status = past_status(server, snapshot.revision, probes.get(server.key))
        else:
            entry_status = current_status(server)
        fields = _entry(snapshot, entry_status) | _version(snapshot, entry_status, loaded)
        if not at:
            fields |= _current_only_fields(snapshot, entry_status, broken, stderr=stderr)
        if not at and not snapshot.version:
            fields |= _unprobed_tools(snapshot, tools=tools)
        views.append(ServerView(**fields))
    return views


def _entry(snapshot: EntrySnapshot, entry_status: EntryStatus) -> dict[str, Any]:
    server, summary, policy = snapshot.server, snapshot.revision.summary, snapshot.server.policy
    return {
        "id": server.id,
        "name": server.name,
        "client": server.client,
        "family": server.family,
        "scope": server.scope,
        "present": snapshot.revision.present,
        "transport": summary.transport,
        "command": summary.command,
        "args": summary.args,
        "env": summary.env,
        "cwd": summary.cwd,
        "url": summary.url,
        "headers": summary.headers,
        "extras": summary.extras,
        "source_path": snapshot.revision.source_path,
        "source_file": snapshot.revision.source_path,
        "project_path": server.project_path,
        "probe_status": entry_status.status,
        "probe_error": entry_status.error,
        "probe_hint": entry_status.hint,
        "duration_ms": entry_status.duration_ms,
        "probed_at": entry_status.probed_at,
        "mode": policy.mode,
        "mode_reason": policy.mode_reason,
        "needs_trust": policy.needs_trust,
        "trusted": policy.trusted,
        "same_as": policy.same_as,
    }


def _version(
    snapshot: EntrySnapshot, entry_status: EntryStatus, loaded: Mapping[int, Surface]
) -> dict[str, Any]:
    version, surface, handshake = snapshot.version, snapshot.surface, snapshot.handshake
    if not (version and surface and handshake):
        return {}
    fields = {
        "version": version.number,
        "stale": entry_status.status is not ProbeStatus.FOUND,
        "changed_at": version.first_seen,
        "last_seen": version.last_seen,
        "protocol_version": handshake.protocol_version,
        "server_info": handshake.server_info,
        "tool_count": surface.tool_count,
        "tokens": surface.tokens,
        "tools_from": "probe",
    }
    if entry_status.status is ProbeStatus.FOUND:
        fields["transport"] = handshake.transport
    if surface.id in loaded:
        fields["instructions"] = surface.instructions
        fields["discovered_tools"] = _tool_views(loaded[surface.id].tools)
    return fields


def _current_only_fields(
    snapshot: EntrySnapshot, entry_status: EntryStatus, broken: Collection[str], *, stderr: bool
) -> dict[str, Any]:
    """Return the fields that have no history, and so are given only for the present."""
    policy, health, view = snapshot.server.policy, entry_status.health, snapshot.server.client_view
    kept = [
        f"{path} is broken, so this entry is kept as it was and is not started."
        if path == snapshot.revision.source_path
        else f"{path} is broken, so what it says about this entry is unknown."
        for path in policy.files
        if path in broken and snapshot.server.present
    ]
    return {
        "warnings": [*kept, *policy.warnings, *(health.warnings if health else ())],
        "missing_variables": policy.missing_variables,
        "client_approval": policy.client_approval,
        "connection_status": view and view.connection_status,
        "failing_since": health and health.failing_since,
        "login_needs": entry_status.login and entry_status.login.needs,
        "login_command": entry_status.login and entry_status.login.command,
        "exit_code": health and health.exit_code,
        "stderr_tail": health.stderr_tail if health and stderr else None,
    }


def _unprobed_tools(snapshot: EntrySnapshot, *, tools: bool) -> dict[str, Any]:
    """Return the tools that a catalog or the client names, for an entry that was never listed."""
    catalog, view = snapshot.server.policy.catalog_tools, snapshot.server.client_view
    named = catalog or tuple({"name": name} for name in (view.tool_names if view else ()))
    if not named:
        return {}
    return {
        "tools_from": "catalog" if catalog else "client",
        "tool_count": len(named),
        "tokens": sum(map(tool_tokens, named)),
        "discovered_tools": _tool_views(named) if tools else [],
    }


def _tool_views(tools: Sequence[Tool]) -> list[ToolView]:
    return [ToolView(**tool_fields(tool, tool_tokens(tool))) for tool in tools]


def tool_fields(tool: Tool, tokens: int) -> dict[str, Any]:
    return {
        "name": tool_name(tool),
        "description": tool_description(tool),
        "input_schema": tool.get("inputSchema"),
        "tokens": tokens,
        "definition": tool,
    }
