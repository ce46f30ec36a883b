"""Streams one log of a client, and notes its span and whether all of it could be read."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from tooldexd.files.databases import open_read_only

MAX_LINE_BYTES = 8 * 2**20
BUFFER_BYTES = 2**20
_TIMESTAMP = re.compile(rb'"timestamp": ?"([\d:.TZ+-]{10,40})"')


class LogFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Some of the times in it, the first and the last among them.
        self.times: list[datetime] = []
        # A record that may be a call could not be read, or the file has no record at all.
        self.is_damaged = False

    def records(self, mark: bytes, *others: bytes) -> Iterator[dict[str, Any]]:
        """Yield the JSON lines that hold one of these texts. No other line is parsed."""
        first = last = b""
        with self.path.open("rb", buffering=BUFFER_BYTES) as file:
            is_json = file.read(1) in b"{["
            file.seek(0)
            read_line = partial(file.readline, MAX_LINE_BYTES)
            for line in iter(read_line, b""):
                if b'"timestamp"' in line:
                    first, last = first or line, line
                is_wanted = mark in line
                for other in others:
                    is_wanted = is_wanted or other in line
                if is_wanted and (record := self._parse(line)):
                    yield record
                # The rest of a longer line is passed over.
                while len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                    line = read_line()
        found = (each[1].decode() for text in (first, last) if (each := _TIMESTAMP.search(text)))
        self.times = list(filter(None, map(time_of, found)))
        self.is_damaged |= not (self.times or is_json)

    def rows(self, query: str) -> Iterator[Any]:
        with closing(open_read_only(self.path)) as connection:
            yield from connection.execute(query)

    def _parse(self, line: bytes) -> dict[str, Any] | None:
        try:
            record = from_json(line)
        except ValueError:
            # A last line without an end is still being written.
            self.is_damaged |= line.endswith(b"\n") or len(line) == MAX_LINE_BYTES
            return None
        return record if isinstance(record, dict) else None


def time_of(value: object) -> datetime | None:
    """Read an ISO time, or milliseconds since 1970."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, int):
            return datetime.fromtimestamp(value / 1000, UTC)
        if isinstance(value, str):
            return datetime.fromisoformat(value).astimezone(UTC)
    return None
