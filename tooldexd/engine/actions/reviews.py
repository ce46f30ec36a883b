"""Marks versions and events as reviewed."""

from collections.abc import Collection

from sqlmodel import Session

from tooldexd.engine.context import Context
from tooldexd.store.queries import events, versions
from tooldexd.store.queries.lookup import server_key


async def acknowledge(
    context: Context,
    server: str | None = None,
    *,
    through: int | None = None,
    only: Collection[int] | None = None,
    event: int | None = None,
) -> int:
    """Mark changes as reviewed, and return how many there were.

    `through` and `only` name versions, and `event` an event. With none, it is both kinds.
    """

    def mark(db: Session) -> int:
        key = server_key(db, server)
        count = 0 if event else versions.acknowledge(db, key, through, only)
        return count + (0 if through or only else events.acknowledge(db, key, event))

    return await context.write(mark)
