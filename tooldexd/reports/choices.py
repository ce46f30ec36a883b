"""Lists what a user can do about a `security` diff."""

import shlex
from collections.abc import Iterator, Sequence

from tooldexd.judging.changes import tools_named_by
from tooldexd.judging.same_server import widest_name
from tooldexd.model.change import Change, Severity
from tooldexd.model.surface import Subject
from tooldexd.reports.guard import GuardReport, block_command
from tooldexd.reports.off_switches import loading_agents, off_switches
from tooldexd.reports.views.guard import Choice
from tooldexd.reports.views.history import Diff
from tooldexd.store.queries import servers, surfaces
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.tables import ServerRow

# With more, the whole server is offered.
MAX_SINGLE_TOOLS = 3


def with_choices(diff: Diff, guard: GuardReport) -> Diff:
    changes = diff.changes_with_shared()
    is_security = Severity.SECURITY in (diff.severity, *(each.severity for each in changes))
    if is_security and diff.server_id and diff.cause and not (diff.removed_at or diff.same_as):
        diff.choices = list(_choices(diff, diff.server_id, changes, guard))
    return diff


def _choices(
    diff: Diff, entry_id: str, changes: Sequence[Change], guard: GuardReport
) -> Iterator[Choice]:
    moment, db = guard.moment, guard.moment.db
    ids = [entry_id, *(each.server_id for each in diff.shared)]
    entries = sorted(servers.by_ids(db, ids), key=lambda entry: entry.id != entry_id)
    tools = _suspects(changes, set(surfaces.listed_tools(db, [entry_id])[entry_id]))
    if diff.ack_command:
        yield Choice(action="acknowledge", summary="Accept it.", command=diff.ack_command)
    for name in dict.fromkeys(widest_name(db, entry) for entry in entries):
        named = find_servers(db, name)
        warnings = guard.not_enforced(loading_agents(moment.rules, [each.id for each in named]))
        is_all_blocked = all(each.block and each.block.server for each in named)
        targets: Sequence[str | None] = tools if tools and not is_all_blocked else [None]
        for tool in targets:
            is_done = all(each.block and each.block.covers(tool) for each in named)
            what = "the server" if tool is None else "the tool"
            yield Choice(
                action="block",
                summary=f"You have blocked {what}." if is_done else f"Block {what}.",
                is_done=is_done,
                command=block_command("unblock" if is_done else "block", name, tool),
                server=name,
                tool=tool,
                warnings=warnings if tool == targets[-1] else [],
            )
    yield from _pin(diff, entries[0], moment.short_name(entry_id))
    for switch in off_switches(db, guard.machine, moment.rules, entries, tools):
        yield Choice(action="deny", summary=switch.summary, snippet=switch.snippet)


def _suspects(changes: Sequence[Change], listed: set[str]) -> list[str]:
    """Name the tools to stop, or none if only stopping the whole server would do."""
    owners = {c.owner for c in changes if c.severity is Severity.SECURITY and not c.undone}
    names = {name for c in changes if c.owner in owners for name in tools_named_by(c)} & listed
    are_tools = all(subject is Subject.TOOL for subject, _ in owners)
    can_be_typed = all(name and name.isprintable() for name in names)
    return sorted(names) if are_tools and can_be_typed and len(names) <= MAX_SINGLE_TOOLS else []


def _pin(diff: Diff, entry: ServerRow, name: str) -> Iterator[Choice]:
    was, now = (side and side.package for side in (diff.old, diff.new))
    if was and now and was.name == now.name and was.version != now.version:
        command = shlex.join(["tooldexctl", "pin", name, "--to", was.version, "--write"])
        if entry.policy.uses_runner:
            yield Choice(action="pin", summary=f"Go back to {was.version}.", command=command)
