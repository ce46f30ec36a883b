"""Finds the entries and tools that a client means by a name, as the client would."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlmodel import Session

from tooldexd.access.places import agents_in
from tooldexd.access.snapshot import AccessSnapshot, Agent
from tooldexd.clients.spec import ClientSpec
from tooldexd.guard.spec import ToolNames
from tooldexd.model.guard import CalledName
from tooldexd.store.queries import servers

# No client changes such a name beyond what its `ToolNames` says.
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")


class CalledTool(NamedTuple):
    server_id: str
    # None for a tool that the entry has not listed.
    tool: str | None


def agents_of(client: ClientSpec, rules: AccessSnapshot, folders: Sequence[str]) -> list[Agent]:
    return [
        agent
        for spec in client.permissions
        for folder in folders or [""]
        for agent in agents_in(rules, spec.id or client.id, folder, walks_up=spec.walks_up)
    ]


def called_entries(
    db: Session, names: ToolNames, agents: Collection[Agent], call: CalledName
) -> dict[str, str]:
    """Return the name of each entry that a call may be for, by its id."""
    known = {server.id: server.name for agent in agents for server in agent.servers}
    if not (ids := names.fitting_servers(call, known)):
        # A client can load more than its files say, as `claude -p` does an unapproved server.
        unloaded = {key for agent in agents for key in agent.unloaded}
        known = servers.names_of(db, unloaded) if unloaded else {}
        ids = names.fitting_servers(call, known)
    return {key: known[key] for key in ids}


def called_tools(
    names: ToolNames,
    call: CalledName,
    entries: Mapping[str, str],
    listed: Mapping[str, Iterable[str]],
) -> list[CalledTool]:
    """Return every tool that a call may be for. `entries` is from `called_entries`."""
    tools = [(key, name, tool) for key, name in entries.items() for tool in listed.get(key, ())]
    if found := [
        CalledTool(k, tool) for k, name, tool in tools if names.fits_tool(call, name, tool)
    ]:
        return found
    # Without a prefix or a name, nothing says whose tool it is.
    owners = [k for k, name in entries.items() if name == call.server or names.sent(name, "")]
    return [CalledTool(key, None) for key in owners]


def may_be_renamed(tool: str) -> bool:
    """Say whether a client might send a tool's name in some form that is not known."""
    return not _PLAIN_NAME.fullmatch(tool)
