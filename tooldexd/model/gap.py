"""Defines a gap: something that an answer does not cover, or covers with old evidence."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class GapKind(StrEnum):
    """Says what is missing. Gaps are listed in this order."""

    BROKEN_FILE = "broken_file"
    SKIPPED_FILE = "skipped_file"
    # A rescan left the entry out.
    NOT_PROBED = "not_probed"
    OVERDUE = "overdue"
    STALE = "stale"
    NOT_LISTED = "not_listed"
    # The entry was not listed in a diff's period.
    UNCHECKED = "unchecked"
    REMOVED = "removed"
    NOT_RECORDED = "not_recorded"
    # An agent or a link between agents is not in the delegation graph.
    LEFT_OUT = "left_out"
    TRUNCATED = "truncated"


@dataclass(frozen=True, slots=True)
class Gap:
    kind: GapKind
    summary: str
    next_step: str
    server_id: str | None = None
    path: str | None = None
    # For a server its last listing, and for a file when it broke.
    since: datetime | None = None
