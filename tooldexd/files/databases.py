"""Asks a client's SQLite database for named rows, and leaves it as it was."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from tooldexd.files.documents import Document
from tooldexd.files.formats.parsing import Format, parse
from tooldexd.files.formats.values import FormatError
from tooldexd.files.regular_file import Stamp, Unreadable, check, read_bytes, stamp_of
from tooldexd.model.status import FileStatus

# A client's write takes milliseconds. After this, the last answer has to do.
LOCK_TIMEOUT = 0.25
QUERY_TIMEOUT = 2.0
MAX_ROWS = 10_000
ANY_SIZE = 2**63


def journal_of(path: Path) -> Path:
    """Name the file that holds recent writes, which leave the database's own times unchanged."""
    return path.with_name(f"{path.name}-wal")


def stored_json(value: object) -> Any:
    """Parse a column of JSON. None if it holds something else."""
    try:
        return parse(value, Format.JSON).data if isinstance(value, str | bytes) else None
    except FormatError:
        return None


class Databases:
    """Runs a query again only when the database changed."""

    def __init__(self) -> None:
        self._results: dict[tuple[Path, str], tuple[list[Stamp] | None, Document]] = {}

    def read(self, path: Path, query: str) -> Document:
        """Run a query. The data is a list of rows; while they stay the same, so does the object."""
        seen, before = self._results.pop((path, query), (None, None))
        try:
            if not (stamp := stamp_of(path)):
                return Document(path, FileStatus.NOT_FOUND)
            stamps = list(filter(None, [stamp, stamp_of(journal_of(path))]))
            for each in stamps:
                check(each, ANY_SIZE)
        except Unreadable as error:
            return Document(path, FileStatus.READ_ERROR, error=str(error))
        lasting = all(each.settled for each in stamps)
        if before and seen == stamps:
            document = before
        else:
            try:
                document = Document(path, FileStatus.FOUND, _rows(path, query))
            except sqlite3.Error as error:
                lasting = False
                document = Document(path, FileStatus.READ_ERROR, error="not a readable database")
                if before and getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                    document = before
        document = before if before and before == document else document
        self._results[path, query] = (stamps if lasting else None, document)
        return document


def open_read_only(path: Path) -> sqlite3.Connection:
    # Even a read-only connection creates a journal beside a database in WAL mode that has none.
    immutable = not journal_of(path).exists() and _is_in_wal_mode(path)
    address = f"{path.absolute().as_uri()}?mode=ro&immutable={immutable:d}"
    connection = sqlite3.connect(address, uri=True, timeout=LOCK_TIMEOUT)
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    return connection


def _rows(path: Path, query: str) -> list[Any]:
    deadline = time.monotonic() + QUERY_TIMEOUT
    with closing(open_read_only(path)) as connection:
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            return connection.execute(query).fetchmany(MAX_ROWS)
        except sqlite3.OperationalError as error:
            # Another release of the client, which keeps this elsewhere or not at all.
            if str(error).startswith(("no such table", "no such column")):
                return []
            raise


def _is_in_wal_mode(path: Path) -> bool:
    try:
        return read_bytes(path, 20)[18:] == b"\2\2"
    except Unreadable:
        return False
