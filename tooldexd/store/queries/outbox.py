"""Stores notices until their scan ends, and alerts until their channel takes them."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete
from sqlmodel import Session, col, select

from tooldexd.store.tables import NoticeRow, OutboxRow, ScanRow, ServerRow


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


def waiting(db: Session) -> Sequence[OutboxRow]:
    return db.exec(select(OutboxRow).order_by(col(OutboxRow.id))).all()


def remove(db: Session, ids: Collection[int]) -> None:
    db.exec(delete(OutboxRow).where(col(OutboxRow.id).in_(ids)))


def postpone(db: Session, row_id: int, until: datetime, error: str) -> None:
    if row := db.get(OutboxRow, row_id):
        row.attempts += 1
        row.due_at = until
        row.error = error
