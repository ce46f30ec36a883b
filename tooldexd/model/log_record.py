"""Defines the log records that are sent to a team's collector. They are stored as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

Attribute: TypeAlias = str | int | tuple[str, ...]
LogLevel: TypeAlias = Literal["INFO", "WARN", "ERROR"]


@dataclass(frozen=True, slots=True)
class LogRecord:
    """Holds one record. It has no secret, and no text that a server sent."""

    # The same however often it is sent.
    id: str
    at: datetime
    kind: str
    level: LogLevel
    body: str
    attributes: Mapping[str, Attribute]


@dataclass(frozen=True, slots=True)
class LogBatch:
    records: tuple[LogRecord, ...]
