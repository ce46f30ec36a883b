"""Reads what the dashboard labels and draws, and no more probes than are shown."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import and_, or_
from sqlmodel import Session, col, select

from tooldexd.store.queries.servers import revision_id_at, version_id_at
from tooldexd.store.tables import (
    AccessRow,
    EventRow,
    ProbeRow,
    RevisionRow,
    ServerRow,
    SurfaceRow,
    VersionRow,
)


class EntryName(NamedTuple):
    name: str
    family: str
    project_path: str | None
    # None while it is in its file.
    removed_at: datetime | None = None


def entry_names(db: Session) -> dict[str, EntryName]:
    """Return the name of every entry there has been, by id, without parsing whole rows."""
    is_removal = and_(col(RevisionRow.id) == ServerRow.revision_id, ~col(RevisionRow.present))
    query = (
        select(ServerRow.id, ServerRow.name, ServerRow.family, col(ServerRow.project_path))
        .add_columns(col(RevisionRow.at))
        .outerjoin(RevisionRow, is_removal)
        .order_by(ServerRow.name)
    )
    return {row[0]: EntryName(*row[1:]) for row in db.execute(query)}


def history_begins(db: Session) -> datetime | None:
    """Return when the first entry, agent or event was recorded."""
    firsts = (
        db.exec(select(table.at).order_by(col(table.id)).limit(1)).first()
        for table in (EventRow, AccessRow)
    )
    return min(filter(None, firsts), default=None)


def sizes(
    db: Session, since: datetime, until: datetime
) -> Sequence[tuple[datetime, int, int, int]]:
    """Return the time, entry key, tools and tokens of the period's versions, oldest first."""
    seen, version = col(VersionRow.first_seen), col(VersionRow.id)
    opening = select(version_id_at(since)).select_from(ServerRow)
    query = (
        select(
            VersionRow.first_seen, VersionRow.server_key, SurfaceRow.tool_count, SurfaceRow.tokens
        )
        .join(SurfaceRow)
        .where(or_(version.in_(opening), seen.between(since, until)))
    )
    return db.exec(query.order_by(seen, version)).all()


def presences(
    db: Session, since: datetime, until: datetime
) -> Sequence[tuple[datetime, int, bool]]:
    """Return the time, entry key and presence of the period's revisions, oldest first."""
    at, revision = col(RevisionRow.at), col(RevisionRow.id)
    opening = select(revision_id_at(since)).select_from(ServerRow)
    query = select(RevisionRow.at, RevisionRow.server_key, RevisionRow.present).where(
        or_(revision.in_(opening), at.between(since, until))
    )
    return db.exec(query.order_by(at, revision)).all()


def last_probes(
    db: Session, server_key: int, until: datetime | None, limit: int
) -> Sequence[ProbeRow]:
    """Return an entry's latest probes, newest first."""
    query = select(ProbeRow).where(ProbeRow.server_key == server_key)
    if until:
        query = query.where(ProbeRow.at <= until)
    return db.exec(
        query.order_by(col(ProbeRow.at).desc(), col(ProbeRow.id).desc()).limit(limit)
    ).all()
