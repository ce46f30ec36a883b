"""What counting calls must be told of a client."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from tooldexd.files.locations import Location
from tooldexd.model.guard import CalledName
from tooldexd.usage.log_file import LogFile


class LoggedCall(NamedTuple):
    # A call that is copied, as when a session is resumed, keeps its id and time. It can be empty.
    id: str
    name: CalledName
    at: datetime | None
    # Where the client ran.
    folder: str


class Refusal(NamedTuple):
    """Says that a call which was just logged never reached its server."""

    id: str


@dataclass(frozen=True, slots=True)
class CallLog:
    folder: Location
    # A regular expression for the paths of the logs, relative to the folder.
    files: str
    read: Callable[[LogFile], Iterator[LoggedCall | Refusal]]
    # The folders below it that can hold logs.
    below: tuple[str, ...] = ()
    # The endings of logs in a format that is not read.
    other_formats: tuple[str, ...] = ()
