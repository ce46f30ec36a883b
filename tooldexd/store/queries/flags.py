"""Stores conditions that hold since some moment, such as a broken file or a pause."""

from datetime import datetime
from enum import StrEnum

from sqlmodel import Session, col, select

from tooldexd.model.status import EventKind
from tooldexd.store.tables import BrokenFileRow, EventRow, FlagRow


class Flag(StrEnum):
    PAUSED = "paused"
    # When OSV last failed to answer, unless it has answered since.
    AUDIT_FAILED = "audit_failed"
    # When any HTTP server last answered, and when one on another machine did.
    HTTP_ANSWERED = "http_answered"
    NETWORK_ANSWERED = "network_answered"
    # When an alert was last raised that an outage of either could explain. The values are stored.
    HTTP_OUTAGE_ALERTED = "http_outage_told"
    NETWORK_OUTAGE_ALERTED = "network_outage_told"


def since(db: Session, flag: Flag) -> datetime | None:
    row = db.get(FlagRow, str(flag))
    return row.since if row else None


def set_flag(db: Session, flag: Flag, at: datetime | None) -> None:
    if at is not None:
        db.merge(FlagRow(name=str(flag), since=at))
    elif row := db.get(FlagRow, str(flag)):
        db.delete(row)


def broken_files(db: Session) -> dict[str, BrokenFileRow]:
    rows = db.exec(select(BrokenFileRow).order_by(col(BrokenFileRow.path)))
    return {row.path: row for row in rows}


def broken_files_at(db: Session, at: datetime) -> dict[str, BrokenFileRow]:
    """Return the files that were broken at that moment, each with the error that it began with."""
    kinds = (EventKind.FILE_BROKEN, EventKind.FILE_RECOVERED)
    query = select(EventRow).where(col(EventRow.kind).in_(kinds), EventRow.at <= at)
    latest = {event.path or "": event for event in db.exec(query.order_by(col(EventRow.id)))}
    return {
        path: BrokenFileRow(
            path=path, since=event.at, error=event.summary.removeprefix(f"{path}: ")
        )
        for path, event in sorted(latest.items())
        if event.kind is EventKind.FILE_BROKEN
    }


def mark_broken(db: Session, path: str, at: datetime, error: str) -> None:
    row = db.get(BrokenFileRow, path) or BrokenFileRow(path=path, since=at, error=error)
    row.error = error
    db.add(row)


def mark_fixed(db: Session, path: str) -> None:
    db.delete(db.get_one(BrokenFileRow, path))
