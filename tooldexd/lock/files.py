"""Reads and writes a folder's `tooldex.lock`."""

from functools import lru_cache
from pathlib import Path

from tooldexd.atomic_write import write_atomically
from tooldexd.files.formats.parsing import Format, parse
from tooldexd.files.formats.values import FormatError
from tooldexd.files.regular_file import Stamp, Unreadable, check, read_bytes, stamp_of
from tooldexd.lock import LOCK_NAME
from tooldexd.lock.contents import Lock
from tooldexd.lock.document import MergeConflict, NewerFormat, lock_text, parse_lock
from tooldexd.model.errors import BadInput

# Thirty times a lock of twenty large servers.
MAX_LOCK_BYTES = 32 * 2**20
# The daemon compares versions with the locks of this many projects without parsing them again.
MAX_CACHED_LOCKS = 8
_WRITE_ONE = "Run `tooldexctl lock --trust-project`"
_NEXT_STEPS: dict[type[Exception], str] = {
    MergeConflict: f"Take either side, as by `git checkout --theirs {LOCK_NAME}`. {_WRITE_ONE}, "
    "and repeat any `--skip` or `--accept` that only the other side had.",
    NewerFormat: "Upgrade tooldexd.",
}
_REPAIR = f"Correct it or restore it from git. Or delete it, and r{_WRITE_ONE[1:]}."


class LockUnusable(BadInput):
    def __init__(self, cause: str, next_step: str, line: int | None = None) -> None:
        super().__init__(f"{cause} {next_step}")
        self.cause, self.next_step, self.line = cause, next_step, line


class LockMissing(LockUnusable):
    pass


def read_lock(folder: Path) -> Lock:
    """Read a folder's lock, or raise LockUnusable."""
    path = folder / LOCK_NAME
    try:
        if not (stamp := stamp_of(path)):
            raise LockMissing(
                f"There is no {LOCK_NAME} in {folder}.", f"{_WRITE_ONE}, and commit it."
            )
        check(stamp, MAX_LOCK_BYTES)
        return (_parsed if stamp.settled else _parsed.__wrapped__)(path, stamp)
    except (Unreadable, FormatError) as error:
        step, line = _NEXT_STEPS.get(type(error), _REPAIR), getattr(error, "line", None)
        raise LockUnusable(f"{path} cannot be used: {error}.", step, line) from None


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
def _parsed(path: Path, stamp: Stamp) -> Lock:
    return parse_lock(parse(read_bytes(path, stamp.size), Format.TEXT).data)
