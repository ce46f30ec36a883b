"""Prepares the database for a start: creates the first one, or undoes an unfinished write.

A child process creates it while the daemon imports its engine, since Alembic takes time to load
and 12 MiB that a process never gives back.
"""

import contextlib
import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tooldexd.daemon import interpreter
from tooldexd.daemon.state_folder import lock_state_folder
from tooldexd.folders import Folders, locate_folders


@contextlib.contextmanager
def creating_database(folders: Folders) -> Iterator[None]:
    """Create a missing database in a child process while the block runs.

    If the child fails, opening the store does the work, or says why it cannot be done.
    """
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            if not folders.database.exists():
                # -P, since the working folder may be a project that nobody has trusted.
                argv, devnull = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
                child = subprocess.Popen(argv, stdin=devnull, stdout=devnull, stderr=devnull)
                stack.enter_context(child)
        yield


def roll_back_journal(database: Path) -> None:
    """Undo a write that was killed before the database had a write-ahead log.

    A new database has none, nor has a restored backup. Until SQLite has rolled the journal back,
    which takes a connection that may write, it refuses every read-only one.
    """
    with contextlib.suppress(OSError, sqlite3.Error):
        if database.exists() and Path(f"{os.path.realpath(database)}-journal").exists():
            with contextlib.closing(sqlite3.connect(database)) as connection:
                connection.execute("SELECT count(*) FROM sqlite_master")


def _create() -> None:
    from tooldexd.store.migrate import upgrade

    folders = locate_folders(os.environ)
    with lock_state_folder(folders):
        folders.database.touch(mode=0o600, exist_ok=False)
        upgrade(folders.database)


if __name__ == "__main__":
    interpreter.tune()
    _create()
