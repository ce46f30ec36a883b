"""Lists a repository's own files: those that a clone of it would have too."""

import os
import subprocess
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from tooldexd.model.errors import BadInput

GIT_TIMEOUT = 120.0
# A folder that was downloaded can bring a git config, which must not be able to name a program.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit")
_NEVER_OWN = frozenset({".git", "node_modules"})
# A folder that holds one of these is another repository, or an environment of Python.
_MARKS_OF_OTHERS = frozenset({".git", "pyvenv.cfg"})


@dataclass(frozen=True, slots=True)
class Repository:
    root: Path
    # Each relative to the root, as are the folders above them.
    files: frozenset[str]
    folders: frozenset[str]
    # The way from git's own top folder to the root, such as "services/web/".
    prefix: str = ""

    def includes(self, path: Path) -> bool:
        """Say whether a path is its own. One of its files can be a link to a folder."""
        if not path.is_relative_to(self.root):
            return False
        own = path.relative_to(self.root)
        return str(own) in self.folders or not self.files.isdisjoint(map(str, (own, *own.parents)))

    def folders_with(self, names: Collection[str]) -> list[Path]:
        """Return the folders that hold a file or folder with one of these names."""
        split = (each.rpartition("/") for each in self.files | self.folders)
        return sorted({self.root / folder for folder, _, name in split if name in names})


def open_repository(folder: Path, home: Path) -> Repository:
    """List what git tracks or would add there. Outside git, list all but others' code."""
    root = Path(os.path.realpath(folder))
    if not root.is_dir():
        raise BadInput(f"{folder} is not a folder. Name the folder of a repository.")
    if root in (root.parent, home.resolve()):
        raise BadInput(f"{folder} is no project. Name the folder of a repository.")
    listed = _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    # Git lists nothing in a folder that it ignores, which is then no part of that repository.
    files = frozenset(filter(None, listed.split("\0")) if listed else _walk(root))
    holding = map(Path, {file.rpartition("/")[0] for file in files})
    above = (str(each) for folder in holding for each in (folder, *folder.parents))
    prefix = _git(root, "rev-parse", "--show-prefix").removesuffix("\n") if listed else ""
    return Repository(root, files, frozenset(above), prefix)


def _git(root: Path, *args: str) -> str:
    """Return what git prints, or nothing if it is missing or the folder is no repository."""
    # In a hook, these name the repository of the commit, relative to another folder.
    environ = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        done = subprocess.run(
            [*_GIT, "-C", root, *args],
            env=environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=GIT_TIMEOUT,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout)


def _walk(root: Path) -> Iterator[str]:
    for top, folders, files in os.walk(root):
        here = Path(top)
        if here != root and _MARKS_OF_OTHERS.intersection([*folders, *files]):
            folders.clear()
            continue
        folders[:] = set(folders) - _NEVER_OWN
        links = (name for name in folders if (here / name).is_symlink())
        yield from (str(here.relative_to(root) / name) for name in (*files, *links))
