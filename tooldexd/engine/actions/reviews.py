"""Marks versions and events as reviewed."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from pathlib import Path

from sqlmodel import Session

from tooldexd.engine.actions.projects import real_path
from tooldexd.engine.context import Context
from tooldexd.judging.locks import LockMatcher, WaitingVersion
from tooldexd.judging.same_change import event_key, unreviewed_versions, versions_key
from tooldexd.lock import LOCK_NAME
from tooldexd.lock.files import read_lock
from tooldexd.model.errors import Ambiguous
from tooldexd.model.names import matching
from tooldexd.model.state import Signature
from tooldexd.model.text import path_text
from tooldexd.store.queries import events, servers, versions
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.tables import ServerRow


def sign(context: Context, means: str) -> Signature:
    return Signature(context.clock(), f"{context.setup.user}, {means}")


async def acknowledge_all(context: Context, signature: Signature, server: str | None = None) -> int:
    """Mark all that waits in the entries of one name, or in all. Returns how many that was."""

    def mark(db: Session) -> int:
        if not server:
            return versions.acknowledge(db, signature, None) + events.acknowledge(
                db, signature, None
            )
        return _acknowledge_shared(db, signature, server)

    return await context.write(mark)


async def acknowledge_versions(
    context: Context,
    signature: Signature,
    server: str,
    through: int | None,
    only: Collection[int] | None,
) -> int:
    def mark(db: Session) -> int:
        return sum(
            versions.acknowledge(db, signature, each.key, through, only)
            for each in _owners(db, server)
        )

    return await context.write(mark)


async def acknowledge_changes(context: Context, signature: Signature, ids: Collection[int]) -> int:
    return await context.write(lambda db: versions.acknowledge_ids(db, signature, ids))


async def acknowledge_events(
    context: Context, signature: Signature, server: str | None, ids: Collection[int]
) -> int:
    def mark(db: Session) -> int:
        keys = [each.key for each in find_servers(db, server)] if server else [None]
        return sum(events.acknowledge(db, signature, key, ids) for key in keys)

    return await context.write(mark)


async def acknowledge_locked(context: Context, folder: Path) -> tuple[int, list[WaitingVersion]]:
    """Mark the versions that equal a folder's lock. Returns how many, and all that waited there."""
    real = real_path(folder)

    def compare() -> list[WaitingVersion]:
        matcher = LockMatcher(real, read_lock(real), context.setup.folders.home)
        with context.store.read() as db:
            return list(matcher.waiting(db))

    waiting = await asyncio.to_thread(compare)
    ids = [each.step.id for each in waiting if not each.objection]
    signature = sign(context, f"by {path_text(real / LOCK_NAME)}")
    return await acknowledge_changes(context, signature, ids), waiting


def _acknowledge_shared(db: Session, signature: Signature, text: str) -> int:
    """Mark what the entries of a name have in common. An event of only some of them stays."""
    found, waiting = find_servers(db, text), unreviewed_versions(db)
    own_events = defaultdict(list)
    for each in events.unreviewed(db):
        if each.server:
            own_events[each.server.id].append(event_key(each))
    changed = [versions_key(waiting[each.id]) for each in found if each.id in waiting]
    happened = {
        tuple(own_events[each.id]) for each in found if each.id in waiting or own_events[each.id]
    }
    _require_alike(text, found, changed or happened)
    count = sum(versions.acknowledge(db, signature, each.key) for each in found)
    if len(happened) == 1:
        count += sum(events.acknowledge(db, signature, each.key) for each in found)
    return count


def _owners(db: Session, text: str) -> Sequence[ServerRow]:
    """Find the entries whose versions were read. One may have given way to a namesake since."""
    waiting = unreviewed_versions(db)
    found = [each for each in matching(servers.named_in(db, text), text) if each.id in waiting]
    # A number must mean the same change in each.
    own = (waiting[each.id] for each in found)
    _require_alike(text, found, ((versions_key(rows), *(r.number for r in rows)) for rows in own))
    return found or find_servers(db, text)


def _require_alike(text: str, found: Sequence[ServerRow], keys: Iterable[Hashable]) -> None:
    if len(set(keys)) > 1:
        raise Ambiguous(text, [each.id for each in found])
