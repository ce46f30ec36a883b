"""Collects the packages that are found in an install."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, wraps
from pathlib import Path
from typing import TypeVar

from tooldexd.files.regular_file import Unreadable, stamp_of
from tooldexd.model.package import Code, Component, Package

T = TypeVar("T")

# What is read here comes from a package's author, and goes into commands and queries.
NAME = re.compile(r"(@\w[\w.~-]{0,200}/)?\w[\w.~-]{0,200}", re.ASCII)
VERSION = re.compile(r"\w[\w.+!-]{0,120}", re.ASCII)
# The largest real servers have about a thousand.
MAX_COMPONENTS = 10_000


@dataclass(frozen=True, slots=True)
class Reading:
    code: Code
    # False if a part is missing, or the installer's own record disagrees, as it does midway.
    is_complete: bool


class ComponentList:
    """Keeps each package once, in the order in which it was reached."""

    def __init__(self) -> None:
        self._components: list[Component] = []
        self._positions: dict[Package, int] = {}
        self.is_complete = True

    def add(self, package: Package, parent: int | None, *, published: bool) -> int:
        """Add a package, and return its position."""
        if package not in self._positions:
            self._positions[package] = len(self._components)
            self._components.append(Component(package, parent, published))
        return self._positions[package]

    @property
    def is_full(self) -> bool:
        return len(self._components) >= MAX_COMPONENTS

    def reading(self, runtime: str = "") -> Reading | None:
        code = Code(tuple(self._components), runtime)
        return Reading(code, self.is_complete) if self._components else None


def with_commit(version: str, commit: object) -> str:
    """Add a commit to a version, since a repository's version stays while its code moves."""
    is_commit = isinstance(commit, str) and re.fullmatch(r"[0-9a-f]{7,64}", commit)
    return f"{version.partition('+')[0]}+{str(commit)[:12]}" if is_commit else version


def cached_by_stamp(files: int) -> Callable[[Callable[[Path], T]], Callable[[Path], T]]:
    """Keep what a function has read from so many files, each until it changes.

    An empty result is read again, since it may come from an error that has passed.
    """

    def decorate(read: Callable[[Path], T]) -> Callable[[Path], T]:
        cached = lru_cache(files)(lambda path, _stamp: read(path))

        @wraps(read)
        def read_if_changed(path: Path) -> T:
            with suppress(Unreadable):
                if (stamp := stamp_of(path)) and stamp.settled:
                    return cached(path, stamp) or read(path)
            return read(path)

        return read_if_changed

    return decorate
