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
        # Some of the times in it, the first and the last among them. None if it is not such a log.
        self.times: list[datetime] = []
        # A part of it that may hold calls could not be read.
        self.is_damaged = False
        # Lines that a client left unfinished, as when it crashed.
        self.broken_lines = 0

    def records(self, sign: bytes, *marks: bytes) -> Iterator[dict[str, Any]]:
        """Yield the first JSON line with `sign`, which every such log has, and those with a mark.

        No other line is parsed.
        """
        first = last = b""
        is_known = False
        with self.path.open("rb", buffering=BUFFER_BYTES) as file:
            read_line = partial(file.readline, MAX_LINE_BYTES)
            for line in iter(read_line, b""):
                if b'"timestamp"' in line:
                    first, last = first or line, line
                is_wanted = not is_known and sign in line
                for mark in marks:
                    is_wanted = is_wanted or mark in line
                self.is_damaged |= 0 in line
                if is_wanted and (record := self._parse(line)):
                    is_known = is_known or sign in line
                    yield record
                # The rest of a longer line is passed over.
                while len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                    line = read_line()
        found = (each[1].decode() for text in (first, last) if (each := _TIMESTAMP.search(text)))
        self.times = list(filter(None, map(time_of, found))) if is_known else []

    def rows(self, query: str) -> Iterator[Any]:
        with closing(open_read_only(self.path)) as connection:
            yield from connection.execute(query)

    def _parse(self, line: bytes) -> dict[str, Any] | None:
        try:
            record = from_json(line)
        except ValueError:
            # A last line without an end is still being written.
            self.broken_lines += line.endswith(b"\n")
            self.is_damaged |= len(line) == MAX_LINE_BYTES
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
