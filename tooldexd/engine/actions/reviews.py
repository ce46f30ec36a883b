"""Marks versions and events as reviewed."""

from collections.abc import Collection

from sqlmodel import Session

from tooldexd.engine.context import Context
from tooldexd.model.errors import Ambiguous
from tooldexd.model.names import matching
from tooldexd.store.queries import events, servers, versions
from tooldexd.store.queries.lookup import find_server, server_key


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
        key = _owner(db, server) if server and (through or only) else server_key(db, server)
        count = 0 if event else versions.acknowledge(db, key, through, only)
        return count + (0 if through or only else events.acknowledge(db, key, event))

    return await context.write(mark)


def _owner(db: Session, text: str) -> int:
    """Find the entry whose versions were read. It may have given way to a namesake since."""
    found = matching(servers.named_in(db, text), text)
    waiting = [server for server in found if versions.waiting(db, server.key)]
    if waiting[1:]:
        raise Ambiguous(text, [server.id for server in waiting])
    return (waiting[0] if waiting else find_server(db, text)).key
