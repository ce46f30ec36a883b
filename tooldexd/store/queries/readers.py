"""Remembers which release last read the config files, and which named files it read."""

from collections.abc import Collection
from datetime import datetime

from sqlmodel import Session, col, select

from tooldexd.store.tables import FlagRow


def note(db: Session, kind: str, names: Collection[str], at: datetime) -> set[str]:
    """Replace the stored names of one kind, and return those that were not among them."""
    prefix = f"{kind}:"
    rows = db.exec(select(FlagRow).where(col(FlagRow.name).startswith(prefix, autoescape=True)))
    known = {row.name.removeprefix(prefix): row for row in rows}
    for name in known.keys() - set(names):
        db.delete(known[name])
    new = set(names) - known.keys()
    db.add_all(FlagRow(name=prefix + name, since=at) for name in new)
    return new
