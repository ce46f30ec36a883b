"""Says which servers and tools the clients' logs show to be called, and what the rest cost."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from tooldexd.clients.registry import CLIENTS
from tooldexd.clients.spec import ClientSpec
from tooldexd.model.machine import Machine
from tooldexd.model.text import path_text
from tooldexd.reports import gaps
from tooldexd.reports.calls import agents_of, called_entries, called_tools
from tooldexd.reports.moment import Moment
from tooldexd.reports.off_switches import clients_of, loading_agents, off_switches
from tooldexd.reports.views.guard import LogCover, ServerUsage, ToolUsage, Usage
from tooldexd.store.queries import servers, surfaces
from tooldexd.store.queries.lookup import find_servers
from tooldexd.usage.counting import CallCounts, Count, count_calls

MAX_UNREAD_NAMED = 5


def read_logs(machine: Machine, since: datetime | None) -> dict[str, CallCounts]:
    return {c.id: count_calls(c.call_log, machine, since) for c in CLIENTS if c.call_log}


def usage(
    moment: Moment,
    machine: Machine,
    logs: Mapping[str, CallCounts],
    server: str | None,
    since: datetime | None,
) -> Usage:
    """Report on the entries of a name, or on all that a client loads."""
    db = moment.db
    keys = [each.key for each in find_servers(db, server)] if server else None
    entries = servers.snapshots(db, keys=keys, absent_too=bool(server))
    listed = surfaces.listed_tools(db, list(moment.statuses))
    counts, unplaced = _by_tool(moment, logs, listed)
    covers = [_cover(client, logs[client.id]) for client in CLIENTS if client.id in logs]
    counted = {cover.client for cover in covers if cover.status == "read"}
    by_server, by_tool = [], []
    for entry in entries:
        key, surface = entry.server.id, entry.surface
        clients = clients_of(loading_agents(moment.rules, [key]))
        if not (clients or server or key in counts):
            continue
        not_known_in = [
            client.title
            for client in clients
            if client.id not in counted or (client.id, key) in unplaced
        ]
        none = 0 if clients and not not_known_in else None
        own, total = counts[key], Count()
        for each in own.values():
            total.add(each.calls, each.last)
        by_tool += [
            ToolUsage(
                server_id=key,
                tool=name,
                calls=own[name].calls or none,
                last_called=own[name].last,
                tokens=tokens,
            )
            for name, tokens in listed[key].items()
        ]
        is_known = none == 0 and surface is not None
        unused = {name: n for name, n in listed[key].items() if is_known and not own[name].calls}
        is_unused = none == 0 and not total.calls
        tools = () if is_unused else unused
        by_server.append(
            ServerUsage(
                server_id=key,
                short_name=moment.short_name(key),
                calls=total.calls or none,
                last_called=total.last,
                tokens=surface.tokens if surface else None,
                tool_count=surface.tool_count if surface else None,
                unused_tools=len(unused) if is_known else None,
                unused_tokens=sum(unused.values()) if is_known else None,
                not_known_in=not_known_in,
                on_demand_in=[client.title for client in clients if client.loads_on_demand],
                off_switches=off_switches(db, machine, moment.rules, [entry.server], tools)
                if is_unused or unused
                else [],
            )
        )
    return Usage(
        since=since,
        servers=sorted(by_server, key=_reading_order),
        tools=sorted(by_tool, key=_reading_order),
        covers=covers,
        gaps=gaps.of_servers(moment, [each.server_id for each in by_server]),
    )


def _by_tool(
    moment: Moment, logs: Mapping[str, CallCounts], listed: Mapping[str, Mapping[str, int]]
) -> tuple[dict[str, dict[str | None, Count]], set[tuple[str, str]]]:
    """Give each call to the tool that it was for. One that fits several counts for each.

    Also return the clients and entries that a call may have been for, where its folder has no such
    entry today, as after a project was moved.
    """
    unplaced: set[tuple[str, str]] = set()
    counts: dict[str, dict[str | None, Count]] = defaultdict(lambda: defaultdict(Count))
    for client in CLIENTS:
        if not (client.guard and client.id in logs):
            continue
        names, calls = client.guard.names, logs[client.id].counts
        agents = {f: agents_of(client, moment.rules, [f]) for f in {folder for folder, _ in calls}}
        own = (agent for agent in moment.rules.agents if agent.client == client.id)
        anywhere = {server.id: server.name for agent in own for server in agent.servers}
        for (folder, call), count in calls.items():
            entries = called_entries(moment.db, names, agents[folder], call)
            if not entries:
                unplaced.update((client.id, key) for key in names.fitting_servers(call, anywhere))
            for each in called_tools(names, call, entries, listed):
                counts[each.server_id][each.tool].add(count.calls, count.last)
    return counts, unplaced


def _cover(client: ClientSpec, log: CallCounts) -> LogCover:
    status: Literal["read", "partial", "unreadable", "missing"] = "missing"
    if log.unread:
        status = "partial" if log.files or log.counts else "unreadable"
    elif log.files:
        status = "read"
    return LogCover(
        client=client.id,
        title=client.title,
        path=path_text(log.folder),
        status=status,
        files=log.files,
        broken_lines=log.broken_lines,
        unread=list(map(path_text, log.unread[:MAX_UNREAD_NAMED])),
        first=log.first,
        last=log.last,
    )


def _reading_order(row: ServerUsage | ToolUsage) -> tuple[int, int]:
    """Put what is unused first, then what is called, then the unknown; each by its cost."""
    return 2 if row.calls is None else min(row.calls, 1), -(row.tokens or 0)
