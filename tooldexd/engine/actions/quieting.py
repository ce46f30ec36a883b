"""Mutes the alerts of entries, and dismisses findings."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session

from tooldexd.engine.context import Context
from tooldexd.judging.same_server import find_one_server
from tooldexd.model.change import Finding
from tooldexd.model.state import Mute
from tooldexd.model.status import EventKind
from tooldexd.model.text import one_line, some_of
from tooldexd.store.queries import dismissals, events, servers
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.tables import DismissalRow, EventRow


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
        what = f"{copies[0].rule} ({row.finding_id}){_in_servers(row)}"
        _record(db, now, f"Dismissed {what}: {one_line(reason)}")

    await context.write(store)


async def undismiss(context: Context, finding_id: str) -> None:
    def store(db: Session) -> None:
        row = dismissals.remove(db, finding_id)
        _record(db, context.clock(), f"Finding {finding_id}{_in_servers(row)} is shown again.")

    await context.write(store)


def _in_servers(row: DismissalRow) -> str:
    return f" in {one_line(some_of(row.server_names))}" if row.server_names else ""


def _record(db: Session, now: datetime, summary: str) -> None:
    events.add(db, EventRow(at=now, kind=EventKind.DISMISSAL_CHANGED, summary=summary))
