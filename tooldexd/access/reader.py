"""Turns the clients' files and the manifests into a snapshot."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tooldexd.access.broken_files import BrokenFileTimer
from tooldexd.access.discovered import discovered_agents
from tooldexd.access.manifest.loader import read_manifests
from tooldexd.access.previous import PreviousSnapshot
from tooldexd.access.snapshot import AccessSnapshot, Agent, KnownProject
from tooldexd.access.spec import ClientWithPermissions
from tooldexd.discovery.builder import source_of
from tooldexd.files.databases import Databases
from tooldexd.files.disk import Disk
from tooldexd.files.documents import Documents
from tooldexd.model.entry import Entry
from tooldexd.model.machine import Machine
from tooldexd.model.source import Discovery, Source
from tooldexd.model.status import FileStatus

# Seconds until a file that has gone is looked for again.
RECHECK_GONE_AFTER = 1.0


@dataclass(frozen=True, slots=True)
class AccessResult:
    snapshot: AccessSnapshot
    # With the manifests' sources and entries, and all that was read here among what is watched.
    discovery: Discovery
    # The passes over the files from which the snapshot came.
    disks: tuple[Disk, ...]


@dataclass(frozen=True, slots=True)
class _CachedAgents:
    inputs: object
    entries: tuple[Entry, ...]
    disk: Disk
    agents: list[Agent]


class AccessReader:
    """Reads the rules, and keeps the result until a file changes. For one thread at a time."""

    def __init__(
        self,
        clients: Sequence[ClientWithPermissions],
        documents: Documents,
        settings_folder: Path,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._clients = clients
        self._documents = documents
        self._databases = Databases()
        self._settings_folder = settings_folder
        self._timer = BrokenFileTimer(clock)
        self._cached: _CachedAgents | None = None

    def read(
        self, machine: Machine, discovery: Discovery, last: AccessSnapshot | None
    ) -> AccessResult:
        """Read all rules. Whatever rests on a file that is broken just now is taken from `last`."""
        previous = PreviousSnapshot(last, discovery)
        clients = self._client_agents(machine, discovery, previous)
        disk = Disk(machine, self._documents, self._databases)
        folders = [*(project.path for project in discovery.projects), *previous.unlisted_folders]
        declared = read_manifests(disk, self._settings_folder, folders, previous)
        known = [KnownProject(path=str(p.path), origin=p.origin) for p in discovery.projects]
        snapshot = AccessSnapshot(
            agents=tuple(sorted([*clients.agents, *declared.agents], key=lambda agent: agent.id)),
            manifests=tuple(sorted(declared.manifests, key=lambda manifest: manifest.file)),
            projects=tuple(sorted([*known, *previous.unlisted], key=lambda project: project.path)),
            gone=tuple(sorted(previous.gone)),
        )
        sources = _rule_sources(clients, discovery)
        waits = (
            discovery.recheck_after,
            self._timer.end_pass(clients.disk.unknown),
            RECHECK_GONE_AFTER if previous.gone else None,
        )
        return AccessResult(
            snapshot,
            replace(
                discovery,
                sources=(*discovery.sources, *sources, *declared.sources),
                entries=(*discovery.entries, *declared.entries),
                watched_files=discovery.watched_files.union(
                    clients.disk.watched_files, disk.watched_files
                ),
                watched_folders=discovery.watched_folders.union(
                    clients.disk.watched_folders, disk.watched_folders
                ),
                recheck_after=min((wait for wait in waits if wait is not None), default=None),
            ),
            (clients.disk, disk),
        )

    def _client_agents(
        self, machine: Machine, discovery: Discovery, previous: PreviousSnapshot
    ) -> _CachedAgents:
        """Work out every client in every project, unless no file of theirs has changed."""
        inputs = (machine, dict(machine.environ), replace(discovery, recheck_after=None))
        cached = self._cached
        # Equal entries are not enough: `1` equals `true`, and a table's order is not compared.
        is_same = cached and cached.entries is discovery.entries and cached.inputs == inputs
        if cached and is_same and cached.disk.unchanged():
            return cached
        disk = Disk(machine, self._documents, self._databases)
        agents = list(discovered_agents(self._clients, discovery, disk, previous, self._timer))
        result = _CachedAgents(inputs, discovery.entries, disk, agents)
        # What came from the previous snapshot is good for one pass only.
        is_provisional = (
            disk.unknown or previous.broken_sources or previous.gone or previous.unlisted
        )
        self._cached = None if is_provisional else result
        return result


def _rule_sources(clients: _CachedAgents, discovery: Discovery) -> Iterator[Source]:
    """Yield a source for each rule file that is broken or skipped, and not yet reported."""
    found = {
        Path(skipped.file): Source(
            agent.client,
            Path(skipped.file),
            FileStatus.FOUND,
            warnings=(f"The client skips this whole file, because {skipped.reason}.",),
        )
        for agent in clients.agents
        for skipped in agent.skipped_files
    }
    found |= {path: source_of(*broken) for path, broken in clients.disk.unknown.items()}
    reported = {source.path for source in discovery.sources if source.unknown}
    for source in (source for path, source in found.items() if path not in reported):
        around = (p.path for p in discovery.projects if source.path.is_relative_to(p.path))
        project = max(around, key=lambda path: len(path.parts), default=None)
        client = f"{source.client}_{'project' if project else 'user'}"
        yield replace(source, client=client, project_path=project)
