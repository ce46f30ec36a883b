"""Stores snapshots of the agents' rules, as text that the store never parses."""

import zlib
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import TypeVar, cast

from sqlalchemy import func
from sqlmodel import Session, col, select

from tooldexd.store.tables import AccessRow

T = TypeVar("T")


def id_as_of(db: Session, at: datetime | None = None) -> int | None:
    query = select(func.max(AccessRow.id))
    return db.exec(query if at is None else query.where(col(AccessRow.at) <= at)).one()


def load(db: Session, snapshot_id: int, parse: Callable[[bytes], T]) -> T:
    """Return a snapshot as `parse` reads its text. The last few results are kept."""
    return cast(T, _parsed(db.get_one(AccessRow, snapshot_id).snapshot, parse))


@lru_cache(maxsize=4)
def _parsed(packed: bytes, parse: Callable[[bytes], object]) -> object:
    return parse(zlib.decompress(packed))


def add(db: Session, at: datetime, snapshot: str) -> None:
    db.add(AccessRow(at=at, snapshot=zlib.compress(snapshot.encode())))
    db.flush()
