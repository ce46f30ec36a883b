"""Reads and appends to the log of events."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import func, or_, update
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from tooldexd.model.change import Severity
from tooldexd.model.state import Digests, Signature
from tooldexd.model.status import EventKind
from tooldexd.model.summary import MaskedLaunch
from tooldexd.store.columns import is_among
from tooldexd.store.queries.servers import HAS_LAUNCH
from tooldexd.store.tables import EventRow, RevisionRow, ServerRow


@dataclass(frozen=True, slots=True)
class EventFilter:
    server_key: int | None = None
    # Any of these, or every kind if there is none.
    kinds: Collection[EventKind] = ()
    # This or worse.
    severity: Severity | None = None
    # A client id, or a family.
    client: str | None = None
    project: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    scan_id: int | None = None
    after: int | None = None


@dataclass(frozen=True, slots=True)
class UnreviewedEvent:
    event: EventRow
    server: ServerRow | None
    # Of the entry's revision that was stored with the event, and of the one before that.
    new_launch: MaskedLaunch | None
    old_launch: MaskedLaunch | None
    new_digests: Digests | None


def add(db: Session, event: EventRow) -> None:
    db.add(event)


def latest_id(db: Session) -> int:
    return db.exec(select(func.max(EventRow.id))).one() or 0


def has_since(db: Session, like: EventRow, since: datetime) -> bool:
    """Say whether an entry has had an event of the same kind and words since then."""
    query = select(EventRow.id).where(EventRow.server_key == like.server_key, EventRow.at >= since)
    is_same = EventRow.kind == like.kind, EventRow.summary == like.summary
    return db.exec(query.where(*is_same, EventRow.version == like.version)).first() is not None


def page(
    db: Session, only: EventFilter, *, cursor: int | None, newest_first: bool, limit: int | None
) -> Sequence[tuple[EventRow, str | None]]:
    """Return the events beyond the cursor, each with its entry's id."""
    position = col(EventRow.id)
    query = select(EventRow, col(ServerRow.id)).outerjoin(ServerRow).where(*_conditions(only))
    if cursor is not None:
        query = query.where(position < cursor if newest_first else position > cursor)
    return db.exec(query.order_by(position.desc() if newest_first else position).limit(limit)).all()


def count(db: Session, only: EventFilter) -> int:
    query = select(func.count()).select_from(EventRow).outerjoin(ServerRow)
    return db.exec(query.where(*_conditions(only))).one()


def unreviewed(db: Session) -> list[UnreviewedEvent]:
    """Return the unreviewed events, oldest first."""
    new, old = aliased(RevisionRow), aliased(RevisionRow)
    latest = select(func.max(RevisionRow.id)).where(RevisionRow.server_key == EventRow.server_key)
    with_event = latest.where(RevisionRow.at == EventRow.at).correlate(EventRow)
    previous = latest.where(RevisionRow.id < new.id, HAS_LAUNCH).correlate(EventRow, new)
    query = (
        select(EventRow, ServerRow, col(new.summary), col(old.summary))
        .add_columns(col(new.digests))
        .select_from(EventRow)
        .outerjoin(ServerRow)
        .outerjoin(new, col(new.id) == with_event.scalar_subquery())
        .outerjoin(old, col(old.id) == previous.scalar_subquery())
        .where(col(EventRow.unreviewed))
        .order_by(col(EventRow.id))
    )
    return [UnreviewedEvent(*row) for row in db.execute(query)]


def reviewed_between(
    db: Session, since: datetime, until: datetime
) -> Sequence[tuple[EventRow, str | None]]:
    """Return the events that were acknowledged in the period, each with its entry's id."""
    query = select(EventRow, col(ServerRow.id)).outerjoin(ServerRow).order_by(col(EventRow.id))
    return db.exec(query.where(col(EventRow.reviewed_at).between(since, until))).all()


def acknowledge(
    db: Session, signature: Signature, server_key: int | None, ids: Collection[int] | None = None
) -> int:
    """Mark events as reviewed, and say how many that was."""
    change = update(EventRow).where(col(EventRow.unreviewed)).values(signature.columns)
    if server_key is not None:
        change = change.where(col(EventRow.server_key) == server_key)
    if ids is not None:
        change = change.where(is_among(EventRow.id, ids))
    return db.exec(change).rowcount


def _conditions(only: EventFilter) -> list[Any]:
    equal = [
        (EventRow.server_key, only.server_key),
        (EventRow.scan_id, only.scan_id),
        (ServerRow.project_path, only.project),
    ]
    conditions: list[Any] = [column == value for column, value in equal if value is not None]
    if only.kinds:
        conditions.append(col(EventRow.kind).in_(set(only.kinds)))
    if only.severity:
        worse = [severity for severity in Severity if severity.at_least(only.severity)]
        conditions.append(col(EventRow.severity).in_(worse))
    if only.client:
        conditions.append(
            or_(col(ServerRow.client) == only.client, col(ServerRow.family) == only.client)
        )
    if only.after:
        conditions.append(col(EventRow.id) > only.after)
    if only.since:
        conditions.append(col(EventRow.at) >= only.since)
    if only.until:
        conditions.append(col(EventRow.at) <= only.until)
    return conditions
