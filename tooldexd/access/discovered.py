"""The agents that need no manifest: each client, alone and in its projects."""

from pathlib import Path

from tooldexd.access.clients.catalog import CLIENTS
from tooldexd.access.clients.client import Context
from tooldexd.access.memory import Memory
from tooldexd.access.rule_files import RuleFiles, Trail
from tooldexd.access.snapshot import Agent, LoadedServer
from tooldexd.access.values import AgentKind
from tooldexd.model.entry import project_label
from tooldexd.model.machine import Machine
from tooldexd.model.source import Discovery


def discovered_agents(
    machine: Machine, discovery: Discovery, files: RuleFiles, memory: Memory
) -> list[Agent]:
    agents = []
    for client in CLIENTS:
        own = [entry for entry in discovery.entries if entry.family == client.family]
        places: set[Path | None] = {entry.project_path for entry in own}
        for project in places:
            entries = [entry for entry in own if entry.project_path in (None, project)]
            trail = Trail(files, client.family, project)
            setup = client.read(Context(machine, project, entries, trail))
            agents.append(
                Agent(
                    id=client.family + (f"@{project_label(project)}" if project else ""),
                    name=client.title + (f" in {project.name}" if project else ""),
                    kind=AgentKind.CLIENT,
                    client=client.family,
                    project_path=str(project) if project else None,
                    parent=client.family if project else None,
                    servers=tuple(LoadedServer(id=e.id, name=e.name) for e in setup.loaded),
                    rules=tuple(setup.rules),
                    fallback=setup.fallback,
                )
            )
    return agents
