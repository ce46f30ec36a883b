"""Lists events, scans and probes, a page at a time."""

from collections.abc import Iterable
from typing import Any

from sqlmodel import Session

from tooldexd.model.errors import NotFound
from tooldexd.reports.comparison import claimed_version
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE, split_page
from tooldexd.reports.views.history import (
    EventPage,
    EventView,
    ProbePage,
    ProbeView,
    ScanDetail,
    ScanPage,
    ScanView,
)
from tooldexd.store.queries import events, scans, versions
from tooldexd.store.queries.events import EventFilter
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.queries.scans import ProbeCounts
from tooldexd.store.tables import EventRow, ProbeRow, ScanRow


def list_events(
    db: Session,
    only: EventFilter,
    *,
    cursor: int | None = None,
    newest_first: bool = False,
    limit: int = DEFAULT_PAGE_SIZE,
) -> EventPage:
    rows = events.page(db, only, cursor=cursor, newest_first=newest_first, limit=limit + 1)
    page, next_cursor = split_page(rows, limit, lambda row: row[0].id)
    return EventPage(events=[_event(*row) for row in page], next_cursor=next_cursor)


def list_scans(db: Session, cursor: int | None = None, limit: int = DEFAULT_PAGE_SIZE) -> ScanPage:
    page, next_cursor = split_page(scans.page(db, cursor, limit + 1), limit, lambda scan: scan.id)
    probe_counts = scans.probe_counts(db, [scan.id for scan in page])
    views = [ScanView(**_scan(scan, probe_counts.get(scan.id, ProbeCounts()))) for scan in page]
    return ScanPage(scans=views, next_cursor=next_cursor)


def show_scan(db: Session, scan_id: int) -> ScanDetail:
    scan = scans.get(db, scan_id)
    if scan is None:
        raise NotFound(f"There is no scan {scan_id}. `tooldexctl scans` lists them.")
    raised = events.page(
        db, EventFilter(scan_id=scan_id), cursor=None, newest_first=False, limit=None
    )
    return ScanDetail(
        **_scan(scan, scans.probe_counts(db, [scan_id]).get(scan_id, ProbeCounts())),
        probes=_probes(db, scans.probes_in(db, scan_id)),
        events=[_event(*row) for row in raised],
    )


def list_probes(
    db: Session, text: str, cursor: int | None = None, limit: int = DEFAULT_PAGE_SIZE
) -> ProbePage:
    server = find_server(db, text)
    rows = scans.probes_of(db, server.key, cursor, limit + 1)
    page, next_cursor = split_page(rows, limit, lambda probe: probe.id)
    return ProbePage(probes=_probes(db, [(server.id, p) for p in page]), next_cursor=next_cursor)


def _event(event: EventRow, server_id: str | None) -> EventView:
    return EventView(
        id=event.id,
        at=event.at,
        kind=event.kind,
        server_id=server_id,
        severity=event.severity,
        summary=event.summary,
        details=list(event.details or ()),
        version=event.version,
        path=event.path,
        scan_id=event.scan_id,
    )


def _scan(scan: ScanRow, tally: ProbeCounts) -> dict[str, Any]:
    ended = "interrupted" if scan.interrupted else "finished"
    return {
        "id": scan.id,
        "trigger": scan.trigger,
        "status": ended if scan.finished_at else "running",
        "started_at": scan.started_at,
        "finished_at": scan.finished_at,
        "probed": tally.probed,
        "failed": tally.failed,
        "changed": tally.changed,
    }


def _probes(db: Session, rows: Iterable[tuple[str, ProbeRow]]) -> list[ProbeView]:
    rows = list(rows)
    handshakes = versions.handshakes(db, {p.handshake_id for _, p in rows if p.handshake_id})
    return [
        ProbeView(
            server_id=server_id,
            scan_id=probe.scan_id,
            at=probe.at,
            status=probe.status,
            duration_ms=probe.duration_ms,
            changed=probe.changed,
            error=probe.error,
            protocol_version=handshake.protocol_version if handshake else None,
            server_version=claimed_version(handshake.server_info) if handshake else None,
        )
        for server_id, probe in rows
        for handshake in [handshakes.get(probe.handshake_id or 0)]
    ]
