"""Stores the code that each entry ran, and when."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import astuple
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import func, insert, or_, true
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from tooldexd.model.package import Code, Component, Package
from tooldexd.store.columns import EpochMillis
from tooldexd.store.queries.servers import latest_id, revision_id_at
from tooldexd.store.tables import (
    CodeRow,
    ComponentRow,
    InstalledRow,
    PackageRow,
    RevisionRow,
    ServerRow,
    SourceRow,
    VersionRow,
)

# As `since`, it selects every period.
ALWAYS = datetime.fromtimestamp(0, UTC)
_PACKAGE_COLUMNS = tuple(getattr(PackageRow, name) for name in Package.__slots__)


class Period(NamedTuple):
    """Holds a time during which an entry had one code."""

    server_key: int
    server_id: str
    # None if its package was not known.
    code_id: int | None
    first_seen: datetime
    last_seen: datetime
    # When other code took its place, or the entry left its file. None while it lasts.
    until: datetime | None
    after_downtime: bool


def save_code(db: Session, code: Code) -> int:
    digest = hashlib.sha256(repr(astuple(code)).encode()).digest()
    if known := db.exec(select(CodeRow.id).where(CodeRow.digest == digest)).first():
        return known
    row = CodeRow(digest=digest, runtime=code.runtime)
    db.add(row)
    names = {each.package.name for each in code.components}
    stored = list(db.exec(select(PackageRow).where(col(PackageRow.name).in_(names))))
    packages = {(each.package, each.published): each for each in stored}
    for each in code.components:
        if (key := (each.package, each.published)) not in packages:
            packages[key] = PackageRow.of(*key)
            db.add(packages[key])
    db.flush()
    components = [
        {
            "code_id": row.id,
            "position": position,
            "package_id": packages[each.package, each.published].id,
            "parent": each.parent,
        }
        for position, each in enumerate(code.components)
    ]
    db.execute(insert(ComponentRow), components)
    return row.id


def load_code(db: Session, code_id: int) -> Code:
    query = _select_packages(ComponentRow.parent, PackageRow.published)
    rows = db.execute(
        query.where(ComponentRow.code_id == code_id).order_by(col(ComponentRow.position))
    )
    components = (Component(Package(*rest), parent, published) for parent, published, *rest in rows)
    return Code(tuple(components), db.get_one(CodeRow, code_id).runtime)


def own_packages(db: Session, code_ids: Collection[int | None]) -> dict[int | None, Package]:
    """Return the server's own package of each code."""
    if not (wanted := set(code_ids) - {None}):
        return {}
    query = _select_packages(ComponentRow.code_id).where(
        col(ComponentRow.code_id).in_(wanted), ComponentRow.position == 0
    )
    return {code_id: Package(*rest) for code_id, *rest in db.execute(query)}


def every(db: Session) -> Sequence[PackageRow]:
    return db.exec(select(PackageRow)).all()


def published_in(db: Session, code_ids: Collection[int]) -> Sequence[PackageRow]:
    used = select(ComponentRow.package_id).where(col(ComponentRow.code_id).in_(code_ids))
    query = select(PackageRow).where(col(PackageRow.id).in_(used), col(PackageRow.published))
    return db.exec(query).all()


def codes_with(
    db: Session, package_ids: Collection[int], *, as_dependency: bool = False
) -> set[int]:
    # A glob can match more packages than a statement can hold values.
    named = func.json_each(json.dumps(list(package_ids))).table_valued("value")
    query = select(ComponentRow.code_id).where(
        col(ComponentRow.package_id).in_(select(named.c.value))
    )
    return set(db.exec(query.where(ComponentRow.position >= int(as_dependency)).distinct()))


def unpublished_codes(db: Session) -> set[int]:
    """Return the ids of the codes whose own package came from no registry."""
    query = select(ComponentRow.code_id).join(PackageRow).where(ComponentRow.position == 0)
    return set(db.exec(query.where(~col(PackageRow.published))))


def first_records(db: Session) -> dict[str, tuple[datetime, datetime]]:
    """Return when each entry was first listed and when its package first was, if it ever was."""
    query = select(ServerRow.id, VersionRow.first_seen, func.min(InstalledRow.first_seen))
    query = (
        query.select_from(ServerRow)
        .join(VersionRow)
        .join(InstalledRow, col(InstalledRow.server_key) == ServerRow.key)
    )
    rows = db.exec(query.where(VersionRow.number == 1).group_by(col(ServerRow.id)))
    return {server_id: (listed_at, recorded_at) for server_id, listed_at, recorded_at in rows}


def seen_before(db: Session, server_key: int, code: Code) -> list[Package]:
    """Return what an entry has run under this code's names and runtime, oldest first."""
    query = (
        _select_packages()
        .join(CodeRow)
        .join(InstalledRow, col(InstalledRow.code_id) == CodeRow.id)
        .where(InstalledRow.server_key == server_key, CodeRow.runtime == code.runtime)
        .where(col(PackageRow.name).in_({each.package.name for each in code.components}))
        .group_by(col(PackageRow.id))
        .order_by(func.max(InstalledRow.id))
    )
    return [Package(*row) for row in db.execute(query)]


def latest(db: Session, server_key: int, *, known: bool = False) -> InstalledRow | None:
    """Return an entry's latest row, or with `known` the latest that has a code."""
    query = select(InstalledRow).where(InstalledRow.server_key == server_key)
    query = query.where(col(InstalledRow.code_id).is_not(None) if known else true())
    return db.exec(query.order_by(col(InstalledRow.id).desc()).limit(1)).first()


def add(db: Session, row: InstalledRow) -> None:
    db.add(row)
    db.flush()


def note_source(db: Session, source: str, code_id: int) -> None:
    db.merge(SourceRow(source=source, code_id=code_id))


def sources_of(db: Session, code_ids: Collection[int]) -> set[str]:
    """Return the sources that last led to one of these codes."""
    return set(db.exec(select(SourceRow.source).where(col(SourceRow.code_id).in_(code_ids))))


def last_id(db: Session) -> int:
    return db.exec(select(func.max(InstalledRow.id))).one() or 0


def code_ids_as_of(
    db: Session, at: datetime | None, keys: Collection[int] | None = None
) -> dict[int, int | None]:
    """Return each entry's code at that moment, or its latest, by the entry's key."""
    earlier = aliased(InstalledRow)
    current = latest_id(earlier, true() if at is None else earlier.first_seen <= at)
    query = select(ServerRow.key, InstalledRow.code_id).select_from(ServerRow)
    query = query.join(InstalledRow, col(InstalledRow.id) == current)
    return dict(db.exec(query if keys is None else query.where(col(ServerRow.key).in_(keys))).all())


def periods(
    db: Session, since: datetime | None, at: datetime | None = None, server_key: int | None = None
) -> list[Period]:
    """Return the periods that began by `at`, oldest first, as they were known then.

    They are those that lasted until `since` or beyond, or without that, those that had not ended.
    """
    row, began = InstalledRow, col(InstalledRow.first_seen)
    following = func.lead(began, type_=EpochMillis()).over(
        partition_by=col(row.server_key), order_by=col(row.id)
    )
    rows = select(row.id, following.label("next_at")).where(true() if at is None else began <= at)
    ends = rows.subquery()
    left_at = select(RevisionRow.at).where(col(RevisionRow.id) == revision_id_at(at))
    left_at = left_at.where(~col(RevisionRow.present)).correlate(ServerRow)
    until = func.coalesce(ends.c.next_at, left_at.scalar_subquery())
    query = (
        select(ServerRow.key, ServerRow.id, row.code_id, began)
        .add_columns(col(row.last_seen), until, col(row.after_downtime))
        .select_from(row)
        .join(ServerRow)
        .join(ends, ends.c.id == row.id)
        .where(or_(until.is_(None), until >= since) if since else until.is_(None))
        .where(true() if server_key is None else col(row.server_key) == server_key)
        .order_by(col(row.id))
    )
    return [Period(*found) for found in db.execute(query)]


def _select_packages(*columns: Any) -> Any:
    """Select the columns, and then a package's fields, for each component."""
    return select(*columns, *_PACKAGE_COLUMNS).select_from(ComponentRow).join(PackageRow)
