"""The tracking reader: it notes all that is read, so that it can be watched and checked again."""

import fnmatch
import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from tooldexd.files.databases import Databases, journal_of
from tooldexd.files.documents import Document, Documents, Format
from tooldexd.files.formats.values import KeyPath
from tooldexd.files.locations import Location
from tooldexd.files.read_cache import ReadCache
from tooldexd.model.entry import Scope
from tooldexd.model.machine import Machine
from tooldexd.model.status import FileStatus

T = TypeVar("T")
Args = TypeVarTuple("Args")

# A folder of sub-agents can be a link to anywhere, and must not become a crawl of the disk.
MAX_FOLDERS = 200


class Disk:
    """One pass over the files. A file looks the same however often it is read in that pass."""

    def __init__(
        self, machine: Machine, documents: Documents, databases: Databases, *, fresh: bool = False
    ) -> None:
        self.machine = machine
        self._documents, self._databases, self._fresh = documents, databases, fresh
        self._cache = ReadCache()
        self._results: dict[Hashable, tuple[Any, set[Path]]] = {}
        self._readings: dict[Path, set[Hashable]] = {}
        self._consulted: list[set[Path]] = []
        self.watched_files: set[Path] = set()
        self.watched_folders: set[Path] = set()
        # The id of the client whose files are being read.
        self.client = ""
        # The files that cannot be read just now, each with the first client that needed it.
        self.unknown: dict[Path, tuple[str, Document]] = {}

    def unchanged(self) -> bool:
        """Say whether everything that was read would read the same now."""
        self._fresh = False
        return self._cache.is_valid()

    def unchanged_file(self, path: Path) -> bool:
        """Say whether a file reads as it did in this pass. One that was not read does not."""
        self._fresh = False
        if path not in self.watched_files:
            return True
        return path in self._readings and self._cache.is_valid(self._readings[path])

    @contextmanager
    def consulting(self) -> Iterator[set[Path]]:
        """Collect the files that are read in the block. An outer block does not get them."""
        self._consulted.append(set())
        try:
            yield self._consulted[-1]
        finally:
            self._consulted.pop()

    def once(self, work: Callable[["Disk", *Args], T], *args: *Args) -> T:
        """Call `work(disk, *args)` once in this pass. Its files count as read at every call."""
        if (known := self._results.get((work, args))) is None:
            with self.consulting() as consulted:
                known = self._results[work, args] = work(self, *args), consulted
        if self._consulted:
            self._consulted[-1] |= known[1]
        result: T = known[0]
        return result

    def path(self, location: Location, project: Path | None = None) -> Path:
        if location.scope is Scope.PROJECT:
            return location.path(self.machine, project)
        return self.once(_path_of, location)

    def read(
        self, path: Path, form: Format | None = None, *, keep: tuple[KeyPath, ...] | None = None
    ) -> Document:
        """Read a file as `Documents.read` does."""
        # A file of values, such as an ignored `.env`, is read wherever an entry names it.
        if form not in (Format.DOTENV, Format.TEXT) and self.machine.leaves_out(path):
            return Document(path, FileStatus.NOT_FOUND)
        if "\0" not in str(path):
            self.watched_files.add(path)
        key = (path, form, keep)
        self._readings.setdefault(path, set()).add(key)
        found = self._cache.get(
            key, lambda: self._documents.read(path, form, keep=keep, fresh=self._fresh)
        )
        return self._tracked(found)

    def data(self, path: Path, *keep: KeyPath) -> Any:
        """Return the named keys of a file, or all of it. None if it is missing or broken."""
        return self.read(path, keep=keep or None).data

    def settings(self, path: Path, *keep: KeyPath) -> Document:
        """Read a file of settings. One that holds something other than a table is broken."""
        document = self.read(path, keep=keep or None)
        if isinstance(document.data, dict | None):
            return document
        return self.report_broken(path, "it holds no table of settings")

    def table(self, path: Path, *keep: KeyPath) -> dict[str, Any]:
        """Return the named keys of a file of settings. Empty if it is missing or broken."""
        return self.settings(path, *keep).data or {}

    def report_broken(self, path: Path, cause: str) -> Document:
        """Count a file as broken, although it could be parsed."""
        return self._tracked(Document(path, FileStatus.PARSE_ERROR, error=cause))

    def rows(self, path: Path, query: str) -> Document:
        if self.machine.leaves_out(path):
            return Document(path, FileStatus.NOT_FOUND)
        self.watched_files.update((path, journal_of(path)))
        found = self._cache.get((path, query), lambda: self._databases.read(path, query))
        return self._tracked(found)

    def exists(self, path: Path) -> bool:
        return self._cache.get(("exists", path), lambda: self._documents.exists(path))

    def is_link(self, path: Path) -> bool:
        return self._cache.get(("link", path), lambda: os.path.islink(path))  # noqa: PTH114

    def folder(self, path: Path) -> Path | None:
        """Return the real path of a folder that can be entered."""
        return self._cache.get(("folder", path), lambda: _real_folder(path))

    def children(self, folder: Path, pattern: str = "*") -> list[Path]:
        """List what a folder holds, sorted. It need not exist."""
        self.watched_folders.add(folder)
        names = self._cache.get(("children", folder), lambda: _names_in(folder))
        found = (folder / name for name in fnmatch.filter(names, pattern))
        return [path for path in found if not self.machine.leaves_out(path)]

    def present(self, folder: Path, names: frozenset[str]) -> frozenset[str]:
        """Say which of these names a folder may hold, by one listing. All of them are watched."""
        self.watched_files.update(_paths_in(folder, names))
        return self._cache.get(("present", folder, names), lambda: _present(folder, names))

    def files_below(self, top: Path, suffix: str) -> list[Path]:
        """List the files with this suffix in a folder and its subfolders, sorted."""
        found: list[Path] = []
        waiting = [top]
        seen: set[Path | None] = set()
        while waiting and len(seen) < MAX_FOLDERS:
            folder = waiting.pop(0)
            if (children := self.children(folder)) and self.folder(folder) not in seen:
                seen.add(self.folder(folder))
                waiting += filter(self.folder, children)
                found += (c for c in children if c.name.endswith(suffix) and not self.folder(c))
        return sorted(found)

    def _tracked(self, document: Document) -> Document:
        if self._consulted:
            self._consulted[-1].add(document.path)
        if document.unknown:
            self.unknown.setdefault(document.path, (self.client, document))
        return document


def _path_of(disk: Disk, location: Location) -> Path:
    return location.path(disk.machine)


def _real_folder(path: Path) -> Path | None:
    try:
        return path.resolve() if path.is_dir() and os.access(path, os.X_OK) else None
    except (OSError, ValueError, RuntimeError):
        return None


# Each pass wants thirty paths in each project, and making one costs more than looking it up.
@lru_cache(maxsize=2048)
def _paths_in(folder: Path, names: frozenset[str]) -> frozenset[Path]:
    return frozenset(folder / name for name in names)


def _present(folder: Path, names: frozenset[str]) -> frozenset[str]:
    try:
        # The file system may not tell capitals apart.
        listed = {name.lower() for name in os.listdir(folder)}  # noqa: PTH208
    except OSError:
        return names
    return frozenset(name for name in names if name.lower() in listed)


def _names_in(folder: Path) -> list[str]:
    try:
        # Hidden names are editors' swap files and the like.
        return sorted(child.name for child in folder.iterdir() if not child.name.startswith("."))
    except (OSError, ValueError):
        return []
