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
    # A new server, a new launch, wider access or suspect code in that period waits for review.
    UNREVIEWED = "unreviewed"
    # OSV has not answered, or not lately.
    NOT_AUDITED = "not_audited"
    PACKAGE_UNKNOWN = "package_unknown"
    REMOVED = "removed"
    NOT_RECORDED = "not_recorded"
    # A part of a manifest, or a tool that a filter misses, is not in the answer.
    LEFT_OUT = "left_out"
    TRUNCATED = "truncated"


@dataclass(frozen=True, slots=True)
class Gap:
    kind: GapKind
    summary: str
    next_step: str
    server_id: str | None = None
    path: str | None = None
    # For a server its last listing, for a file when it broke, and else when history begins.
    since: datetime | None = None
    # The server's, for showing it.
    short_name: str | None = None
