"""Reads what npm, pnpm and bun recorded of the packages that they installed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tooldexd.files.documents import Documents, Format
from tooldexd.files.formats.values import dig, table_at, text_at
from tooldexd.packages.reading import cached_by_stamp

_INTEGRITY = re.compile(r"sha\d{1,3}-[A-Za-z0-9+/=]{20,100}")
_COMMIT = re.compile(r"(?:#|/tar\.gz/)([0-9a-f]{7,64})$")


@dataclass(frozen=True, slots=True)
class Locked:
    integrity: str | None = None
    # Set for a package from a repository.
    commit: str | None = None
    published: bool = True


# By name and version. The version is empty where a lock gives a URL or a path in its place.
Lock = Mapping[tuple[str, str], Locked]
_Rows = Iterator[tuple[str, str, object, object]]


def lock_files(root: Path) -> list[Path]:
    """Return the files that can say what is in `root/node_modules`."""
    return [root / name for name in _READERS]


def read_lock(root: Path) -> Lock | None:
    """Return the newest lock, which is empty if it is damaged, or None if there is none."""
    found = [(path.stat().st_mtime, name) for name in _READERS if (path := root / name).is_file()]
    return _read(root / max(found)[1]) if found else None


@cached_by_stamp(files=16)
def _read(file: Path) -> Lock:
    name = next(name for name in _READERS if file.match(name))
    form = Format.YAML if name.endswith(".yaml") else Format.JSON
    packages = table_at(Documents().read(file, form, keep=(("packages",),)).data, "packages")
    return {
        (package, version if version[:1].isdigit() else ""): _locked(integrity, source)
        for package, version, integrity, source in _READERS[name](packages)
    }


def _locked(integrity: object, source: object) -> Locked:
    origin = text_at(source)
    commit = _COMMIT.search(origin)
    if commit or origin.startswith(("file:", "link:", "workspace:", "git")):
        # These are packed on this machine, so that one commit can get different hashes.
        return Locked(commit=commit[1] if commit else None, published=False)
    found = _INTEGRITY.search(text_at(integrity))
    return Locked(found[0] if found else None)


def _npm_rows(packages: dict[str, Any]) -> _Rows:
    for path, entry in packages.items():
        name = dig(entry, "name") or path.rpartition("node_modules/")[2]
        yield str(name), str(dig(entry, "version")), dig(entry, "integrity"), dig(entry, "resolved")


def _pnpm_rows(packages: dict[str, Any]) -> _Rows:
    for key, entry in packages.items():
        name, version = _split(key.removeprefix("/").partition("(")[0])
        yield name, version, dig(entry, "resolution", "integrity"), version


def _bun_rows(packages: dict[str, Any]) -> _Rows:
    for entry in packages.values():
        if isinstance(entry, list) and entry:
            name, version = _split(str(entry[0]))
            yield name, version, entry[-1], version


def _split(key: str) -> tuple[str, str]:
    rest, _, version = key[1:].partition("@")
    return key[:1] + rest, version


# The first two describe what is installed, where a project's own lock may be ahead of that.
_READERS = {
    "node_modules/.package-lock.json": _npm_rows,
    "node_modules/.pnpm/lock.yaml": _pnpm_rows,
    "bun.lock": _bun_rows,
}
