"""Counts the calls in all of a client's logs, in memory that does not grow with them."""

import os
import re
import sqlite3
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from tooldexd.files.databases import journal_of
from tooldexd.model.guard import CalledName
from tooldexd.model.machine import Machine
from tooldexd.usage.log_file import LogFile
from tooldexd.usage.spec import CallLog, LoggedCall, Refusal

# A refusal follows its call within one turn of the model.
MAX_PENDING_CALLS = 500
# A call is known for a repeat of one of at least so many before it.
MAX_REMEMBERED_CALLS = 100_000


@dataclass(slots=True)
class Count:
    calls: int = 0
    last: datetime | None = None

    def add(self, calls: int, last: datetime | None) -> None:
        self.calls += calls
        if last and (self.last is None or last > self.last):
            self.last = last


@dataclass(slots=True)
class CallCounts:
    folder: Path
    # By the folder in which the client ran, and the tool.
    counts: dict[tuple[str, CalledName], Count] = field(default_factory=lambda: defaultdict(Count))
    files: int = 0
    # The logs and folders that could not be read, or not all of them.
    unread: list[Path] = field(default_factory=list)
    broken_lines: int = 0
    first: datetime | None = None
    last: datetime | None = None


class _SeenCalls:
    def __init__(self) -> None:
        self._older: set[int] = set()
        self._newer: set[int] = set()

    def is_new(self, call: LoggedCall) -> bool:
        if (key := hash((call.id, call.at))) in self._newer or key in self._older:
            return False
        if len(self._newer) >= MAX_REMEMBERED_CALLS:
            self._older, self._newer = self._newer, set()
        self._newer.add(key)
        return True


def count_calls(log: CallLog, machine: Machine, since: datetime | None) -> CallCounts:
    found, seen = CallCounts(log.folder.path(machine)), _SeenCalls()
    unknown: list[Path] = []
    for path in _log_paths(log, found):
        file = LogFile(path)
        try:
            if since and _modified(path) < since.timestamp():
                found.files += 1
                continue
            if not path.is_file() or path.name.endswith(log.other_formats):
                found.unread.append(path)
                continue
            is_empty = not path.stat().st_size
            for call in _not_refused(log.read(file)):
                is_in_period = not (since and call.at and call.at < since)
                if is_in_period and (not call.id or seen.is_new(call)):
                    found.counts[call.folder, call.name].add(1, call.at)
        except (OSError, sqlite3.Error):
            file.is_damaged = True
        found.broken_lines += file.broken_lines
        if not (file.times or file.is_damaged) and not is_empty:
            unknown.append(path)
        found.files += bool(file.times) and not file.is_damaged
        found.unread += [path] * file.is_damaged
        times = [*file.times, *filter(None, [found.first, found.last])]
        found.first, found.last = min(times, default=None), max(times, default=None)
    # A few are sessions in which nothing was said. If most are such, the format has changed.
    found.unread += unknown if len(unknown) > found.files else []
    return found


def _log_paths(log: CallLog, found: CallCounts) -> Iterator[Path]:
    def note(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            found.unread.append(Path(error.filename))

    wanted, visited = re.compile(log.files), set()
    for top in log.below or [""]:
        for folder, children, names in os.walk(found.folder / top, onerror=note, followlinks=True):
            is_new = (real := os.path.realpath(folder)) not in visited
            visited.add(real)
            children[:] = sorted(children) if log.below and is_new else []
            for path in (Path(folder, name) for name in sorted(names) if is_new):
                if wanted.fullmatch(str(path.relative_to(found.folder))):
                    yield path


def _modified(path: Path) -> float:
    journal = journal_of(path)
    return max(path.stat().st_mtime, journal.stat().st_mtime if journal.exists() else 0)


def _not_refused(records: Iterable[LoggedCall | Refusal]) -> Iterator[LoggedCall]:
    pending: OrderedDict[str, LoggedCall] = OrderedDict()
    for record in records:
        if isinstance(record, Refusal):
            pending.pop(record.id, None)
        elif not record.id:
            yield record
        else:
            pending[record.id] = record
            if len(pending) > MAX_PENDING_CALLS:
                yield pending.popitem(last=False)[1]
    yield from pending.values()
