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
    rows = db.exec(select(RootRow).order_by(col(RootRow.path))).all()
    return Roots(
        **{
            kind.name: tuple(Path(os.fsdecode(row.path)) for row in rows if row.kind == kind.name)
            for kind in fields(Roots)
        }
    )


def add(db: Session, roots: Roots) -> None:
    for kind, paths in asdict(roots).items():
        for path in paths:
            db.merge(RootRow(kind=kind, path=os.fsencode(path)))


def remove(db: Session, paths: Collection[Path]) -> None:
    db.exec(delete(RootRow).where(col(RootRow.path).in_([os.fsencode(path) for path in paths])))
