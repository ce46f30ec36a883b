"""Reads and writes a folder's `tooldex.lock`."""

from functools import lru_cache
from pathlib import Path

from tooldexd.atomic_write import write_atomically
from tooldexd.files import regular_file
from tooldexd.files.formats.parsing import Format, parse
from tooldexd.files.formats.values import FormatError
from tooldexd.files.regular_file import Unreadable
from tooldexd.lock import LOCK_NAME
from tooldexd.lock.contents import Lock
from tooldexd.lock.document import MergeConflict, NewerFormat, lock_text, parse_lock
from tooldexd.model.errors import BadInput

# Thirty times a lock of twenty large servers.
MAX_LOCK_BYTES = 32 * 2**20
# The daemon compares versions with the locks of this many projects without parsing them again.
MAX_CACHED_LOCKS = 8
_COMMAND = "`tooldexctl lock --trust-project`"
_NEXT_STEPS: dict[type[Exception], str] = {
    MergeConflict: f"Take either side, as by `git checkout --theirs {LOCK_NAME}`. Run {_COMMAND}, "
    "and repeat any `--skip` or `--accept` that only the other side had.",
    NewerFormat: "Upgrade tooldexd.",
}
_REPAIR = f"Correct it or restore it from git. Or delete it, and run {_COMMAND}."


class LockUnusable(BadInput):
    def __init__(self, cause: str, next_step: str, line: int | None = None) -> None:
        super().__init__(f"{cause} {next_step}")
        self.cause, self.next_step, self.line = cause, next_step, line


class LockMissing(LockUnusable):
    pass


def read_lock(folder: Path, max_bytes: int = MAX_LOCK_BYTES) -> Lock:
    """Read a folder's lock, or raise LockUnusable."""
    path = folder / LOCK_NAME
    try:
        if not (stamp := regular_file.stamp_of(path)):
            step = f"Name the folder that has one. To start one, run {_COMMAND} and commit it."
            raise LockMissing(f"There is no {LOCK_NAME} in {folder}.", step)
        regular_file.check(stamp, max_bytes)
        found = _parsed(regular_file.read_bytes(path, stamp.size))
    except Unreadable as error:
        raise LockUnusable(f"{path} cannot be used: {error}.", _REPAIR) from None
    if isinstance(found, FormatError):
        step = _NEXT_STEPS.get(type(found), _REPAIR)
        raise LockUnusable(f"{path} cannot be used: {found}.", step, found.line)
    return found


def write_lock(folder: Path, lock: Lock) -> None:
    path, text = folder / LOCK_NAME, lock_text(lock)
    if len(text.encode()) > MAX_LOCK_BYTES:
        limit = f"{MAX_LOCK_BYTES >> 20} MiB"
        raise BadInput(f"{path} would be larger than {limit}. Skip the largest server.")
    try:
        # A link is replaced and not followed, since it may have arrived with a clone.
        write_atomically(path, text, 0o644)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None


@lru_cache(maxsize=MAX_CACHED_LOCKS)
def _parsed(content: bytes) -> Lock | FormatError:
    try:
        return parse_lock(parse(content, Format.TEXT).data)
    except FormatError as error:
        # Without its frames, which hold all that was parsed.
        error.__context__ = None
        return error.with_traceback(None)
