"""Stores notices until their scan ends, and messages until their channel takes them."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from tooldexd.store.tables import ExportRow, NoticeRow, OutboxRow, ScanRow, ServerRow


def add_notice(db: Session, notice: NoticeRow) -> None:
    db.add(notice)


def has_notice(db: Session, server_key: int, version: int) -> bool:
    query = select(NoticeRow.id).where(NoticeRow.server_key == server_key)
    return db.exec(query.where(NoticeRow.version == version)).first() is not None


def take_notices(db: Session) -> Sequence[tuple[NoticeRow, str | None]]:
    """Remove and return the notices of finished scans, oldest first, each with its entry's id."""
    query = (
        select(NoticeRow, col(ServerRow.id))
        .join(ScanRow)
        .outerjoin(ServerRow)
        .where(col(ScanRow.finished_at).is_not(None))
        .order_by(col(NoticeRow.id))
    )
    notices = db.exec(query).all()
    for notice, _ in notices:
        db.delete(notice)
    return notices


def add(db: Session, row: OutboxRow) -> None:
    db.add(row)


def waiting(
    db: Session, channel: str | None = None, limit: int | None = None
) -> Sequence[OutboxRow]:
    query = select(OutboxRow).order_by(col(OutboxRow.id)).limit(limit)
    return db.exec(query.where(OutboxRow.channel == channel) if channel else query).all()


def oldest_at(db: Session, channels: Collection[str]) -> datetime | None:
    query = select(func.min(OutboxRow.created_at)).where(col(OutboxRow.channel).in_(channels))
    return db.exec(query).one()


def export_position(db: Session, channel: str) -> ExportRow:
    return db.get_one(ExportRow, channel)


def begin_export(db: Session, channel: str, last_event_id: int) -> None:
    """Note where a channel's events start, unless it has had some before."""
    if db.get(ExportRow, channel) is None:
        db.add(ExportRow(channel=channel, last_event_id=last_event_id))


def remove(db: Session, ids: Collection[int]) -> None:
    db.exec(delete(OutboxRow).where(col(OutboxRow.id).in_(ids)))


def postpone(db: Session, row_id: int, until: datetime, error: str) -> None:
    if row := db.get(OutboxRow, row_id):
        row.attempts += 1
        row.due_at = until
        row.error = error
