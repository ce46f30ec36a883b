"""Reads an install of any ecosystem, and says which paths change when it does."""

from pathlib import Path

from tooldexd.model.package import Ecosystem, Install
from tooldexd.packages import node, python
from tooldexd.packages.reading import Reading


def read_install(install: Install) -> Reading | None:
    """Return what is installed, or None if the package is not there."""
    try:
        return node.read(install) if install.ecosystem is Ecosystem.NPM else python.read(install)
    except (OSError, RuntimeError):
        # It is being deleted, or its links form a loop.
        return None


def watched_paths(install: Install) -> tuple[list[Path], list[Path]]:
    """Return the files that an upgrade replaces, and the folders to which it adds something."""
    files = [Path(install.program)] if install.program else []
    folders = []
    if install.ecosystem is Ecosystem.NPM:
        files += node.watched_files(install)
    else:
        files.append(Path(install.folder, "pyvenv.cfg"))
        # While an environment is made anew, `bin` is the one folder whose name is known.
        folders += [Path(install.folder, "bin"), *python.site_folders(Path(install.folder))]
    for store in sibling_stores(install) or map(Path, filter(None, [install.siblings])):
        folders += [store, *sorted(store.glob("*/"))]
    return files, folders


def sibling_stores(install: Install) -> list[Path]:
    """Return the folders in which the runner makes new installs. uv numbers its by their format."""
    if not install.siblings:
        return []
    known = Path(install.siblings)
    return sorted(known.parent.glob(f"{known.name.rstrip('0123456789')}*/"))
