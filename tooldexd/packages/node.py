"""Reads a Node package and its dependencies, finding each as Node itself does."""

import functools
import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tooldexd.files.documents import Documents
from tooldexd.files.formats.values import table_at, text_at
from tooldexd.model.package import Ecosystem, Install, Package
from tooldexd.packages.node_locks import Locked, lock_files, read_lock
from tooldexd.packages.reading import (
    NAME,
    VERSION,
    ComponentList,
    Reading,
    cached_by_stamp,
    with_commit,
)

NODE_MODULES = "node_modules"
# A project that is never published needs no version.
NO_VERSION = "unversioned"
_DEPENDENCY_KEYS = ("dependencies", "optionalDependencies", "peerDependencies")
_BUNDLE_KEYS = ("bundleDependencies", "bundledDependencies")
_MANIFEST_KEYS = ("name", "version", "bin", *_DEPENDENCY_KEYS, *_BUNDLE_KEYS)


class _Reached(NamedTuple):
    folder: Path
    parent: int | None
    # It may have come inside another package's archive, and then no lock need have it.
    is_bundled: bool = False


def owner_of(script: Path) -> tuple[str, Path] | None:
    """Return the name of the package that a script belongs to, and a folder that outlasts upgrades.

    pnpm links each version's own folder into `node_modules`, so that link is preferred.
    """
    real = script.resolve()
    for folder in (real, *real.parents):
        if name := _name(_manifest(folder)):
            linked = root_of(script) / NODE_MODULES / name
            return name, linked if linked.resolve() == folder else folder
    return None


def root_of(path: Path) -> Path:
    """Return the folder whose `node_modules` holds a package, or serves a project's own package."""
    if NODE_MODULES in path.parts:
        return Path(*path.parts[: path.parts.index(NODE_MODULES)])
    return next((each for each in (path, *path.parents) if (each / NODE_MODULES).is_dir()), path)


def program_name(folder: Path) -> str | None:
    """Return the program that a runner starts when it is given only the package."""
    manifest = _manifest(folder)
    programs, own = manifest.get("bin"), _name(manifest).rpartition("/")[2]
    if not isinstance(programs, dict):
        return own if programs else None
    if own in programs:
        return own
    return next(iter(programs)) if len(set(map(str, programs.values()))) == 1 else None


def watched_files(install: Install) -> list[Path]:
    folder = Path(install.folder)
    return [folder / "package.json", *lock_files(root_of(folder))]


def read(install: Install) -> Reading | None:
    folder = Path(install.folder)
    if not _name(_manifest(folder)):
        return None
    root, found = root_of(folder), ComponentList()
    lock, real_root = read_lock(root), root.resolve()
    # A global install has no lock, or an old one that names other packages.
    is_global = root.name == "lib" and not (root / "package.json").exists()
    needs_lock = install.cached or (lock is not None and not is_global)
    waiting, seen = deque([_Reached(folder.resolve(), None)]), set()
    locate = functools.cache(_real_folder)
    if install.cached:
        others = _names(_manifest(root), "dependencies")
        waiting += (_Reached((root / NODE_MODULES / name).resolve(), None) for name in others)
    while waiting and not found.is_full:
        if (reached := waiting.popleft()).folder in seen:
            continue
        seen.add(reached.folder)
        manifest = _manifest(reached.folder)
        if not (name := _name(manifest)):
            found.is_complete = False
            continue
        version, is_installed = _version(manifest), NODE_MODULES in reached.folder.parts
        locked = (lock.get((name, version)) or lock.get((name, ""))) if lock else None
        # Node also finds what someone has left in a folder further up.
        is_own = is_installed and reached.folder.is_relative_to(real_root)
        if needs_lock and is_own and not (locked or reached.is_bundled):
            found.is_complete = False
        locked = (locked or Locked()) if is_installed else Locked(published=False)
        package = Package(
            Ecosystem.NPM, name, with_commit(version, locked.commit), locked.integrity
        )
        position = found.add(package, reached.parent, published=locked.published)
        bundles = reached.is_bundled or any(manifest.get(key) for key in _BUNDLE_KEYS)
        for dependency, is_required in _dependencies(reached.folder, manifest, locate):
            if dependency:
                waiting.append(_Reached(dependency, position, bundles))
            elif is_required:
                found.is_complete = False
    return found.reading()


def _dependencies(
    folder: Path, manifest: dict[str, Any], locate: Callable[[str], Path | None]
) -> Iterator[tuple[Path | None, bool]]:
    """Yield the real folder of each dependency, if it is there, and whether it has to be."""
    needed, optional, peers = (_names(manifest, key) for key in _DEPENDENCY_KEYS)
    places = [f"{each}/{NODE_MODULES}" for each in (folder, *folder.parents)]
    for name in sorted({*needed, *optional, *peers}):
        # On strings, since this runs for every edge among hundreds of packages.
        found = next(filter(None, (locate(f"{place}/{name}") for place in places)), None)
        yield found, name in needed and name not in optional


def _real_folder(path: str) -> Path | None:
    # `Path.is_dir` raises where a folder further up cannot be read.
    return Path(path).resolve() if os.path.isdir(path) else None  # noqa: PTH112


def _manifest(folder: Path) -> dict[str, Any]:
    return _read_manifest(folder / "package.json")


@cached_by_stamp(files=2048)
def _read_manifest(file: Path) -> dict[str, Any]:
    whole = table_at(Documents().read(file).data)
    return {key: whole[key] for key in _MANIFEST_KEYS if key in whole}


def _names(manifest: dict[str, Any], key: str) -> list[str]:
    return sorted(filter(NAME.fullmatch, table_at(manifest, key)))


def _name(manifest: dict[str, Any]) -> str:
    return name if NAME.fullmatch(name := text_at(manifest, "name")) else ""


def _version(manifest: dict[str, Any]) -> str:
    return version if VERSION.fullmatch(version := text_at(manifest, "version")) else NO_VERSION
