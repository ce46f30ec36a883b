"""Reads and probes a repository's own entries in this process. It stores nothing."""

import asyncio
import re
import secrets
import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tooldexd.access.manifest.loader import NAMES as MANIFEST_NAMES
from tooldexd.analysis.findings import entry_findings
from tooldexd.clients.registry import CLIENTS
from tooldexd.discovery.lines import line_of
from tooldexd.engine.actions.preview import read_machine
from tooldexd.engine.config.resolve import ResolvedEntry, resolve_entry
from tooldexd.engine.keys import DigestKey
from tooldexd.engine.packages.identity import identify
from tooldexd.engine.probing.gate import launch_policy
from tooldexd.files.documents import Documents
from tooldexd.lock.contents import (
    EntryKey,
    Listing,
    ListingFailure,
    Lock,
    Place,
    RepositoryScan,
    ScannedEntry,
)
from tooldexd.lock.portable import portable_launch, portable_package, portable_surface
from tooldexd.lock.repository import Repository
from tooldexd.masking.launches import mask_launch
from tooldexd.model.entry import Blocker, Entry, Scope
from tooldexd.model.probe import ProbeOptions
from tooldexd.model.source import Roots, Source
from tooldexd.model.status import ProbeStatus
from tooldexd.model.text import path_text
from tooldexd.probe.prober import Prober
from tooldexd.settings import Setup

# Some servers write the local time zone into their descriptions.
_SAME_EVERYWHERE = {"TZ": "UTC"}
_HINTS = {
    ProbeStatus.TIMEOUT: "Allow it more time with --timeout.",
    ProbeStatus.NEEDS_AUTH: "Give its entry a credential, by a variable.",
    ProbeStatus.DISABLED: "Its client does not obey that switch, and would start it.",
}


class RepositoryScanner:
    def __init__(self, setup: Setup, repository: Repository) -> None:
        """Read the repository's config files, as a client with no settings of its own would."""
        self._setup, self._repository = setup, repository
        machine = self._machine = replace(setup.machine(), includes=repository.includes)
        self._projects = repository.folders_with({*MANIFEST_NAMES, *_project_file_names()})
        self._found = read_machine(machine, Roots(projects=tuple(self._projects)), setup).discovery
        self._entries = {
            EntryKey(entry.name, self._relative(entry.source_path)): entry
            for entry in reversed(self._found.entries)
            if repository.includes(entry.source_path) and not entry.implied
        }

    @property
    def keys(self) -> Collection[EntryKey]:
        return self._entries.keys()

    def read(self) -> RepositoryScan:
        """Return what the files alone show."""
        documents, includes = Documents(), self._repository.includes
        sources = [each for each in self._found.sources if includes(each.path)]
        return RepositoryScan(
            entries={key: _scanned(key, each, documents) for key, each in self._entries.items()},
            broken_files={self._place(each): each.error for each in sources if each.error},
            warnings=tuple((self._place(s), text) for s in sources for text in _warnings(s)),
        )

    async def probe(self, lock: Lock, skipped: Collection[EntryKey]) -> RepositoryScan:
        """Return that with the listings too. This starts the programs that the files name."""
        scan, key = self.read(), DigestKey(secrets.token_hex())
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
                outcome = await self._list(prober, list(alike.values()), known)
            entries.update({k: replace(entries[k], **outcome) for k in alike})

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

    def _portable(self, listing: Listing) -> Listing:
        surface = portable_surface(listing.surface, self._repository.root, self._machine.home)
        return replace(listing, surface=surface)

    def _resolve(self, entry: Entry, key: DigestKey) -> ResolvedEntry:
        settings, machine, projects = self._setup.settings, self._machine, self._projects
        return resolve_entry(
            entry, None, None, settings=settings, machine=machine, projects=projects, key=key
        )

    async def _list(
        self, prober: Prober, alike: list[ResolvedEntry], known_tools: frozenset[str]
    ) -> dict[str, Any]:
        """Probe one launch, and return the fields of a `ScannedEntry` that follow from that."""
        launch, environ = alike[0].launch, {**self._machine.environ, **_SAME_EVERYWHERE}
        assert launch is not None
        timeout, settle = max(each.timeout for each in alike), max(each.settle for each in alike)
        options, started_at = ProbeOptions(timeout, settle, known_tools=known_tools), time.time()
        result = await prober.probe(launch, options, environ)
        if result.surface is None:
            hint = _HINTS.get(result.status) or result.hint
            return {"failure": ListingFailure(result.error or "", hint, result.stderr_tail)}
        ran = await identify(launch, environ, result, started_at)
        listing = Listing(result.surface, portable_package(ran.code) if ran else None)
        return {"listing": self._portable(listing), "unlisted": result.unlisted}

    def _relative(self, path: Path) -> str:
        return path_text(path.relative_to(self._repository.root))

    def _place(self, source: Source) -> Place:
        line = re.match(r"line (\d+)", source.error or "")
        return Place(self._relative(source.path), int(line[1]) if line else 1)


def _project_file_names() -> set[str]:
    """Return the names by which a folder is known to hold a client's files."""
    locations = (each for client in CLIENTS for each in client.config.locations())
    return {each.top_name for each in locations if each.scope is Scope.PROJECT}


def _scanned(key: EntryKey, entry: Entry, documents: Documents) -> ScannedEntry:
    launch, own = portable_launch(entry), (entry.without_project_env or entry).declared
    # By its name, since a finding's id must not depend on where the repository is.
    findings = entry_findings(own, mask_launch(own), key.name, in_project_file=True)
    place = Place(key.file, line_of(entry, documents))
    return ScannedEntry(place, launch, tuple(findings))


def _warnings(source: Source) -> Iterator[str]:
    yield from source.warnings
    for name in source.in_file_duplicates:
        yield f"{name!r} is declared twice. Only the last one counts."


def _not_started(barred: Blocker, entry: Entry) -> ListingFailure:
    hint = "Set it in the environment of this command." if entry.missing_variables else barred.hint
    return ListingFailure(barred.message, _HINTS.get(barred.status) or hint)
