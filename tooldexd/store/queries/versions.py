"""Stores versions: which surface an entry showed, and when."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import and_, exists, func, insert, update
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from tooldexd.model.change import Severity
from tooldexd.model.state import Circumstances, Handshake, Signature
from tooldexd.model.status import Cause
from tooldexd.store.columns import is_among
from tooldexd.store.queries.surfaces import IS_TOOL
from tooldexd.store.tables import (
    ChangedToolRow,
    DefinitionRow,
    HandshakeRow,
    ServerRow,
    SurfaceRow,
    SurfaceToolRow,
    VersionRow,
)

_PREVIOUS = aliased(VersionRow)
_OLD, _NEW = aliased(SurfaceRow), aliased(SurfaceRow)
_IS_PREVIOUS = and_(
    col(_PREVIOUS.server_key) == VersionRow.server_key,
    col(_PREVIOUS.number) == VersionRow.number - 1,
)


@dataclass(frozen=True, slots=True)
class VersionRecord:
    server_id: str
    version: VersionRow
    surface: SurfaceRow
    handshake: Handshake


class UnreviewedVersion(NamedTuple):
    """Holds a part of a version's row, since a user who acknowledges nothing has thousands."""

    id: int
    number: int
    first_seen: datetime
    severity: Severity | None
    summary: str
    code_id: int | None
    code_id_before: int | None
    # Of the surfaces before and after.
    old_fingerprint: str
    new_fingerprint: str
    old_tokens: int
    new_tokens: int


class Step(NamedTuple):
    """Holds what is stored about the change that led to a version."""

    id: int
    server_key: int
    number: int
    severity: Severity | None
    cause: Cause
    config_fields: tuple[str, ...]
    unreviewed: bool
    access_id: int | None
    circumstances: Circumstances | None
    same_as: int | None
    # Before and after.
    surface_ids: tuple[int, int]


class ToolStep(NamedTuple):
    """Holds a version that changed a tool of some name."""

    id: int
    server_key: int
    first_seen: datetime
    # Only one of the two surfaces has the name.
    came_or_went: bool
    surface_ids: tuple[int, int]


def current(db: Session, server: ServerRow) -> VersionRow | None:
    return db.get(VersionRow, server.version_id) if server.version_id else None


def numbered(db: Session, server_key: int, number: int) -> VersionRow | None:
    return next(iter(between(db, server_key, number, number)), None)


def between(db: Session, server_key: int, first: int, last: int) -> Sequence[VersionRow]:
    """Return the versions from `first` to `last`, both included, oldest first."""
    number = col(VersionRow.number)
    query = select(VersionRow).where(VersionRow.server_key == server_key)
    return db.exec(query.where(number.between(first, last)).order_by(number)).all()


def steps(db: Session, server_key: int, first: int, last: int) -> list[Step]:
    """Return the steps that lead from version `first` to `last`, oldest first."""
    in_range = col(VersionRow.number).between(first + 1, last)
    return _steps(db, VersionRow.server_key == server_key, in_range)


def same_steps(db: Session, server_key: int, surface_ids: tuple[int, int]) -> list[Step]:
    """Return the steps of other entries from the same surface to the same, oldest first."""
    old, new = (
        select(_OLD.id).where(_OLD.fingerprint == _NEW.fingerprint, _NEW.id == surface_id)
        for surface_id in surface_ids
    )
    is_same = col(_PREVIOUS.surface_id).in_(old), col(VersionRow.surface_id).in_(new)
    return _steps(db, VersionRow.server_key != server_key, *is_same)


def fingerprints(db: Session, server_key: int, first: int, last: int) -> tuple[str, ...]:
    """Return those of the versions from `first` to `last`, both included, oldest first."""
    number = col(VersionRow.number)
    query = select(SurfaceRow.fingerprint).join(VersionRow).order_by(number)
    return tuple(
        db.exec(query.where(VersionRow.server_key == server_key, number.between(first, last)))
    )


def before_real_changes(db: Session, server_key: int, limit: int) -> Sequence[VersionRow]:
    """Return the versions that a change other than a cosmetic one ended, newest first."""
    query = select(_PREVIOUS).join(VersionRow, _IS_PREVIOUS).order_by(col(VersionRow.id).desc())
    is_real = VersionRow.severity != Severity.COSMETIC
    return db.exec(query.where(VersionRow.server_key == server_key, is_real).limit(limit)).all()


def has_security_waiting(db: Session, server_key: int, through: int | None = None) -> bool:
    """Say whether a `security` version is unreviewed, of all or of those up to a number."""
    is_waiting = exists().where(
        col(VersionRow.server_key) == server_key,
        col(VersionRow.unreviewed),
        col(VersionRow.severity) == Severity.SECURITY,
    )
    if through is not None:
        is_waiting = is_waiting.where(col(VersionRow.number) <= through)
    return db.exec(select(is_waiting)).one()


def changed_subjects(
    db: Session, server_key: int, first: int, last: int
) -> dict[int, set[str | None]]:
    """Return the tools that each of these versions changed. None stands for the instructions."""
    wanted = VersionRow.server_key == server_key, col(VersionRow.number).between(first, last)
    subjects: dict[int, set[str | None]] = defaultdict(set)
    tools = select(VersionRow.number, ChangedToolRow.name).join(ChangedToolRow).where(*wanted)
    for number, name in db.exec(tools):
        subjects[number].add(name)
    old, new = (
        select(SurfaceRow.instructions).where(SurfaceRow.id == side.surface_id).scalar_subquery()
        for side in (_PREVIOUS, VersionRow)
    )
    reworded = _select_steps(VersionRow.number).where(*wanted, old.is_distinct_from(new))
    for _, _, number in db.execute(reworded):
        subjects[number].add(None)
    return subjects


def tool_severities(db: Session, ids: Collection[int]) -> Sequence[tuple[str, Severity]]:
    """Return each tool that these versions changed, with each severity that it had in one."""
    severity = func.coalesce(ChangedToolRow.severity, VersionRow.severity)
    query = select(ChangedToolRow.name, severity).join(VersionRow).distinct()
    return db.exec(query.where(is_among(VersionRow.id, ids))).all()


def changing_tool(db: Session, server_key: int | None, name: str) -> list[ToolStep]:
    """Return the versions that changed a tool of that name, oldest first."""
    had, has = (
        exists().where(
            col(SurfaceToolRow.surface_id) == side.surface_id,
            col(SurfaceToolRow.definition_id) == DefinitionRow.id,
            col(DefinitionRow.name) == name,
            IS_TOOL,
        )
        for side in (_PREVIOUS, VersionRow)
    )
    changed = select(ChangedToolRow.version_id).where(ChangedToolRow.name == name)
    query = _select_steps(VersionRow.id, VersionRow.server_key, VersionRow.first_seen, had != has)
    query = query.where(col(VersionRow.id).in_(changed))
    if server_key is not None:
        query = query.where(VersionRow.server_key == server_key)
    return [ToolStep._make((*fields, (old, new))) for old, new, *fields in db.execute(query)]


def as_of(db: Session, server_key: int, at: datetime) -> VersionRow | None:
    query = select(VersionRow).where(
        VersionRow.server_key == server_key, col(VersionRow.first_seen) <= at
    )
    return db.exec(query.order_by(col(VersionRow.id).desc()).limit(1)).first()


def latest_number_with(db: Session, server_key: int, fingerprint: str) -> int | None:
    query = select(func.max(VersionRow.number)).join(SurfaceRow)
    return db.exec(
        query.where(VersionRow.server_key == server_key, SurfaceRow.fingerprint == fingerprint)
    ).one()


def changed_between(db: Session, since: datetime, until: datetime) -> set[int]:
    """Return the keys of the entries that got a version in the period."""
    seen = col(VersionRow.first_seen)
    return set(db.exec(select(VersionRow.server_key).where(seen > since, seen <= until).distinct()))


def page(
    db: Session,
    *,
    server_key: int | None = None,
    ids: Collection[int] | None = None,
    since: datetime | None = None,
    baselines: bool = True,
    before_id: int | None = None,
    limit: int | None = None,
) -> list[VersionRecord]:
    """Return a page of versions, newest first."""
    conditions: list[Any] = []
    if server_key is not None:
        conditions.append(VersionRow.server_key == server_key)
    if ids is not None:
        conditions.append(col(VersionRow.id).in_(ids))
    if since is not None:
        conditions.append(col(VersionRow.first_seen) >= since)
    if not baselines:
        conditions.append(VersionRow.cause != Cause.BASELINE)
    if before_id is not None:
        conditions.append(col(VersionRow.id) < before_id)
    return _listed(db, conditions, limit)


def reviewed_between(db: Session, since: datetime, until: datetime) -> list[VersionRecord]:
    """Return the versions that were acknowledged in the period, the newest version first."""
    return _listed(db, [col(VersionRow.reviewed_at).between(since, until)], None)


def unreviewed(db: Session) -> Sequence[tuple[str, UnreviewedVersion]]:
    """Return the unreviewed versions, oldest first, each with its entry's id."""
    fields = (getattr(VersionRow, name) for name in UnreviewedVersion._fields[:-5])
    query = (
        select(ServerRow.id)
        .add_columns(*fields, col(_PREVIOUS.last_code_id))
        .add_columns(
            col(_OLD.fingerprint), col(_NEW.fingerprint), col(_OLD.tokens), col(_NEW.tokens)
        )
        .select_from(ServerRow)
        .join(VersionRow)
        .join(_PREVIOUS, _IS_PREVIOUS)
        .join(_OLD, col(_OLD.id) == _PREVIOUS.surface_id)
        .join(_NEW, col(_NEW.id) == VersionRow.surface_id)
    )
    rows = db.execute(query.where(col(VersionRow.unreviewed)).order_by(col(VersionRow.id))).all()
    return [(row[0], UnreviewedVersion(*row[1:])) for row in rows]


def waiting(db: Session, server_key: int) -> Sequence[int]:
    """Return the numbers of an entry's unreviewed versions, oldest first."""
    query = select(VersionRow.number).where(VersionRow.server_key == server_key)
    return db.exec(query.where(col(VersionRow.unreviewed)).order_by(col(VersionRow.number))).all()


def acknowledge(
    db: Session,
    signature: Signature,
    server_key: int | None,
    through: int | None = None,
    only: Collection[int] | None = None,
) -> int:
    """Mark changes as reviewed, and say how many that was."""
    change = update(VersionRow).where(col(VersionRow.unreviewed)).values(signature.columns)
    if server_key is not None:
        change = change.where(col(VersionRow.server_key) == server_key)
    if through is not None:
        change = change.where(col(VersionRow.number) <= through)
    if only is not None:
        change = change.where(is_among(VersionRow.number, only))
    return db.exec(change).rowcount


def acknowledge_ids(db: Session, signature: Signature, ids: Collection[int]) -> int:
    change = update(VersionRow).where(col(VersionRow.unreviewed), is_among(VersionRow.id, ids))
    return db.exec(change.values(signature.columns)).rowcount


def add(
    db: Session, server: ServerRow, version: VersionRow, changed: Mapping[str, Severity | None]
) -> None:
    """Store a version, with the severity for each tool that it changed."""
    db.add(version)
    db.flush()
    if rows := [{"name": n, "version_id": version.id, "severity": s} for n, s in changed.items()]:
        db.execute(insert(ChangedToolRow), rows)
    server.version_id = version.id


def handshake(db: Session, handshake_id: int) -> Handshake:
    return db.get_one(HandshakeRow, handshake_id).value


def handshakes(db: Session, ids: Collection[int]) -> dict[int, Handshake]:
    query = select(HandshakeRow.id, col(HandshakeRow.value)).where(col(HandshakeRow.id).in_(ids))
    return dict(db.exec(query).all())


def save_handshake(db: Session, value: Handshake) -> int:
    if known := db.exec(select(HandshakeRow.id).where(HandshakeRow.value == value)).first():
        return known
    row = HandshakeRow(value=value)
    db.add(row)
    db.flush()
    return row.id


def _steps(db: Session, *conditions: Any) -> list[Step]:
    query = _select_steps(*(getattr(VersionRow, name) for name in Step._fields[:-1]))
    rows = db.execute(query.where(*conditions))
    return [Step._make((*fields, (old, new))) for old, new, *fields in rows]


def _select_steps(*columns: Any) -> Any:
    """Select the surface ids before and after each version but the first, and then the columns."""
    query = select(_PREVIOUS.surface_id, VersionRow.surface_id).add_columns(*columns)
    return query.select_from(VersionRow).join(_PREVIOUS, _IS_PREVIOUS).order_by(col(VersionRow.id))


def _listed(db: Session, conditions: list[Any], limit: int | None) -> list[VersionRecord]:
    query = (
        select(ServerRow.id, VersionRow, SurfaceRow, col(HandshakeRow.value))
        .select_from(VersionRow)
        .join(ServerRow)
        .join(SurfaceRow)
        .join(HandshakeRow, col(HandshakeRow.id) == VersionRow.handshake_id)
        .where(*conditions)
        .order_by(col(VersionRow.id).desc())
        .limit(limit)
    )
    return [VersionRecord(*row) for row in db.exec(query)]
