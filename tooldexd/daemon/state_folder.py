"""Locks the state folder for one daemon, and writes its private files."""

import contextlib
import fcntl
import json
import os
import secrets
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tooldexd.atomic_write import write_atomically
from tooldexd.daemon_lock import is_replaced, outer_lock_file
from tooldexd.folders import Folders, setting_place
from tooldexd.model.errors import Conflict, StoreError

# A command that only checks for a daemon holds the lock for an instant.
LOCK_TIMEOUT = 0.2


class StateFolderLocked(Conflict):
    pass


@contextlib.contextmanager
def lock_state_folder(folders: Folders) -> Iterator[os.stat_result]:
    """Hold the state folder's locks for the length of the block, and yield the lock file's stat.

    The kernel frees the locks however the process ends.
    """
    with contextlib.ExitStack() as stack:
        # The folder above may be read-only, and then the lock inside has to do.
        with contextlib.suppress(OSError):
            stack.enter_context(_outer_lock(folders))
        with _as_store_error(folders.state):
            folders.state.mkdir(mode=0o700, parents=True, exist_ok=True)
            folders.state.chmod(0o700)
            lock = os.open(folders.lock_file, os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, lock)
            _lock(lock, folders)
            folders.daemon_file.unlink(missing_ok=True)
            folders.hook_port_file.unlink(missing_ok=True)
        yield os.fstat(lock)


@contextlib.contextmanager
def _outer_lock(folders: Folders) -> Iterator[None]:
    """Keep the next daemon waiting until this one's probes have ended, even without the folder."""
    file = outer_lock_file(folders)
    file.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        lock = os.open(file, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        stack.callback(os.close, lock)
        if os.fstat(lock).st_uid == os.getuid():
            _lock(lock, folders)
            if is_replaced(file, os.fstat(lock)):
                # Its last holder removed it during the wait.
                stack.enter_context(_outer_lock(folders))
            stack.callback(_remove_if, file, lambda: not is_replaced(file, os.fstat(lock)))
        yield


def publish_address(folders: Folders, url: str) -> contextlib.AbstractContextManager[None]:
    return publish(folders.daemon_file, json.dumps({"pid": os.getpid(), "url": url}))


@contextlib.contextmanager
def publish(file: Path, text: str) -> Iterator[None]:
    """Keep a file for the length of the block. One that another daemon wrote stays."""
    _write_private(file, text)
    try:
        yield
    finally:
        _remove_if(file, lambda: file.read_bytes() == text.encode())


def _remove_if(file: Path, is_own: Callable[[], bool]) -> None:
    with contextlib.suppress(OSError):
        if is_own():
            file.unlink()


def read_or_create_secret(file: Path) -> str:
    """Return the secret in a file, after creating it if it is missing."""
    with _as_store_error(file):
        if file.exists() and (secret := file.read_text(errors="replace").strip()):
            file.chmod(0o600)
            return secret
    secret = secrets.token_urlsafe(32)
    _write_private(file, secret)
    return secret


def _lock(descriptor: int, folders: Folders) -> None:
    deadline = time.monotonic() + LOCK_TIMEOUT
    while True:
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if time.monotonic() > deadline:
            raise StateFolderLocked(f"Another tooldexd is using {folders.state}.")
        time.sleep(LOCK_TIMEOUT / 10)


def _write_private(file: Path, text: str) -> None:
    with _as_store_error(file):
        write_atomically(file, text)


@contextlib.contextmanager
def _as_store_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"{path} cannot be written: {error.strerror}. Check its owner, its permissions and "
            f"its disk, or set {setting_place('state_dir', os.environ)} to another folder."
        ) from None
