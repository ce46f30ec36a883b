"""The cached reader that every config file goes through. It never raises, waits or writes."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from tooldexd.files.formats.parsing import Format, Parsed, parse
from tooldexd.files.formats.values import FormatError, FormatQuirk, KeyPath
from tooldexd.files.large_file import parse_in_child
from tooldexd.files.regular_file import Stamp, Unreadable, check, read_bytes, stamp_of
from tooldexd.model.status import FileStatus

__all__ = ["Document", "Documents", "Files", "Format"]

MAX_FILE_BYTES = 512 * 2**20
# Text is kept whole. It is a token, a few variables or an agent's instructions.
MAX_TEXT_BYTES = 2**20
# Above these sizes a parse would hold the interpreter for long enough to be felt.
MAX_IN_PROCESS_BYTES = {Format.JSON: 2 * 2**20, Format.TOML: 2**19, Format.YAML: 2**17}
# A large file that keeps changing gets at most a twentieth of one core.
INTERVAL_PER_PARSE_SECOND = 20
MIN_PARSE_INTERVAL, MAX_PARSE_INTERVAL = 5.0, 60.0
# A failure may be a save that was caught midway, so it is looked at again sooner.
INTERVAL_AFTER_FAILURE = 1.0
# An empty list of variables is a valid one, once it has lasted longer than a save does.
MAX_SAVE_SECONDS = 10.0
# Far longer than the time between two readings.
FORGET_AFTER = 3600.0


@dataclass(frozen=True, slots=True)
class Document:
    """One reading of one file. Its data is shared with the cache: do not change it."""

    path: Path
    # `found` if it was parsed, whatever it holds. `empty` only for a file of zero bytes.
    status: FileStatus
    # Plain JSON values of any shape; None unless found. `formats.values.dig` reads them safely.
    data: Any = field(default=None, repr=False)
    # Line and cause. Never quotes the file.
    error: str | None = None
    # The paths of keys that appear twice in one table. The last one was kept.
    duplicates: tuple[KeyPath, ...] = ()
    quirks: frozenset[FormatQuirk] = frozenset()

    @property
    def found(self) -> bool:
        return self.status is FileStatus.FOUND

    @property
    def unknown(self) -> bool:
        """Say whether the file is there and cannot be read, being broken or half saved."""
        return self.status not in (FileStatus.FOUND, FileStatus.NOT_FOUND)


class Files(Protocol):
    """What building an entry needs of the disk. `Documents` is one."""

    def read(self, path: Path, form: Format | None = None) -> Document: ...

    def exists(self, path: Path) -> bool: ...


@dataclass(slots=True)
class _CacheEntry:
    document: Document
    # None where the next call must read the file again.
    stamp: Stamp | None
    asked_at: float
    next_parse_at: float = 0.0
    overdue: bool = False


class Documents:
    """Parses a file again only when it changed. For use from one thread at a time."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._cache: dict[tuple[Path, Format, tuple[KeyPath, ...] | None], _CacheEntry] = {}

    def read(
        self,
        path: Path,
        form: Format | None = None,
        *,
        keep: tuple[KeyPath, ...] | None = None,
        fresh: bool = False,
    ) -> Document:
        """Read a file, by default in the format of its suffix (JSON if that says nothing).

        `keep` names the key paths to hold on to, with "*" for every key of a table, such as
        `(("projects", "*", "mcpServers"),)`. Always give it for a file that also holds tokens or
        history. While the result stays the same, the very same object is returned.

        A large file that changed soon after its last parse is answered from the cache, unless
        `fresh` is set; `recheck_after` then says when to ask again.
        """
        key = (path, form or Format.of(path), keep)
        cached = self._cache.pop(key, None)
        try:
            if not (stamp := stamp_of(path)):
                return Document(path, FileStatus.NOT_FOUND)
            check(stamp, MAX_FILE_BYTES if key[1] in MAX_IN_PROCESS_BYTES else MAX_TEXT_BYTES)
        except Unreadable as error:
            return Document(path, FileStatus.READ_ERROR, error=str(error))
        now = self._clock()
        if cached and cached.stamp == stamp and not (fresh and cached.document.unknown):
            cached.asked_at, cached.overdue = now, False
        elif cached and now < cached.next_parse_at and not fresh:
            cached.asked_at, cached.overdue = now, True
        else:
            before, cached = cached, self._load(*key, stamp)
            if before and _same(before.document, cached.document):
                cached.document = before.document
        self._cache[key] = cached
        return cached.document

    def exists(self, path: Path) -> bool:
        try:
            return os.access(path, os.F_OK)
        except ValueError:
            return False

    def recheck_after(self, asked_since: float = 0.0) -> float | None:
        """Return the seconds until a change that was put off can be read, if there is one."""
        entries = self._cache.values()
        times = [
            cached.next_parse_at
            for cached in entries
            if cached.overdue and cached.asked_at >= asked_since
        ]
        return max(0.0, min(times) - self._clock()) if times else None

    def forget_unused(self) -> None:
        oldest = self._clock() - FORGET_AFTER
        self._cache = {
            key: cached for key, cached in self._cache.items() if cached.asked_at > oldest
        }

    def _load(
        self, path: Path, form: Format, keep: tuple[KeyPath, ...] | None, stamp: Stamp
    ) -> _CacheEntry:
        started, settled = self._clock(), stamp.settled
        if form is Format.DOTENV and stamp.size == 0:
            if abs(time.time() - stamp.modified_ns / 1e9) > MAX_SAVE_SECONDS:
                return _CacheEntry(Document(path, FileStatus.FOUND, {}), stamp, started)
            blank = Document(path, FileStatus.EMPTY)
            return _CacheEntry(blank, None, started, started + INTERVAL_AFTER_FAILURE, overdue=True)
        if stamp.size <= MAX_IN_PROCESS_BYTES.get(form, MAX_TEXT_BYTES):
            document = _document(
                path, stamp, lambda: parse(read_bytes(path, stamp.size), form, keep)
            )
            lasting = settled and document.status is not FileStatus.READ_ERROR
            return _CacheEntry(document, stamp if lasting else None, started)
        document = _document(path, stamp, lambda: parse_in_child(path, form, keep, MAX_FILE_BYTES))
        now = self._clock()
        rest = min(
            max((now - started) * INTERVAL_PER_PARSE_SECOND, MIN_PARSE_INTERVAL), MAX_PARSE_INTERVAL
        )
        # The child lets a tick pass before it reads, so the stamp has settled by then.
        return _CacheEntry(
            document, stamp, now, now + (rest if document.found else INTERVAL_AFTER_FAILURE)
        )


def _document(path: Path, stamp: Stamp, load: Callable[[], Parsed]) -> Document:
    if stamp.size == 0:
        return Document(path, FileStatus.EMPTY)
    try:
        parsed = load()
    except FormatError as error:
        return Document(path, FileStatus.PARSE_ERROR, error=str(error))
    except Unreadable as error:
        return Document(path, FileStatus.READ_ERROR, error=str(error))
    return Document(path, FileStatus.FOUND, parsed.data, None, parsed.duplicates, parsed.quirks)


def _same(one: Document, other: Document) -> bool:
    # Equality alone takes 1 for true, and overlooks the order of keys.
    return one == other and repr(one.data) == repr(other.data)
