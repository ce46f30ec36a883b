"""Stores scans, and the probes that they made."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Integer, func, true, type_coerce, update
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from tooldexd.model.state import Trigger
from tooldexd.model.status import ProbeStatus
from tooldexd.store.tables import ProbeRow, ScanRow, ServerRow


@dataclass(frozen=True, slots=True)
class ProbeCounts:
    probed: int = 0
    failed: int = 0
    changed: int = 0


def begin(db: Session, trigger: Trigger, at: datetime) -> int:
    row = ScanRow(trigger=trigger, started_at=at)
    db.add(row)
    db.flush()
    return row.id


def finish(db: Session, scan_id: int, at: datetime) -> None:
    db.get_one(ScanRow, scan_id).finished_at = at


def close_unfinished(db: Session, running: Collection[int] = ()) -> None:
    """Mark as interrupted the scans that will never end, because their daemon stopped."""
    db.exec(
        update(ScanRow)
        .where(col(ScanRow.finished_at).is_(None), col(ScanRow.id).not_in(running))
        .values(finished_at=ScanRow.started_at, interrupted=True)
    )


def get(db: Session, scan_id: int) -> ScanRow | None:
    return db.get(ScanRow, scan_id)


def page(db: Session, before_id: int | None, limit: int) -> Sequence[ScanRow]:
    """Return a page of scans, newest first."""
    query = select(ScanRow).order_by(col(ScanRow.id).desc()).limit(limit)
    return db.exec(query if before_id is None else query.where(ScanRow.id < before_id)).all()


def last_finished_at(db: Session, at: datetime | None = None) -> datetime | None:
    finished = col(ScanRow.finished_at)
    if at is None:
        query = select(finished).where(finished.is_not(None)).order_by(col(ScanRow.id).desc())
        return db.exec(query.limit(1)).first()
    # Scans have no index by time, and probes do.
    return max((probe.at for probe in probes_as_of(db, at).values()), default=None)


def probe_counts(db: Session, scan_ids: Collection[int]) -> dict[int, ProbeCounts]:
    failed = func.sum(type_coerce(col(ProbeRow.status) != ProbeStatus.FOUND, Integer))
    changed = func.sum(type_coerce(ProbeRow.changed, Integer))
    query = select(ProbeRow.scan_id, func.count(), failed, changed)
    rows = db.exec(query.where(col(ProbeRow.scan_id).in_(scan_ids)).group_by(col(ProbeRow.scan_id)))
    return {scan_id: ProbeCounts(*counts) for scan_id, *counts in rows}


def add_probe(db: Session, probe: ProbeRow) -> None:
    db.add(probe)


def probes_in(db: Session, scan_id: int) -> Sequence[tuple[str, ProbeRow]]:
    query = select(ServerRow.id, ProbeRow).join(ProbeRow).where(ProbeRow.scan_id == scan_id)
    return db.exec(query.order_by(col(ProbeRow.id))).all()


def changed_in(db: Session, scan_id: int) -> set[int]:
    """Return the keys of the entries of which the scan made a version."""
    query = select(ProbeRow.server_key).where(ProbeRow.scan_id == scan_id, col(ProbeRow.changed))
    return set(db.exec(query))


def probes_of(
    db: Session, server_key: int, before_id: int | None, limit: int
) -> Sequence[ProbeRow]:
    """Return a page of an entry's probes, newest first."""
    query = select(ProbeRow).where(ProbeRow.server_key == server_key)
    if before_id is not None:
        query = query.where(ProbeRow.id < before_id)
    return db.exec(query.order_by(col(ProbeRow.id).desc()).limit(limit)).all()


def probes_as_of(
    db: Session, at: datetime, keys: Collection[int] | None = None, *, successful: bool = False
) -> dict[int, ProbeRow]:
    """Return each entry's latest probe at that moment, by the entry's key."""
    earlier = aliased(ProbeRow)
    latest = (
        select(earlier.id)
        .where(earlier.server_key == ServerRow.key, earlier.at <= at)
        .where(earlier.status == ProbeStatus.FOUND if successful else true())
        .order_by(col(earlier.at).desc(), col(earlier.id).desc())
        .limit(1)
        .correlate(ServerRow)
        .scalar_subquery()
    )
    query = select(ProbeRow).select_from(ServerRow).join(ProbeRow, col(ProbeRow.id) == latest)
    if keys is not None:
        query = query.where(col(ServerRow.key).in_(keys))
    return {probe.server_key: probe for probe in db.exec(query)}
