"""Mutes the alerts of entries, and dismisses findings."""

from collections.abc import Sequence

from sqlmodel import Session

from tooldexd.engine.context import Context
from tooldexd.judging.same_server import find_one_server
from tooldexd.model.change import Finding
from tooldexd.model.state import Mute
from tooldexd.store.queries import dismissals, servers
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.tables import DismissalRow


async def mute(context: Context, text: str, choice: Mute) -> list[str]:
    """Mute the entries of a name, if they are one server, and return their ids."""

    def store(db: Session) -> list[str]:
        found = find_one_server(db, text)
        for each in found:
            each.mute = choice
        return [each.id for each in found]

    return await context.write(store)


async def unmute(context: Context, text: str) -> list[str]:
    """Unmute the entries of a name, and return the ids of those that were muted."""

    def store(db: Session) -> list[str]:
        found = find_servers(db, text)
        muted = [each.id for each in found if each.is_muted(context.clock())]
        for each in found:
            each.mute = None
        return muted

    return await context.write(store)


async def dismiss(context: Context, copies: Sequence[Finding], reason: str) -> None:
    """Dismiss the findings of one id, in the servers that have them now."""

    def store(db: Session) -> None:
        ids = {key for each in copies for key in (each.server_id, *each.also_in) if key}
        names = tuple(sorted({server.name for server in servers.by_ids(db, ids)}))
        now = context.clock()
        row = DismissalRow(finding_id=copies[0].id, reason=reason, server_names=names, at=now)
        dismissals.add(db, row)

    await context.write(store)


async def undismiss(context: Context, finding_id: str) -> None:
    await context.write(lambda db: dismissals.remove(db, finding_id))
