"""Finds the files that a manifest includes, without leaving its folder."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from tooldexd.access.manifest.parse import quoted_name
from tooldexd.access.patterns import has_wildcard

# `**` at the top of a large checkout must not become a crawl of the disk at every reading.
MAX_FOLDERS = 2_000
_NOT_SEARCHED = frozenset({"node_modules", "__pycache__", "venv"})


class Includes:
    def __init__(self, root: Path, patterns: tuple[str, ...]) -> None:
        self.files: list[Path] = []
        self.warnings: list[str] = []
        # Those of the warnings that mean no loss: a glob need not match.
        self.harmless: set[str] = set()
        self._tree = Path(os.path.realpath(root.parent))
        self._listings: dict[Path, list[os.DirEntry[str]]] = {}
        self._seen = {os.path.realpath(root)}
        for pattern in patterns:
            self._add(root.parent, pattern)
        if len(self._listings) >= MAX_FOLDERS:
            self.warnings.append(
                f"include: stopped after {MAX_FOLDERS:,} folders. Start `**` further down."
            )

    @property
    def folders(self) -> frozenset[Path]:
        """Return the folders in which a new child could match."""
        return frozenset(self._listings)

    def _add(self, base: Path, pattern: str) -> None:
        parts = os.path.normpath(pattern.replace("\\", "/")).split("/")
        if parts[0] in ("", "..", "~"):
            self._refuse(pattern)
            return
        matches = sorted(self._matches(base, parts))
        if not matches:
            self.warnings.append(f"include {quoted_name(pattern)} matches no file.")
            if has_wildcard(pattern):
                self.harmless.add(self.warnings[-1])
        for path in matches:
            if not self._is_inside(path):
                self._refuse(str(path.relative_to(base)))
            elif (real := os.path.realpath(path)) not in self._seen:
                self._seen.add(real)
                self.files.append(path)

    def _refuse(self, name: str) -> None:
        self.warnings.append(
            f"include {quoted_name(name)} leaves the manifest's folder, and is not read."
        )

    def _is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self._tree)

    def _matches(self, base: Path, parts: list[str]) -> set[Path]:
        if parts[-1] == "**":
            parts = [*parts, "*"]
        folders = {base}
        for part in parts[:-1]:
            if part == "**":
                folders = self._and_all_below(folders)
            else:
                folders = set(self._children(folders, part))
        found = self._children(folders, parts[-1])
        return {path for path in found if not os.path.isdir(path)}  # noqa: PTH112 (never raises)

    def _children(self, folders: set[Path], glob: str) -> Iterator[Path]:
        for folder in sorted(folders):
            for child in self._list(folder):
                is_hidden = child.name.startswith(".") and not glob.startswith(".")
                if child.name == glob or (fnmatchcase(child.name, glob) and not is_hidden):
                    yield folder / child.name

    def _and_all_below(self, folders: set[Path]) -> set[Path]:
        found, waiting = set(folders), sorted(folders)
        while waiting:
            for child in self._list(waiting.pop()):
                skipped = child.name.startswith(".") or child.name in _NOT_SEARCHED
                path = Path(child.path)
                if not skipped and child.is_dir(follow_symlinks=False) and path not in found:
                    found.add(path)
                    waiting.append(path)
        return found

    def _list(self, folder: Path) -> list[os.DirEntry[str]]:
        if folder not in self._listings:
            if len(self._listings) >= MAX_FOLDERS or not self._is_inside(folder):
                return []
            try:
                with os.scandir(folder) as children:
                    self._listings[folder] = sorted(children, key=lambda child: child.name)
            except OSError:
                return []
        return self._listings[folder]
