"""Writes each client's own way to leave out a server or some of its tools."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from sqlmodel import Session

from tooldexd.access.decide import tool_decisions
from tooldexd.access.policies import policies_of
from tooldexd.access.snapshot import AccessSnapshot, Agent
from tooldexd.access.values import AgentKind
from tooldexd.clients.registry import BY_AGENT_KIND
from tooldexd.clients.spec import ClientSpec
from tooldexd.guard.spec import Unwanted
from tooldexd.model.machine import Machine
from tooldexd.model.surface import Surface
from tooldexd.model.text import path_text
from tooldexd.reports.views.guard import OffSwitchView
from tooldexd.store.queries import servers, surfaces
from tooldexd.store.tables import ServerRow


def loading_agents(rules: AccessSnapshot, ids: Collection[str]) -> list[Agent]:
    """Return the clients' own agents that load any of these entries."""
    policies = policies_of(rules)
    found = {
        agent.id: agent for each in ids for p in policies.for_server(each) for agent in p.agents
    }
    return [found[key] for key in sorted(found) if found[key].kind is AgentKind.CLIENT]


def clients_of(agents: Iterable[Agent]) -> list[ClientSpec]:
    found = filter(None, map(BY_AGENT_KIND.get, dict.fromkeys(agent.client for agent in agents)))
    return list({client.id: client for client in found}.values())


def off_switches(
    db: Session,
    machine: Machine,
    rules: AccessSnapshot,
    entries: Sequence[ServerRow],
    tools: Collection[str] = (),
) -> list[OffSwitchView]:
    """List the switches for these tools, or with none for the whole server, each once."""
    listed = surfaces.listed_tools(db, [entry.id for entry in entries])
    found = {}
    for entry in entries:
        source = servers.revision(db, entry.revision_id).source_path
        agents = loading_agents(rules, [entry.id])
        for client in clients_of(agents):
            agent = next(each for each in agents if BY_AGENT_KIND.get(each.client) is client)
            others = _offered(agent, entry, listed[entry.id].keys() - set(tools))
            view = _switch(
                client, machine, entry, source, Unwanted(entry.name, sorted(tools), others)
            )
            found[view.summary, view.snippet] = view
    return list(found.values())


def _offered(agent: Agent, entry: ServerRow, names: Collection[str]) -> list[str]:
    server = next(each for each in agent.servers if each.id == entry.id)
    decisions = tool_decisions(agent, server, Surface(tuple({"name": name} for name in names)))
    return [each.name for each in decisions if each.offered]


def _switch(
    client: ClientSpec, machine: Machine, entry: ServerRow, file: str, unwanted: Unwanted
) -> OffSwitchView:
    place, snippet = f"the entry {entry.name!r} in {file}", None
    summary = f"In {client.title}, switch it off in the app, or remove {place}."
    if client.guard:
        snippet, for_user, for_project, note = client.guard.off_switch(unwanted)
        project = Path(entry.project_path) if entry.project_path else None
        if location := for_project if project else for_user:
            place = file = path_text(location.path(machine, project))
        summary = f"In {client.title}, add this to {place}. {note}".strip()
    return OffSwitchView(
        client=client.id, title=client.title, file=file, summary=summary, snippet=snippet
    )
