"""Lists the servers and their tools, now or as they were."""

from collections.abc import Mapping, Sequence
from typing import Any

from tooldexd.analysis.tokens import tool_tokens
from tooldexd.model.entry_state import EntryState
from tooldexd.model.errors import NotFound
from tooldexd.model.status import ProbeStatus
from tooldexd.model.surface import EXTRA_SUBJECTS, Surface, Tool, tool_description, tool_name
from tooldexd.reports import gaps
from tooldexd.reports.entry_status import EntryStatus
from tooldexd.reports.moment import Moment
from tooldexd.reports.profiles import PastListing, listings_as_of
from tooldexd.reports.views.servers import ServerList, ServerView, ToolView
from tooldexd.store.queries import packages, scans, servers, surfaces
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.queries.servers import EntrySnapshot


def list_servers(moment: Moment, *, tools: bool = True, stderr: bool = False) -> ServerList:
    db, missed = moment.db, gaps.of_machine(moment)
    views = server_views(moment, servers.snapshots(db, moment.past), tools=tools, stderr=stderr)
    return ServerList(
        servers=views,
        **totals(views),
        scanned_at=scans.last_finished_at(db, moment.past),
        at=moment.at,
        gaps=missed,
    )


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


def show_server(
    moment: Moment, text: str, *, tools: bool = True, stderr: bool = False
) -> ServerView:
    """Show one entry. One that has been removed is shown as it last was."""
    server = find_server(moment.db, text)
    found = servers.snapshots(moment.db, moment.past, keys=[server.key], absent_too=not moment.past)
    if not found:
        raise NotFound(
            f"{server.id} was not configured at that time. `tooldexctl history` shows when it was."
        )
    return server_views(moment, found, tools=tools, stderr=stderr)[0]


def server_views(
    moment: Moment, found: Sequence[EntrySnapshot], *, tools: bool, stderr: bool
) -> list[ServerView]:
    db, past = moment.db, moment.past
    loaded = surfaces.load_many(db, (s.surface.id for s in found if s.surface)) if tools else {}
    probes = scans.probes_as_of(db, past, [s.server.key for s in found]) if past else {}
    listings = listings_as_of(db, [s.version for s in found if s.version], past) if past else {}
    code_ids = packages.code_ids_as_of(db, past, [each.server.key for each in found])
    own = packages.own_packages(db, code_ids.values())
    statuses, views = moment.statuses_of([each.server.id for each in found]), []
    for snapshot in found:
        status, health = statuses[snapshot.server.id], snapshot.server.health
        fields = _entry(snapshot) | _status(moment, status)
        fields["package"] = own.get(code_ids.get(status.key))
        if not past:
            server = snapshot.server
            fields["mute"] = server.mute if server.is_muted(moment.now) else None
            fields["block"] = server.block
            fields["ignore"] = server.policy.ignore
        if status.state.probed and (probe := probes.get(status.key)):
            fields |= {"probed_at": probe.at, "duration_ms": probe.duration_ms}
        elif status.state.probed and health and not past:
            # As the probe's own row has it.
            at = health.probed_at.replace(microsecond=health.probed_at.microsecond // 1000 * 1000)
            fields |= {"probed_at": at, "duration_ms": health.duration_ms}
            fields["stderr_tail"] = health.stderr_tail if stderr else None
        if snapshot.version:
            fields |= _version(snapshot, status.state, listings.get(status.key), loaded)
        else:
            fields |= _named_tools(status.state, tools=tools)
        views.append(ServerView(**fields))
    return views


def _entry(snapshot: EntrySnapshot) -> dict[str, Any]:
    server, summary = snapshot.server, snapshot.revision.summary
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
    }


def _status(moment: Moment, status: EntryStatus) -> dict[str, Any]:
    state, login = status.state, moment.login(status.id, status.state)
    kept = [
        f"{path} is broken, so this entry is kept as it was and is not started."
        if path == status.source_path
        else f"{path} is broken, so what it says about this entry is unknown."
        for path in state.files
        if path in moment.broken_files and status.present
    ]
    return {
        "short_name": moment.short_name(status.id),
        "probe_status": state.status,
        "probe_error": state.error,
        "probe_hint": moment.hint(status.id, state),
        "status_recorded": status.recorded,
        "overdue": status.overdue,
        "login_needs": login and login.needs,
        "login_command": login and login.command,
        "exit_code": state.exit_code,
        "failing_since": state.failing_since,
        "connection_status": state.connection_status,
        "warnings": [*kept, *state.warnings],
        "missing_variables": state.missing_variables,
        "malware": state.has_malware and status.present,
        "unattended_start": state.unattended_start,
        "mode": state.mode,
        "mode_reason": state.mode_reason,
        "needs_trust": state.needs_trust,
        "trusted": state.trusted,
        "client_approval": state.client_approval,
        "same_as": state.same_as,
        "gaps": gaps.of_servers(moment, [status.id]),
    }


def _version(
    snapshot: EntrySnapshot,
    state: EntryState,
    then: PastListing | None,
    loaded: Mapping[int, Surface],
) -> dict[str, Any]:
    version, surface = snapshot.version, snapshot.surface
    handshake = then.handshake if then else snapshot.handshake
    if not (version and surface and handshake):
        return {}
    fields = {
        "version": version.number,
        "stale": state.status is not ProbeStatus.FOUND,
        "changed_at": version.first_seen,
        "last_seen": then.at if then else version.last_seen,
        "protocol_version": handshake.protocol_version,
        "server_info": handshake.server_info,
        "tool_count": surface.tool_count,
        "tokens": surface.tokens,
        "tools_from": "probe",
    }
    if state.status is ProbeStatus.FOUND:
        fields["transport"] = handshake.transport
    if surface.id in loaded:
        fields["instructions"] = surface.instructions
        fields["discovered_tools"] = _tool_views(loaded[surface.id].tools)
        for subject in EXTRA_SUBJECTS:
            listed = loaded[surface.id].listed(subject)
            is_known = listed or subject not in handshake.unknown_lists
            fields[subject.field] = listed if is_known else None
    return fields


def _named_tools(state: EntryState, *, tools: bool) -> dict[str, Any]:
    return {
        "tools_from": state.named_by,
        "tool_count": len(state.named_tools),
        "tokens": sum(map(tool_tokens, state.named_tools)),
        "discovered_tools": _tool_views(state.named_tools) if tools else [],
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
