"""Plans which folders to watch so that a change to any of some files is seen."""

import errno
import os
import stat
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

# As the kernel's own limit; beyond it the links form a loop.
MAX_LINKS = 40


@dataclass(frozen=True, slots=True)
class WatchPlan:
    # Real paths of folders that exist. A watch on a file would not survive its being replaced.
    folders: frozenset[str] = frozenset()
    # The files, and every folder and link on the way to one.
    paths: frozenset[str] = frozenset()
    # Folders in which every child matters.
    whole: frozenset[str] = frozenset()
    # Folders that are polled in place of being watched.
    polled: frozenset[str] = frozenset()
    # Folders that macOS's privacy protection keeps this process out of.
    denied: frozenset[str] = frozenset()
    # The files that exist, by their real paths.
    files: Mapping[str, list[Path]] = field(default_factory=dict)

    def concerns(self, path: str) -> bool:
        return path in self.paths or path.rpartition("/")[0] in self.whole


class Recheck(NamedTuple):
    """Says whether files that were written to now read differently."""

    matters: bool
    # Seconds until a large one can be parsed again. Until then, that is not known.
    again_in: float | None = None


def plan_watches(files: Iterable[Path], folders: Iterable[Path], platform: str) -> WatchPlan:
    resolver = _PathResolver()
    real_files: dict[str, list[Path]] = {}
    for file in files:
        if real := resolver.resolve(str(file)):
            real_files.setdefault(real, []).append(file)
    whole = {real for folder in folders if (real := resolver.resolve(str(folder)))}
    watched = resolver.watched | whole | {_split(real)[0] for real in real_files}
    usable = frozenset(f for f in watched if os.access(f"{f}/.", os.R_OK | os.X_OK))
    plan = WatchPlan(usable, frozenset(resolver.paths), frozenset(whole), files=real_files)
    return _for_macos(plan, watched) if platform == "darwin" else plan


def _for_macos(plan: WatchPlan, wanted: Iterable[str]) -> WatchPlan:
    """Poll each folder that has subfolders.

    FSEvents sends every event below a watched folder, and watchfiles only drops them afterwards.
    """
    flat, denied = set(), set()
    for folder in wanted:
        try:
            with os.scandir(folder) as children:
                if not any(child.is_dir(follow_symlinks=False) for child in children):
                    flat.add(folder)
        except OSError as error:
            # File permissions give EACCES.
            if error.errno == errno.EPERM:
                denied.add(folder)
    return replace(
        plan, folders=plan.folders & flat, polled=plan.folders - flat, denied=frozenset(denied)
    )


class _PathResolver:
    """Follows paths as the kernel does, noting each place where one could come to lead elsewhere.

    It works on strings, since there can be thousands of paths in each snapshot.
    """

    def __init__(self) -> None:
        self.watched: set[str] = set()
        self.paths: set[str] = set()
        self._known: dict[str, str | None] = {"/": "/"}

    def resolve(self, path: str, links: int = 0) -> str | None:
        """Return the real path, or None if nothing is there."""
        missing = []
        while path not in self._known:
            missing.append(path)
            path = _split(path)[0]
        real = self._known[path]
        for step in reversed(missing):
            real = self._known[step] = real and self._enter(real, _split(step)[1], links)
        return real

    def _enter(self, folder: str, name: str, links: int) -> str | None:
        if name in ("", ".", ".."):
            return _split(folder)[0] if name == ".." else folder
        path = f"{folder.rstrip('/')}/{name}"
        self.paths.add(path)
        try:
            if not stat.S_ISLNK(os.lstat(path).st_mode):
                return path
            target = os.readlink(path)  # noqa: PTH115
        except (OSError, ValueError):
            target = None
        self.watched.add(folder)
        if target is None or links == MAX_LINKS:
            return None
        return self.resolve(target if target.startswith("/") else f"{folder}/{target}", links + 1)


def _split(path: str) -> tuple[str, str]:
    folder, _, name = path.rpartition("/")
    return folder or "/", name
