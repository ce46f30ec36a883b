"""Turns the clients' files and the manifests into a snapshot."""

from dataclasses import dataclass, replace
from pathlib import Path

from tooldexd.access.discovered import discovered_agents
from tooldexd.access.manifest.reading import read_manifests
from tooldexd.access.memory import Memory
from tooldexd.access.rule_files import RuleFiles
from tooldexd.access.snapshot import AccessSnapshot, KnownProject
from tooldexd.discovery.documents import Documents
from tooldexd.model.machine import Machine
from tooldexd.model.source import Discovery

# Seconds until a file that has gone is looked for again.
SECOND_LOOK = 1.0


@dataclass(frozen=True, slots=True)
class AccessReading:
    snapshot: AccessSnapshot
    # With the manifests' sources and entries, and all that was read here among what is watched.
    discovery: Discovery


def read_access(
    machine: Machine,
    discovery: Discovery,
    documents: Documents,
    settings_folder: Path,
    previous: AccessSnapshot | None,
) -> AccessReading:
    """Whatever rests on a file that is broken just now is taken from `previous`."""
    files = RuleFiles(documents, discovery)
    memory = Memory(previous, discovery)
    projects = [project.path for project in discovery.projects]
    discovered = list(discovered_agents(machine, discovery, files, memory))
    declared = read_manifests(
        machine, settings_folder, [*projects, *memory.mislaid_folders], files, memory
    )
    known = [KnownProject(path=str(each.path), origin=each.origin) for each in discovery.projects]
    snapshot = AccessSnapshot(
        agents=tuple(sorted([*discovered, *declared.agents], key=lambda agent: agent.id)),
        manifests=tuple(sorted(declared.manifests, key=lambda manifest: manifest.file)),
        projects=tuple(sorted([*known, *memory.mislaid], key=lambda project: project.path)),
        gone=tuple(sorted(memory.gone)),
    )
    waits = (discovery.recheck_after, SECOND_LOOK if memory.gone else None)
    return AccessReading(
        snapshot,
        replace(
            discovery,
            sources=(*discovery.sources, *files.broken_sources, *declared.sources),
            entries=(*discovery.entries, *declared.entries),
            watched_files=discovery.watched_files | files.watched_files,
            watched_folders=discovery.watched_folders | files.watched_folders,
            recheck_after=min((wait for wait in waits if wait is not None), default=None),
        ),
    )
