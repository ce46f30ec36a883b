"""Copies, checks and recovers the database file. Each is safe while a daemon writes."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from tooldexd.atomic_write import replacing
from tooldexd.model.errors import StoreError
from tooldexd.store.connections import connect
from tooldexd.store.failures import as_store_error


def copy_database(database: Path, target: Path) -> None:
    """Write a consistent, private, single-file copy. The target appears whole or not at all."""
    try:
        with (
            replacing(target) as draft,
            as_store_error(database),
            closing(connect(database, read_only=True)) as source,
        ):
            source.execute("SELECT count(*) FROM sqlite_master")
            with as_store_error(target), closing(connect(draft)) as copy:
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
    except OSError as error:
        raise StoreError(f"{target} cannot be written: {error.strerror}.") from None


def integrity_errors(database: Path) -> list[str]:
    """Return what SQLite's own checks find wrong, which is nothing for an intact database."""
    with as_store_error(database), closing(connect(database, read_only=True)) as connection:
        found = [row[0] for row in connection.execute("PRAGMA integrity_check") if row[0] != "ok"]
        orphans = {row[0] for row in connection.execute("PRAGMA foreign_key_check")}
    return found + [f"{table} refers to rows that are gone" for table in sorted(orphans)]


def roll_back_journal(database: Path) -> None:
    """Undo a write that was killed before the database had a write-ahead log.

    A new database has none, nor has a restored backup. Until SQLite has rolled the journal back,
    which takes a connection that may write, it refuses every read-only one.
    """
    if Path(f"{os.path.realpath(database)}-journal").exists():
        with suppress(sqlite3.Error), closing(connect(database)) as connection:
            connection.execute("SELECT count(*) FROM sqlite_master")
