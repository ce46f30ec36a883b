"""Records which release of tooldexd last read the config files."""

from datetime import datetime

from sqlalchemy import delete
from sqlmodel import Session, col

from tooldexd.store.tables import FlagRow

_PREFIX = "read_by:"


def note_reader(db: Session, name: str, at: datetime) -> bool:
    """Store the reader's name, and return whether the last reading was by another, or by none."""
    if db.get(FlagRow, _PREFIX + name):
        return False
    db.exec(delete(FlagRow).where(col(FlagRow.name).startswith(_PREFIX, autoescape=True)))
    db.add(FlagRow(name=_PREFIX + name, since=at))
    return True
