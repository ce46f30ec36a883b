"""The start folders, projects and config files that the user named."""

import os
from collections.abc import Collection
from dataclasses import asdict, fields
from pathlib import Path

from sqlalchemy import delete
from sqlmodel import Session, col, select

from tooldexd.model.source import Roots
from tooldexd.store.tables import RootRow


def load(db: Session) -> Roots:
    """In the order in which they were named, on which the ids of config files' entries depend."""
    rows = db.exec(select(RootRow).order_by(col(RootRow.id))).all()
    return Roots(
        **{
            kind.name: tuple(Path(os.fsdecode(row.path)) for row in rows if row.kind == kind.name)
            for kind in fields(Roots)
        }
    )


def add(db: Session, roots: Roots) -> None:
    known = asdict(load(db))
    for kind, paths in asdict(roots).items():
        new = [path for path in dict.fromkeys(paths) if path not in known[kind]]
        db.add_all(RootRow(kind=kind, path=os.fsencode(path)) for path in new)


def remove(db: Session, paths: Collection[Path]) -> None:
    db.exec(delete(RootRow).where(col(RootRow.path).in_([os.fsencode(path) for path in paths])))
