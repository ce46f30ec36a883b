"""Blocks servers and tools, and records the calls that the guard stopped."""

import difflib
from collections.abc import Sequence
from datetime import timedelta

from sqlmodel import Session

from tooldexd.engine.context import Context
from tooldexd.judging.same_server import find_one_server
from tooldexd.model.errors import Conflict, NotFound
from tooldexd.model.guard import Block, Hold
from tooldexd.model.status import EventKind
from tooldexd.model.text import one_line
from tooldexd.store.queries import events, servers, surfaces, versions
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.tables import EventRow, ServerRow

# An agent that retries, or many sessions, give one event in this time.
HELD_CALL_INTERVAL = timedelta(hours=1)
MAX_NAME_CHARACTERS = 80


async def block(context: Context, text: str, tool: str | None) -> list[str]:
    """Block a tool, or all, in the entries of a name if they are one server. Returns their ids."""

    def store(db: Session) -> list[str]:
        found = find_one_server(db, text)
        if tool is not None:
            _require_listed(db, found, tool)
        for each in found:
            was = each.block or Block()
            tools = was.tools if tool is None else tuple(sorted({*was.tools, tool}))
            _change(context, db, each, Block(was.server or tool is None, tools), "Blocked", tool)
        return [each.id for each in found]

    return await context.write(store)


async def unblock(context: Context, text: str, tool: str | None) -> list[str]:
    """Lift a tool's block, or every block, in the entries of a name. Returns those that had one."""

    def store(db: Session) -> list[str]:
        lifted = []
        for each in find_servers(db, text):
            was = each.block or Block()
            if tool is not None and was.server:
                raise Conflict(f"All of {each.id} is blocked. Unblock the server first.")
            tools = tuple(name for name in was.tools if tool not in (None, name))
            if _change(context, db, each, Block(tools=tools), "Unblocked", tool):
                lifted.append(each.id)
        return lifted

    return await context.write(store)


async def record_held_call(
    context: Context, client_title: str, entry_id: str, tool: str | None, hold: Hold
) -> None:
    what = "an unlisted tool" if tool is None else one_line(tool, MAX_NAME_CHARACTERS)
    verb = "Refused" if hold is Hold.BLOCKED else "Held"

    def store(db: Session) -> bool:
        for server in servers.by_ids(db, [entry_id]):
            current = versions.current(db, server)
            event = EventRow(
                at=context.clock(),
                kind=EventKind.CALL_HELD,
                server_key=server.key,
                summary=f"{verb} a call of {what} in {client_title}, because {hold.cause}.",
                version=current.number if current else None,
            )
            if not events.has_since(db, event, event.at - HELD_CALL_INTERVAL):
                events.add(db, event)
                return True
        return False

    if await context.store.write(store):
        context.change_signal.notify()


def _require_listed(db: Session, found: Sequence[ServerRow], tool: str) -> None:
    """Refuse a misspelt name. Any name will do for a server whose tools are not known."""
    listed = surfaces.listed_tools(db, [each.id for each in found])
    if (names := {name for own in listed.values() for name in own}) and tool not in names:
        close = difflib.get_close_matches(tool[:200], names, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else "`tooldexctl show` lists its tools."
        raise NotFound(f"{found[0].id} lists no tool called {tool!r}. {advice}")


def _change(
    context: Context, db: Session, server: ServerRow, new: Block, verb: str, tool: str | None
) -> bool:
    if new == (server.block or Block()):
        return False
    server.block = None if new == Block() else new
    summary = f"{verb} {'all its tools' if tool is None else one_line(tool, MAX_NAME_CHARACTERS)}."
    kind = EventKind.BLOCK_CHANGED
    events.add(db, EventRow(at=context.clock(), kind=kind, server_key=server.key, summary=summary))
    return True
