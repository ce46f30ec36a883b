"""Reads all config files into one snapshot. It blocks, so it runs in a thread."""

import os
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from tooldexd.access.reader import AccessReader
from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.clients.registry import CLIENTS
from tooldexd.discovery.discoverer import Discoverer
from tooldexd.engine.config.resolve import ResolvedEntry, resolve_entry
from tooldexd.engine.config.watch_plan import Recheck, WatchPlan, plan_watches
from tooldexd.engine.keys import DigestKey
from tooldexd.engine.packages.monitor import InstallMonitor, InstallSurvey
from tooldexd.files.disk import Disk
from tooldexd.judging.access_state import rules_as_of
from tooldexd.judging.malware import KnownMalware, known_malware
from tooldexd.model.entry import Launch
from tooldexd.model.errors import BadInput
from tooldexd.model.machine import Machine
from tooldexd.model.package import PackageState
from tooldexd.model.source import Discovery
from tooldexd.model.state import LaunchPolicy
from tooldexd.settings import Setup
from tooldexd.store.queries import roots, servers
from tooldexd.store.store import Store
from tooldexd.store.tables import ServerRow


@dataclass(frozen=True, slots=True)
class ConfigSnapshot:
    machine: Machine
    discovery: Discovery = field(default_factory=Discovery)
    access: AccessSnapshot = field(default_factory=AccessSnapshot)
    entries: Mapping[str, ResolvedEntry] = field(default_factory=dict)
    # The entries that the database has as configured.
    stored: Mapping[str, LaunchPolicy] = field(default_factory=dict, compare=False)
    # Projects that have entries on record, and whose folder is deleted or not mounted.
    missing_projects: frozenset[str] = frozenset()
    # Why the `env` file cannot be read. Its last values are used meanwhile.
    problem: str | None = None
    malware: KnownMalware = field(default_factory=KnownMalware)
    installs: InstallSurvey = field(default_factory=InstallSurvey, compare=False)
    watches: WatchPlan = field(default_factory=WatchPlan, compare=False)


class ConfigReader:
    def __init__(
        self, setup: Setup, store: Store, key: DigestKey, installs: InstallMonitor
    ) -> None:
        self._setup = setup
        self._store = store
        self._key = key
        self._installs = installs
        self._discoverer = Discoverer(CLIENTS)
        self._access = AccessReader(CLIENTS, self._discoverer.documents, setup.folders.settings)
        self._first_machine = setup.machine()
        self._last: ConfigSnapshot | None = None
        self._disks: tuple[Disk, ...] = ()
        self._lock = threading.Lock()

    def read(self, *, fresh: bool) -> ConfigSnapshot:
        with self._lock:
            return self._read(fresh=fresh)

    def recheck(self, changed: Collection[str]) -> Recheck:
        """Say whether writes to these real paths change the snapshot, by reading only them."""
        with self._lock:
            last = self._last
            if last is None or not all(map(_is_plain_file, changed)):
                return Recheck(matters=True)
            named = [last.watches.files.get(real) for real in changed]
            paths = {path for each in named for path in each or ()}
            if not all(named) or not paths.isdisjoint(self._files_watched_whole(last)):
                return Recheck(matters=True)
            started = time.monotonic()
            is_same = all(disk.unchanged_file(path) for disk in self._disks for path in paths)
            return Recheck(not is_same, self._discoverer.documents.recheck_after(started))

    def _files_watched_whole(self, config: ConfigSnapshot) -> list[Path]:
        """List the watched files of which more matters than the keys that are read."""
        programs = (file for each in config.entries.values() for file in each.programs)
        return [*programs, *config.installs.files, self._setup.folders.env_file]

    def _read(self, *, fresh: bool) -> ConfigSnapshot:
        setup, last = self._setup, self._last
        try:
            machine, problem = setup.machine(), None
        except BadInput as error:
            machine, problem = last.machine if last else self._first_machine, str(error)
        with self._store.read() as db:
            named = roots.with_files(roots.load(db), setup.settings.config_files)
            stored = [server for server in servers.every(db) if server.present]
            malware = known_malware(db, stored)
            earlier_access = last.access if last else rules_as_of(db)
        found = self._discoverer.read(machine, named, fresh=fresh)
        access = self._access.read(machine, found, earlier_access)
        discovery = access.discovery
        projects = {project.path for project in discovery.projects}
        policies = {server.id: server.policy for server in stored}
        entries = {
            entry.id: resolve_entry(
                entry,
                last.entries.get(entry.id) if last else None,
                policies.get(entry.id),
                settings=setup.settings,
                machine=machine,
                projects=projects,
                key=self._key,
            )
            for entry in discovery.entries
        }
        installs = self._installs.survey(_with_installs(stored, entries))
        left = {s.project_path for s in stored if s.project_path and s.id not in entries}
        config = ConfigSnapshot(
            machine=machine,
            discovery=discovery,
            access=access.snapshot,
            entries=entries,
            stored=policies,
            missing_projects=frozenset(path for path in left if not _is_folder(path)),
            problem=problem,
            malware=malware,
            installs=installs,
        )
        files = [*discovery.watched_files, *self._files_watched_whole(config)]
        folders = [*discovery.watched_folders, *installs.folders]
        self._last = replace(config, watches=plan_watches(files, folders, machine.platform))
        self._disks = (self._discoverer.disk, *access.disks)
        return self._last


def _with_installs(
    stored: Iterable[ServerRow], entries: Mapping[str, ResolvedEntry]
) -> Iterator[tuple[str, str, Launch, PackageState]]:
    """Yield the entries whose install is known, unless their client has them switched off."""
    for server in stored:
        health, resolved = server.health, entries.get(server.id)
        if not (health and health.package and health.package.install and resolved):
            continue
        is_unedited = health.launch == resolved.launch_digest == server.policy.launch
        if resolved.launch and is_unedited and not resolved.entry.disabled:
            yield server.id, health.launch, resolved.launch, health.package


def _is_plain_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)  # noqa: PTH113, PTH114


def _is_folder(path: str) -> bool:
    try:
        return Path(path).is_dir()
    except OSError:
        return False
