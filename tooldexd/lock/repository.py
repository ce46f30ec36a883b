"""Lists a repository's own files: those that a clone of it would have too."""

import os
import subprocess
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tooldexd.lock import LOCK_NAME
from tooldexd.model.errors import BadInput, TooldexError
from tooldexd.model.text import one_line, path_text

GIT_TIMEOUT = 120.0
# A folder that was downloaded can bring a git config, which must not be able to name a program.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit")
_NEVER_OWN = frozenset({".git", "node_modules"})
# A folder that holds one of these is another repository, or an environment of Python.
_MARKS_OF_OTHERS = frozenset({".git", "pyvenv.cfg"})


class GitFailed(TooldexError):
    def __init__(self, root: Path, cause: str) -> None:
        super().__init__(f"Git is needed to tell which files of {root} count, and failed: {cause}")


@dataclass(frozen=True)
class Repository:
    # The lock's folder, and the top folder of the git repository that it is in.
    root: Path
    top: Path
    # Each relative to the root.
    files: frozenset[str]
    untracked: frozenset[str] = frozenset()

    @cached_property
    def folders(self) -> frozenset[str]:
        holding = map(Path, {file.rpartition("/")[0] for file in self.files})
        return frozenset(str(each) for folder in holding for each in (folder, *folder.parents))

    @property
    def prefix(self) -> str:
        """Return the way from the top to the root, such as "services/web/"."""
        return "".join(f"{path_text(part)}/" for part in self.root.relative_to(self.top).parts)

    def covering_lock(self) -> Path | None:
        """Return the folder above whose lock covers this one, unless this has a lock of its own."""
        folders = (
            each for each in (self.root, *self.root.parents) if each.is_relative_to(self.top)
        )
        found = next((each for each in folders if os.path.lexists(each / LOCK_NAME)), None)
        return None if found == self.root else found

    def has_link_to(self, path: Path) -> bool:
        """Say whether a path leads through a link in the checkout, which can point anywhere."""
        links = (each for each in (path, *path.parents) if each.is_symlink())
        return any(each.parent.resolve().is_relative_to(self.top) for each in links)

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
    if top := _top_folder(root):
        tracked, untracked = _listed(root, "--cached"), _listed(root, "--others")
        # Git lists nothing in a folder that it ignores, which is then no part of that repository.
        if tracked or untracked or top == root:
            return Repository(root, top, tracked | untracked, untracked)
    return Repository(root, root, frozenset(_walk(root)))


def is_uncommitted(path: Path) -> bool:
    """Say whether a file is in a git repository, and differs from its last commit."""
    flags = ("status", "--porcelain", "--ignored", "--", path.name)
    return bool(_top_folder(path.parent) and _git(path.parent, *flags))


def _top_folder(folder: Path) -> Path | None:
    """Find the nearest folder with a repository or a link to one. An empty `.git` is neither."""
    marks = ((at, at / mark) for at in (folder, *folder.parents) for mark in (".git", ".git/HEAD"))
    return next((at for at, mark in marks if os.path.isfile(mark)), None)  # noqa: PTH113


def _listed(root: Path, which: str) -> frozenset[str]:
    return frozenset(_git(root, "ls-files", "-z", which, "--exclude-standard").split("\0")) - {""}


def _git(root: Path, *args: str) -> str:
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
    except subprocess.CalledProcessError as error:
        raise GitFailed(root, one_line(error.stderr.decode(errors="replace"), 500)) from None
    except subprocess.TimeoutExpired:
        raise GitFailed(root, f"it did not finish in {GIT_TIMEOUT:g} s.") from None
    except OSError:
        raise GitFailed(root, "it could not be started. Install it.") from None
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
