"""Records the events and notices of one transaction."""

from datetime import datetime

from sqlmodel import Session

from tooldexd.model.change import Severity
from tooldexd.model.state import Trigger
from tooldexd.model.status import EventKind
from tooldexd.model.text import one_line
from tooldexd.store.queries import events, outbox, scans
from tooldexd.store.tables import EventRow, NoticeRow, ServerRow

MAX_SUMMARY_CHARACTERS = 400


class Journal:
    """Writes events and notices, and creates its scan's row once there is something to record."""

    def __init__(
        self, db: Session, now: datetime, trigger: Trigger, scan_id: int | None = None
    ) -> None:
        self.db = db
        self.now = now
        self.scan_id = scan_id
        self._trigger = trigger

    def begin_scan(self) -> int:
        if self.scan_id is None:
            self.scan_id = scans.begin(self.db, self._trigger, self.now)
        return self.scan_id

    def event(
        self,
        kind: EventKind,
        server: ServerRow | None,
        summary: str,
        *,
        severity: Severity | None = None,
        version: int | None = None,
        path: str | None = None,
        details: tuple[str, ...] | None = None,
        unreviewed: bool = False,
    ) -> None:
        row = EventRow(
            at=self.now,
            kind=kind,
            server_key=server.key if server else None,
            scan_id=self.begin_scan(),
            severity=severity,
            summary=one_line(summary, MAX_SUMMARY_CHARACTERS),
            version=version,
            path=path,
            details=details,
            unreviewed=unreviewed,
        )
        events.add(self.db, row)

    def notice(
        self,
        kind: EventKind,
        server: ServerRow | None,
        summary: str,
        *,
        severity: Severity | None = None,
        version: int | None = None,
    ) -> bool:
        """Add a notice to the alert that goes out when the scan ends. Returns False if muted."""
        if server and severity is not Severity.SECURITY and server.is_muted(self.now):
            return False
        row = NoticeRow(
            scan_id=self.begin_scan(),
            server_key=server.key if server else None,
            kind=kind,
            severity=severity,
            summary=one_line(summary, MAX_SUMMARY_CHARACTERS),
            version=version,
        )
        outbox.add_notice(self.db, row)
        return True
