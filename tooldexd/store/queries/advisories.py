"""Stores what OSV last answered for each release, and its advisories."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from sqlalchemy import and_
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, select

from tooldexd.model.advisory import Advisory
from tooldexd.model.package import Release
from tooldexd.store.queries.packages import codes_with
from tooldexd.store.tables import AdvisoryRow, AnswerRow, MalwareReportRow, PackageRow

_IS_ITS_ANSWER = and_(
    *(getattr(AnswerRow, name) == getattr(PackageRow, name) for name in Release._fields)
)


def by_id(db: Session) -> dict[str, Advisory]:
    return {row.id: row.value for row in db.exec(select(AdvisoryRow))}


def checked_at(db: Session) -> dict[Release, datetime]:
    query = select(*(getattr(AnswerRow, name) for name in ("checked_at", *Release._fields)))
    return {Release(*release): at for at, *release in db.execute(query)}


def affected(db: Session) -> list[tuple[PackageRow, list[Advisory]]]:
    """Return each published package that has advisories in force, with those."""
    query = select(PackageRow, col(AnswerRow.advisory_ids)).join(AnswerRow, _IS_ITS_ANSWER)
    rows = db.exec(query.where(col(PackageRow.published), col(AnswerRow.advisory_ids) != ())).all()
    known = by_id(db) if rows else {}
    return [
        (package, in_force)
        for package, ids in rows
        if (in_force := [known[each] for each in ids if not known[each].withdrawn])
    ]


def malware(db: Session) -> list[PackageRow]:
    return [row for row, about in affected(db) if any(each.is_malware for each in about)]


def infected_codes(db: Session, *, in_dependencies: bool = False) -> set[int]:
    """Return the ids of the codes that hold known malware, or that hold it in a dependency."""
    return codes_with(db, [row.id for row in malware(db)], as_dependency=in_dependencies)


def save(
    db: Session,
    answers: Mapping[Release, Collection[str]],
    advisories: Iterable[Advisory],
    at: datetime,
) -> None:
    for advisory in advisories:
        db.merge(AdvisoryRow(id=advisory.id, value=advisory))
    rows = [
        {**release._asdict(), "checked_at": at, "advisory_ids": tuple(sorted(ids))}
        for release, ids in answers.items()
    ]
    if rows:
        db.execute(insert(AnswerRow).prefix_with("OR REPLACE"), rows)


def mark_reported(db: Session, server_key: int, package_id: int) -> bool:
    """Note that the user is told of this malware in this entry. Returns False if they have been."""
    if db.get(MalwareReportRow, (server_key, package_id)):
        return False
    db.add(MalwareReportRow(server_key=server_key, package_id=package_id))
    db.flush()
    return True
