"""Mutes the alerts of entries, and dismisses findings."""

from collections.abc import Sequence

from sqlmodel import Session

from tooldexd.engine.context import Context
from tooldexd.model.change import Finding
from tooldexd.model.errors import Ambiguous
from tooldexd.model.state import Mute
from tooldexd.store.queries import dismissals, servers, surfaces, versions
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.tables import DismissalRow, ServerRow


async def mute(context: Context, text: str, choice: Mute) -> list[str]:
    """Mute the entries of a name, if they are one server, and return their ids."""

    def store(db: Session) -> list[str]:
        found = find_servers(db, text)
        if not _are_one_server(db, found):
            raise Ambiguous(text, [each.id for each in found])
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


def _are_one_server(db: Session, found: list[ServerRow]) -> bool:
    """Say whether entries are written alike, or all that were listed showed the same."""
    listed = filter(None, (versions.current(db, each) for each in found))
    shown = {surfaces.row(db, version.surface_id).fingerprint for version in listed}
    return len(shown) == 1 or len({each.policy.written for each in found}) == 1
