"""Reads and probes a repository's own entries in this process. It stores nothing."""

import asyncio
import os
import re
import secrets
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tooldexd.access.manifest.loader import NAMES as MANIFEST_NAMES
from tooldexd.access.subagents import inline_entries
from tooldexd.analysis.findings import entry_findings
from tooldexd.clients.registry import CLIENTS
from tooldexd.discovery.builder import source_of
from tooldexd.discovery.discoverer import Discoverer
from tooldexd.discovery.entries import FROM_A_PROJECT
from tooldexd.discovery.lines import line_of
from tooldexd.engine.actions.preview import read_machine
from tooldexd.engine.config.resolve import ResolvedEntry, resolve_entry
from tooldexd.engine.keys import DigestKey
from tooldexd.engine.packages.identity import identify
from tooldexd.engine.probing.gate import launch_policy
from tooldexd.files.databases import Databases
from tooldexd.files.disk import Disk
from tooldexd.files.documents import Format
from tooldexd.lock.contents import (
    EntryKey,
    FilePosition,
    ListingFailure,
    Lock,
    PortableListing,
    RepositoryScan,
    ScannedEntry,
)
from tooldexd.lock.portable import (
    portable_launch,
    portable_package,
    portable_surface,
    without_own_credentials,
)
from tooldexd.lock.repository import Repository
from tooldexd.masking.launches import mask_launch
from tooldexd.model.entry import Blocker, Entry, Scope
from tooldexd.model.machine import Machine
from tooldexd.model.package import Package
from tooldexd.model.probe import ProbeOptions, ProbeResult
from tooldexd.model.source import Discovery, Roots, Source
from tooldexd.model.status import ProbeStatus
from tooldexd.model.text import path_text
from tooldexd.probe.prober import Prober
from tooldexd.settings import Setup

# Some servers write the local time zone into their descriptions.
_SAME_EVERYWHERE = {"TZ": "UTC"}
_HINTS = {
    ProbeStatus.TIMEOUT: "Allow it more time with --timeout.",
    ProbeStatus.NEEDS_AUTH: "Give its entry a credential, by a variable.",
}


class RepositoryScanner:
    def __init__(self, setup: Setup, repository: Repository) -> None:
        """Read the repository's config files, as a client with no settings of its own would."""
        self._setup, self._repository = setup, repository
        machine = self._machine = replace(setup.machine(), includes=repository.includes)
        self._projects = repository.folders_with({*MANIFEST_NAMES, *_project_file_names()})
        discoverer = Discoverer(CLIENTS)
        # All that reads the files shares this, so that each is parsed once.
        self._documents = discoverer.documents
        self._found = _discover(discoverer, machine, self._projects, setup)
        self._entries = {
            EntryKey(entry.name, self._relative(entry.source_path)): entry
            for entry in reversed(self._found.entries)
            if repository.includes(entry.source_path) and not entry.implied
        }

    @property
    def keys(self) -> Collection[EntryKey]:
        return self._entries.keys()

    @cached_property
    def unprobed(self) -> RepositoryScan:
        """Return what the files alone show."""
        includes = self._repository.includes
        sources = [each for each in self._found.sources if includes(each.path)]
        return RepositoryScan(
            entries={key: self._scanned(key, each) for key, each in self._entries.items()},
            broken_files={self._place(each): each.error for each in sources if each.error},
            warnings=tuple((self._place(s), text) for s in sources for text in _warnings(s)),
        )

    async def probe(self, lock: Lock, skipped: Collection[EntryKey]) -> RepositoryScan:
        """Return that with the listings too. This starts the programs that the files name."""
        scan, key = self.unprobed, DigestKey(secrets.token_hex())
        entries = dict(scan.entries)
        sharing: dict[str, dict[EntryKey, ResolvedEntry]] = {}
        for name, entry in self._entries.items():
            if name in skipped or entries[name].launch.off:
                continue
            resolved = self._resolve(entry, key)
            if barred := launch_policy(resolved, None, resolved.trust_digest).barred:
                entries[name] = replace(entries[name], failure=_not_started(barred, entry))
            elif resolved.launch_digest:
                sharing.setdefault(resolved.launch_digest, {})[name] = resolved
        prober = Prober(self._setup.folders.oauth)
        slots = asyncio.Semaphore(self._setup.settings.concurrency)

        async def probe_launch(alike: dict[EntryKey, ResolvedEntry]) -> None:
            listings = [listing for k in alike if k in lock and (listing := lock[k].listing)]
            known = frozenset().union(*(each.surface.tool_names for each in listings))
            async with slots:
                result, package = await self._list(prober, list(alike.values()), known)
            entries.update({k: self._with_result(k, entries[k], result, package) for k in alike})

        async with asyncio.TaskGroup() as group:
            for alike in sharing.values():
                group.create_task(probe_launch(alike))
        return replace(scan, entries=entries, is_trusted=True)

    def localised(self, lock: Lock) -> Lock:
        """Give a lock this machine's placeholders too, for a text that names its home by chance."""
        return {
            key: replace(each, listing=each.listing and self._portable(each.listing))
            for key, each in lock.items()
        }

    def _portable(self, listing: PortableListing) -> PortableListing:
        surface = portable_surface(listing.surface, self._repository.root, self._machine.home)
        return replace(listing, surface=surface)

    def _resolve(self, entry: Entry, key: DigestKey) -> ResolvedEntry:
        settings, machine, projects = self._setup.settings, self._machine, self._projects
        return resolve_entry(
            entry, None, None, settings=settings, machine=machine, projects=projects, key=key
        )

    async def _list(
        self, prober: Prober, alike: list[ResolvedEntry], known_tools: frozenset[str]
    ) -> tuple[ProbeResult, Package | None]:
        launch, environ = alike[0].launch, {**self._machine.environ, **_SAME_EVERYWHERE}
        assert launch is not None
        timeout, settle = max(each.timeout for each in alike), max(each.settle for each in alike)
        options, started_at = ProbeOptions(timeout, settle, known_tools=known_tools), time.time()
        result = await prober.probe(launch, options, environ)
        ran = await identify(launch, environ, result, started_at) if result.surface else None
        return result, portable_package(ran.code) if ran else None

    def _with_result(
        self, key: EntryKey, scanned: ScannedEntry, result: ProbeResult, package: Package | None
    ) -> ScannedEntry:
        if result.surface is None:
            hint = _HINTS.get(result.status) or result.hint
            failure = ListingFailure(result.error or "", hint, result.stderr_tail)
            return replace(scanned, failure=failure)
        surface = without_own_credentials(result.surface, self._entries[key])
        listing = self._portable(PortableListing(surface, package))
        return replace(scanned, listing=listing, unlisted=result.unlisted)

    def _scanned(self, key: EntryKey, entry: Entry) -> ScannedEntry:
        documents = self._documents
        own_files = filter(
            self._repository.includes, map(Path, map(os.path.normpath, entry.value_files))
        )
        launch = portable_launch(entry, [documents.read(f, Format.TEXT).data for f in own_files])
        own = (entry.without_project_env or entry).declared
        return ScannedEntry(
            place=FilePosition(key.file, line_of(entry, documents)),
            launch=launch,
            # By its name, since a finding's id must not depend on where the repository is.
            findings=tuple(entry_findings(own, mask_launch(own), key.name, in_project_file=True)),
            warnings=tuple(w for w in entry.warnings if w != FROM_A_PROJECT and not launch.off),
            is_untracked=key.file in self._repository.untracked,
        )

    def _relative(self, path: Path) -> str:
        return path_text(path.relative_to(self._repository.root))

    def _place(self, source: Source) -> FilePosition:
        line = re.match(r"line (\d+)", source.error or "")
        return FilePosition(self._relative(source.path), int(line[1]) if line else 1)


def _discover(
    discoverer: Discoverer, machine: Machine, projects: Sequence[Path], setup: Setup
) -> Discovery:
    """Find what the daemon would, and the servers inside sub-agents' files too."""
    found = read_machine(discoverer, machine, Roots(projects=tuple(projects)), setup).discovery
    disk = Disk(machine, discoverer.documents, Databases())
    inline = [e for client in CLIENTS for at in projects for e in inline_entries(disk, client, at)]
    broken = (source_of(*each) for each in disk.unknown.values())
    return replace(found, entries=(*found.entries, *inline), sources=(*found.sources, *broken))


def _project_file_names() -> set[str]:
    """Return the names by which a folder is known to hold a client's files."""
    locations = (each for client in CLIENTS for each in client.config.locations())
    return {each.top_name for each in locations if each.scope is Scope.PROJECT}


def _warnings(source: Source) -> Iterator[str]:
    yield from source.warnings
    for name in source.in_file_duplicates:
        yield f"{name!r} is declared twice. Only the last one counts."


def _not_started(barred: Blocker, entry: Entry) -> ListingFailure:
    if barred.status is ProbeStatus.DISABLED:
        cause = "It has an off switch, which tooldexd obeys and its client does not."
        return ListingFailure(cause, "Remove the switch or the entry.")
    if barred.by_setting:
        return ListingFailure(barred.message, "Take it out of that setting of yours.")
    hint = "Set it in the environment of this command." if entry.missing_variables else barred.hint
    return ListingFailure(barred.message, hint)
