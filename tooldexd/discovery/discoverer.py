"""Reads every client's config files."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tooldexd.discovery.builder import DiscoveryBuilder, source_of
from tooldexd.discovery.config_files import places_of, read_file
from tooldexd.discovery.projects import add_listed, add_roots
from tooldexd.discovery.spec import ConfigSpec, ConfiguredClient
from tooldexd.files.databases import Databases
from tooldexd.files.disk import Disk
from tooldexd.files.documents import Documents
from tooldexd.model.entry import Entry, Scope
from tooldexd.model.machine import Machine
from tooldexd.model.source import Discovery, Project, Roots
from tooldexd.model.status import FileStatus
from tooldexd.model.text import joined_with_and


class _CachedDiscovery(NamedTuple):
    inputs: object
    disk: Disk
    discovery: Discovery


class Discoverer:
    """Reads the files, and keeps the result until one changes. For one thread at a time."""

    def __init__(
        self, clients: Sequence[ConfiguredClient], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._configs = [client.config for client in clients]
        self._clock = clock
        self.documents = Documents(clock)
        self._databases = Databases()
        self._last: _CachedDiscovery | None = None

    @property
    def disk(self) -> Disk:
        """Return the pass over the files from which the latest result came."""
        assert self._last is not None
        return self._last.disk

    def read(self, machine: Machine, roots: Roots, *, fresh: bool = False) -> Discovery:
        """Return what the files declare now. Bad input is reported in the result, never raised.

        `fresh` is for a rescan that the user asked for: no parse is put off. No program is run,
        other than the parser of large files.
        """
        started = self._clock()
        inputs = (replace(machine, environ=dict(machine.environ)), roots)
        last = None if fresh else self._last
        if last is None or last.inputs != inputs or not last.disk.unchanged():
            disk = Disk(machine, self.documents, self._databases, fresh=fresh)
            discovery = _discover(DiscoveryBuilder(disk, roots), self._configs)
            last = self._last = _CachedDiscovery(inputs, disk, discovery)
            self.documents.forget_unused()
        return replace(last.discovery, recheck_after=self.documents.recheck_after(started))


def _discover(builder: DiscoveryBuilder, clients: Sequence[ConfigSpec]) -> Discovery:
    disk = builder.disk
    add_roots(builder)
    for client in clients:
        if client.projects:
            disk.client = f"{client.family}_user"
            add_listed(builder, client.family, client.projects(disk))
    # A variable, or a project such as ~/.cursor, can lead to one file twice.
    taken: set[Path] = set()
    locations = (file.where for client in clients for file in client.files)
    top_names = frozenset(each.top_name for each in locations if each.scope is Scope.PROJECT)
    for project in (None, *builder.projects):
        # Only where the user named the project is a file reported for being absent.
        is_listed = project and not builder.projects[project].is_named
        present = disk.present(project, top_names) if project and is_listed else None
        for client in clients if present is None or present else ():
            for file, place in places_of(disk, client, project, present):
                if place.path not in taken:
                    taken.add(place.path)
                    read_file(builder, client, file, place)
            if client.more and project is None:
                disk.client = f"{client.family}_user"
                client.more(builder, client)
    for client in clients:
        if client.finish:
            disk.client = f"{client.family}_user"
            client.finish(builder, client)
    reported = {source.path for source in builder.sources if source.unknown}
    for path, (client_id, document) in disk.unknown.items():
        if path not in reported:
            builder.add(source_of(client_id, document, builder.project_around(path)))
    return Discovery(
        sources=tuple(builder.sources),
        entries=tuple(builder.entries.values()),
        projects=tuple(_projects(builder)),
        duplicates=tuple(_duplicates(builder.entries.values())),
        watched_files=frozenset(disk.watched_files),
        watched_folders=frozenset(disk.watched_folders),
    )


def _projects(builder: DiscoveryBuilder) -> Iterator[Project]:
    in_use = {s.project_path for s in builder.sources if s.status is not FileStatus.NOT_FOUND}
    for path, project in builder.projects.items():
        if path in in_use or not project.is_ancestor:
            yield Project(path, project.origin)


def _duplicates(entries: Iterable[Entry]) -> Iterator[str]:
    clients: dict[str, dict[str, None]] = {}
    for entry in entries:
        if not entry.implied:
            clients.setdefault(entry.name, {})[entry.client] = None
    for name, (first, *others) in clients.items():
        if others:
            yield f'"{name}" in {joined_with_and(others)} is also configured in {first}'
