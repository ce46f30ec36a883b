"""Stores entries and their config revisions."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import and_, func, or_, true
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from tooldexd.model.state import Handshake
from tooldexd.store.tables import (
    HandshakeRow,
    RevisionRow,
    ServerRow,
    StatusRow,
    SurfaceRow,
    VersionRow,
)

# True of a revision that has a command or a URL, as an invalid entry's need not.
HAS_LAUNCH = or_(
    *(func.json_extract(RevisionRow.summary, f"$.{key}") != "" for key in ("command", "url"))
)
_IS_IN_DOUBT = and_(
    col(ServerRow.present),
    or_(
        col(ServerRow.block).is_not(None),
        col(ServerRow.key).in_(select(VersionRow.server_key).where(col(VersionRow.unreviewed))),
        func.json_extract(ServerRow.policy, "$.names_malware"),
        func.json_extract(ServerRow.health, "$.package.malware"),
        func.json_extract(ServerRow.health, "$.package.unlisted"),
    ),
)


@dataclass(frozen=True, slots=True)
class EntrySnapshot:
    """Holds an entry with the config and the version that it had at one moment."""

    server: ServerRow
    revision: RevisionRow
    version: VersionRow | None
    surface: SurfaceRow | None
    handshake: Handshake | None


def every(db: Session) -> Sequence[ServerRow]:
    return db.exec(select(ServerRow).order_by(col(ServerRow.id))).all()


def by_ids(db: Session, ids: Collection[str]) -> Sequence[ServerRow]:
    return db.exec(select(ServerRow).where(col(ServerRow.id).in_(ids))).all()


def in_doubt(db: Session, ids: Collection[str] | None = None) -> Sequence[ServerRow]:
    """Return the present entries that the guard may have to hold, of these or of all."""
    query = select(ServerRow).where(_IS_IN_DOUBT).order_by(col(ServerRow.id))
    return db.exec(query if ids is None else query.where(col(ServerRow.id).in_(ids))).all()


def named_in(db: Session, text: str) -> Sequence[ServerRow]:
    """Return the entries whose name is part of the text, as it is of every short form."""
    return db.exec(select(ServerRow).where(func.instr(text, ServerRow.name) > 0)).all()


def names(db: Session) -> Sequence[Any]:
    """Return what every entry's short forms are made of."""
    parts = select(ServerRow.id, ServerRow.name, ServerRow.client, ServerRow.family)
    return db.execute(parts.add_columns(col(ServerRow.project_path))).all()


def names_of(db: Session, ids: Collection[str]) -> dict[str, str]:
    query = select(ServerRow.id, ServerRow.name).where(col(ServerRow.id).in_(ids))
    return dict(db.exec(query).all())


def revision(db: Session, revision_id: int | None) -> RevisionRow:
    return db.get_one(RevisionRow, revision_id)


def latest_revisions(db: Session) -> dict[int, RevisionRow]:
    query = select(RevisionRow).join(ServerRow, col(ServerRow.revision_id) == RevisionRow.id)
    return {row.server_key: row for row in db.exec(query)}


def last_with_launch(db: Session, server_key: int, before_id: int) -> RevisionRow | None:
    query = select(RevisionRow).where(RevisionRow.server_key == server_key, HAS_LAUNCH)
    earlier = query.where(RevisionRow.id < before_id).order_by(col(RevisionRow.id).desc())
    return db.exec(earlier.limit(1)).first()


def add_revision(db: Session, server: ServerRow, row: RevisionRow) -> None:
    db.add(row)
    db.flush()
    server.revision_id = row.id
    server.present = row.present


def add(db: Session, server: ServerRow) -> None:
    db.add(server)
    db.flush()


def snapshots(
    db: Session,
    at: datetime | None = None,
    *,
    keys: Iterable[int] | None = None,
    absent_too: bool = False,
) -> list[EntrySnapshot]:
    """Return the entries as they were at that moment, or are now, in the order of their ids."""
    query = (
        select(ServerRow, RevisionRow, VersionRow, SurfaceRow)
        .add_columns(col(HandshakeRow.value))
        .select_from(ServerRow)
        .join(RevisionRow, col(RevisionRow.id) == revision_id_at(at))
        .outerjoin(VersionRow, col(VersionRow.id) == version_id_at(at))
        .outerjoin(SurfaceRow, col(SurfaceRow.id) == VersionRow.surface_id)
        .outerjoin(HandshakeRow, col(HandshakeRow.id) == VersionRow.last_handshake_id)
        .order_by(col(ServerRow.id))
    )
    if keys is not None:
        query = query.where(col(ServerRow.key).in_(list(keys)))
    if not absent_too:
        query = query.where(col(RevisionRow.present))
    return [EntrySnapshot(*row) for row in db.execute(query)]


def configured_between(db: Session, since: datetime, until: datetime) -> set[int]:
    """Return the keys of the entries that got a revision in the period."""
    at = col(RevisionRow.at)
    return set(db.exec(select(RevisionRow.server_key).where(at > since, at <= until).distinct()))


def revision_id_at(at: datetime | None) -> Any:
    if at is None:
        return ServerRow.revision_id
    earlier = aliased(RevisionRow)
    return latest_id(earlier, earlier.at <= at)


def version_id_at(at: datetime | None) -> Any:
    if at is None:
        return ServerRow.version_id
    earlier = aliased(VersionRow)
    return latest_id(earlier, earlier.first_seen <= at)


def status_id_at(at: datetime | None) -> Any:
    earlier = aliased(StatusRow)
    return latest_id(earlier, true() if at is None else earlier.at <= at)


def latest_id(table: Any, condition: Any) -> Any:
    """Select the id of an entry's last row in a table, among those that meet the condition."""
    return (
        select(table.id)
        .where(table.server_key == ServerRow.key, condition)
        .order_by(table.id.desc())
        .limit(1)
        .correlate(ServerRow)
        .scalar_subquery()
    )
