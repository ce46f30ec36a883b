"""Answers a client's hook: whether to stop a call, and what to say as a session starts."""

from collections.abc import Collection
from typing import NamedTuple

from sqlmodel import Session

from tooldexd.access.snapshot import Agent
from tooldexd.guard.spec import GuardSpec, Payload
from tooldexd.judging.holds import HoldFinder
from tooldexd.model.guard import CalledName, EntryHolds, Hold
from tooldexd.model.text import one_line, plural, some_of
from tooldexd.reports.calls import called_entries, called_tools, may_be_renamed
from tooldexd.store.queries import events, servers, surfaces, versions

MAX_NAME_CHARACTERS = 40
_STOP = "Do not retry it or work around this. Tell the user."


class HeldCall(NamedTuple):
    server_id: str
    tool: str | None
    hold: Hold


def find_hold(
    db: Session, finder: HoldFinder, spec: GuardSpec, agents: Collection[Agent], call: CalledName
) -> HeldCall | None:
    """Return the strictest hold on any tool that the call may be for."""
    entries = called_entries(db, spec.names, agents, call)
    in_doubt = servers.in_doubt(db, entries) if entries else ()
    if not (holds := {row.id: own for row in in_doubt if (own := finder.of(db, row))}):
        return None
    listed = surfaces.listed_tools(db, entries)
    names = {key: {*listed[key], *holds.get(key, EntryHolds()).tools} for key in entries}
    found = [
        HeldCall(key, name, hold)
        for key, tool in called_tools(spec.names, call, entries, names)
        if key in holds
        # A server must not get past the guard by a name that its client rewrites.
        for name in ([tool] if tool is not None else _unmatched(call, holds[key]))
        if (hold := holds[key].of(name))
    ]
    return min(found, key=lambda each: each.hold.rank, default=None)


def _unmatched(call: CalledName, holds: EntryHolds) -> list[str | None]:
    return [None, *(() if call.tool else filter(may_be_renamed, holds.tools))]


def hold_answer(spec: GuardSpec, hold: Hold) -> Payload:
    """Write the answer. A model reads it, so it names no way to free the tool."""
    if hold is Hold.BLOCKED:
        return spec.answer("deny", f"tooldexd refuses this tool, because {hold.cause}. {_STOP}")
    reason = f"tooldexd holds this tool, because {hold.cause}."
    if spec.asks:
        return spec.answer("ask", f"{reason} Only the user can let it run.")
    return spec.answer("deny", f"{reason} {_STOP}")


def start_message(db: Session, finder: HoldFinder, ids: Collection[str]) -> str | None:
    """Say in one line what waits for review in these entries, if anything does."""
    names = {e.server.id: e.server.name for e in events.unreviewed(db) if e.server}
    names = {key: name for key, name in names.items() if key in ids}
    held = whole = 0
    for row in servers.in_doubt(db, ids):
        holds = finder.of(db, row)
        if is_whole := holds.server not in (None, Hold.BLOCKED):
            whole += 1
        elif not holds.server:
            held += sum(hold is not Hold.BLOCKED for hold in holds.tools.values())
        if is_whole or versions.waiting(db, row.key):
            names[row.id] = row.name
    if not names:
        return None
    which = some_of(sorted({one_line(name, MAX_NAME_CHARACTERS) for name in names.values()}))
    counts = [plural(n, noun) for n, noun in ((whole, "whole server"), (held, "tool")) if n]
    holding = f" Holding {' and '.join(counts)}." if counts else ""
    return f"tooldexd: unreviewed changes in {which}.{holding} Run `tooldexctl status`."
