"""Opens SQLite connections with the settings that each use needs."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, NullPool, QueuePool, create_engine, event

# Only a backup or another program ever holds the lock; waiting longer would just hide that.
BUSY_TIMEOUT = 5.0
# Without a limit, the log stays as large as the largest transaction made it.
_LOG_LIMIT_BYTES = 4 * 1024 * 1024
# FAST would leave deleted text in free pages, where the search index puts many copies of it.
_ERASE_FREED_PAGES = "secure_delete = ON"


def connect(path: Path, *, read_only: bool = False) -> sqlite3.Connection:
    # With `isolation_level=None` the driver begins no transaction of its own, so ours cover DDL.
    return sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rw'}",
        uri=True,
        timeout=BUSY_TIMEOUT,
        isolation_level=None,
        check_same_thread=False,
    )


def reading_engine(path: Path) -> Engine:
    return _engine(path, "BEGIN", ["query_only = ON"], poolclass=QueuePool, max_overflow=-1)


def writing_engine(path: Path) -> Engine:
    pragmas = [
        "journal_mode = WAL",
        "foreign_keys = ON",
        # A version that was reported must survive a power cut.
        "synchronous = FULL",
        _ERASE_FREED_PAGES,
        f"journal_size_limit = {_LOG_LIMIT_BYTES}",
    ]
    return _engine(path, "BEGIN IMMEDIATE", pragmas, poolclass=QueuePool, pool_size=1)


def migrating_engine(path: Path) -> Engine:
    """Build an engine with foreign keys off, or altering a table would delete its children."""
    pragmas = ["journal_mode = WAL", _ERASE_FREED_PAGES]
    return _engine(path, "BEGIN IMMEDIATE", pragmas, poolclass=NullPool)


def _engine(path: Path, begin: str, pragmas: list[str], **pool: Any) -> Engine:
    def prepared() -> sqlite3.Connection:
        connection = connect(path)
        try:
            for pragma in pragmas:
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    engine = create_engine("sqlite://", creator=prepared, hide_parameters=True, **pool)

    @event.listens_for(engine, "begin")
    def begin_transaction(connection: Connection) -> None:
        connection.exec_driver_sql(begin)

    return engine
