"""Stores the changes of each entry's status."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from tooldexd.model.entry_state import EntryState, entry_state
from tooldexd.model.status import EventKind
from tooldexd.store.queries.servers import revision_id_at, status_id_at
from tooldexd.store.tables import EventRow, RevisionRow, ServerRow, StatusRow


class StoredStatus(NamedTuple):
    key: int
    id: str
    present: bool
    away: bool
    source_path: str
    # When it was first read.
    added_at: datetime
    # None for a time before statuses were stored.
    state: EntryState | None
    listed_at: datetime | None


def record(db: Session, servers: Collection[ServerRow], now: datetime) -> None:
    """Store the status that these entries have now. Call it after any change to their rows."""
    query = select(StatusRow).join(ServerRow, col(StatusRow.id) == status_id_at(None))
    found = db.exec(query.where(col(ServerRow.key).in_([server.key for server in servers])))
    latest = {row.server_key: row for row in found}
    for server in servers:
        health, last = server.health, latest.get(server.key)
        state = entry_state(server.policy, health, server.client_view, present=server.present)
        listed_at = health.succeeded_at if health else None
        if last and last.state == state and not _ends_a_lapse(last, listed_at):
            last.listed_at = listed_at
        else:
            db.add(StatusRow(server_key=server.key, at=now, state=state, listed_at=listed_at))


def recorded_keys(db: Session) -> set[int]:
    return set(db.exec(select(StatusRow.server_key).distinct()))


def _ends_a_lapse(last: StatusRow, listed_at: datetime | None) -> bool:
    """Say whether a listing came when the entry was overdue. That must outlast the thinning."""
    return bool(listed_at and last.listed_at and last.state.is_overdue(listed_at - last.listed_at))


def as_of(db: Session, at: datetime | None, ids: Collection[str] | None) -> Sequence[StoredStatus]:
    """Return the status of the entries that had been read by then, in the order of their ids."""
    first = aliased(RevisionRow)
    added_at = select(func.min(first.at)).where(first.server_key == ServerRow.key)
    query = (
        select(ServerRow.key, ServerRow.id, RevisionRow.present, RevisionRow.away)
        .add_columns(col(RevisionRow.source_path))
        .add_columns(added_at.correlate(ServerRow).scalar_subquery())
        .add_columns(col(StatusRow.state), col(StatusRow.listed_at))
        .select_from(ServerRow)
        .join(RevisionRow, col(RevisionRow.id) == revision_id_at(at))
        .outerjoin(StatusRow, col(StatusRow.id) == status_id_at(at))
        .order_by(col(ServerRow.id))
    )
    if ids is not None:
        query = query.where(col(ServerRow.id).in_(ids))
    return [StoredStatus(*row) for row in db.execute(query)]


def trust_events(db: Session, at: datetime) -> dict[int | None, EventRow]:
    """Return each entry's latest event about trust at that moment, by the entry's key."""
    kinds = (EventKind.TRUST_NEEDED, EventKind.TRUST_CHANGED)
    query = select(EventRow).where(col(EventRow.kind).in_(kinds), EventRow.at <= at)
    return {event.server_key: event for event in db.exec(query.order_by(col(EventRow.id)))}
