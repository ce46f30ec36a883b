"""Finds changes in the folders that are not watched, by comparing file times."""

import os
import stat
from collections import defaultdict
from dataclasses import dataclass

from tooldexd.engine.config.watch_plan import WatchPlan
from tooldexd.files.regular_file import Stamp


@dataclass(frozen=True, slots=True)
class _FolderState:
    # The folder's own stamp. None if a further change could leave that as it is.
    stamp: Stamp | None
    # Those of the folder's paths that matter and exist.
    children: dict[str, Stamp]


class Poller:
    """Checks each folder and its files. Missing ones are tried only when the folder changes."""

    def __init__(self) -> None:
        self._plan = WatchPlan()
        self._wanted: dict[str, set[str]] = {}
        self._listings: dict[str, _FolderState] = {}

    def changed(self, plan: WatchPlan) -> set[str]:
        """Return those of the plan's paths that have changed since the last call. It blocks.

        A folder that is new to the plan counts as changed, since it was read before this call.
        """
        before = self._listings
        known = before
        if plan != self._plan:
            self._plan, self._wanted, known = plan, _by_folder(plan.paths), {}
        self._listings = {folder: self._list(folder, known.get(folder)) for folder in plan.polled}
        changed = self._listings.keys() - before.keys()
        for folder in self._listings.keys() & before.keys():
            differing = before[folder].children.items() ^ self._listings[folder].children.items()
            changed.update(path for path, _ in differing)
        return changed

    def _list(self, folder: str, last: _FolderState | None) -> _FolderState:
        stamp = _stamp(folder)
        is_settled = stamp and stamp.settled
        if last and last.stamp and last.stamp == stamp:
            paths = set(last.children)
        else:
            paths = {folder, *self._wanted.get(folder, ())}
            paths |= _children(folder) if folder in self._plan.whole else set()
        children = {path: _comparable(found) for path in paths if (found := _stamp(path))}
        return _FolderState(stamp if is_settled else None, children)


def _by_folder(paths: frozenset[str]) -> dict[str, set[str]]:
    grouped = defaultdict(set)
    for path in paths:
        grouped[path.rpartition("/")[0] or "/"].add(path)
    return grouped


def _children(folder: str) -> set[str]:
    try:
        with os.scandir(folder) as children:
            return {child.path for child in children}
    except OSError:
        return set()


def _stamp(path: str) -> Stamp | None:
    try:
        found = os.lstat(path)
    except (OSError, ValueError):
        return None
    return Stamp(found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino, found.st_mode)


def _comparable(stamp: Stamp) -> Stamp:
    """Leave out a folder's times and size, which change with children that do not matter."""
    is_folder = stat.S_ISDIR(stamp.kind)
    return stamp._replace(modified_ns=0, changed_ns=0, size=0) if is_folder else stamp
