"""Stores the findings that the user has dismissed."""

from sqlmodel import Session, select

from tooldexd.model.errors import NotFound
from tooldexd.store.tables import DismissalRow


def by_finding(db: Session) -> dict[str, DismissalRow]:
    return {row.finding_id: row for row in db.exec(select(DismissalRow))}


def add(db: Session, row: DismissalRow) -> None:
    db.merge(row)


def remove(db: Session, finding_id: str) -> DismissalRow:
    if (row := db.get(DismissalRow, finding_id)) is None:
        raise NotFound(
            f"No dismissed finding has the id {finding_id!r}. "
            "`tooldexctl findings --all` lists them."
        )
    db.delete(row)
    return row
