"""Works out which of an entry's tools the guard holds, and why."""

from collections.abc import Hashable, Mapping, Sequence

from sqlmodel import Session

from tooldexd.access.values import storable
from tooldexd.judging.changes import judge, tools_named_by
from tooldexd.model.change import Severity
from tooldexd.model.guard import Block, EntryHolds, GuardHolds, Hold
from tooldexd.model.state import Circumstances
from tooldexd.store.queries import surfaces, versions
from tooldexd.store.queries.versions import Step
from tooldexd.store.tables import ServerRow

# Each costs a diff. In older `security` steps, every tool that changed counts as the cause.
MAX_STEPS_JUDGED = 10


class HoldFinder:
    """Finds holds, and remembers the diffs until an entry's versions or reviews change."""

    def __init__(self, setting: GuardHolds) -> None:
        self.setting = setting
        self._known: dict[int, tuple[Hashable, Mapping[str, Hold]]] = {}

    def of(self, db: Session, server: ServerRow) -> EntryHolds:
        block, package = server.block or Block(), server.policy.package_state(server.health)
        whole = None
        if block.server:
            whole = Hold.BLOCKED
        elif server.policy.runs_malware(server.health):
            whole = Hold.MALWARE
        # An entry that nothing may start would never be listed.
        elif package and package.unlisted and not server.policy.barred:
            whole = Hold.NOT_LISTED
        tools = {**self._unreviewed(db, server), **dict.fromkeys(block.tools, Hold.BLOCKED)}
        counted = [h for h in Hold if self.setting == "changed" or h.rank <= Hold.SECURITY.rank]
        return EntryHolds(
            whole if whole in counted else None, {n: h for n, h in tools.items() if h in counted}
        )

    def _unreviewed(self, db: Session, server: ServerRow) -> Mapping[str, Hold]:
        if not (waiting := versions.waiting(db, server.key)):
            return {}
        state = server.version_id, hash(tuple(waiting)), server.policy.ignore
        known_at, holds = self._known.get(server.key, (None, {}))
        if known_at != state:
            holds = _changed_tools(db, server, waiting[0])
            self._known[server.key] = state, holds
        return holds


def steps_in_effect(steps: Sequence[Step]) -> list[Step]:
    """Return the unreviewed steps that lead to the last one, without those that a return undid."""
    found, number = [], steps[-1].number
    for step in reversed(steps):
        if step.number == number:
            found += [step] * step.unreviewed
            number = step.same_as if step.same_as and not step.unreviewed else number - 1
    return found[::-1]


def _changed_tools(db: Session, server: ServerRow, first_waiting: int) -> dict[str, Hold]:
    """Find the tools that an unreviewed step changed, and that still differ from before it."""
    current = versions.current(db, server)
    assert current is not None
    steps = steps_in_effect(versions.steps(db, server.key, first_waiting - 1, current.number))
    if not steps:
        return {}
    old, new = (surfaces.load(db, key) for key in (steps[0].surface_ids[0], current.surface_id))
    changes = judge(db, server.id, old, new, None, Circumstances(ignore=server.policy.ignore))
    differing = {
        storable(name)
        for change in changes.changes
        if change.severity is not Severity.COSMETIC
        for name in tools_named_by(change)
    }
    touched = versions.changed_subjects(db, server.key, steps[0].number, steps[-1].number)
    held = differing.intersection(name for step in steps for name in touched[step.number])
    suspect: set[str | None] = set()
    for age, step in enumerate(s for s in reversed(steps) if s.severity is Severity.SECURITY):
        suspect |= _suspects(db, server, step) if age < MAX_STEPS_JUDGED else touched[step.number]
    listed = set(map(storable, new.tool_names))
    return {name: Hold.SECURITY if name in suspect else Hold.CHANGED for name in held & listed}


def _suspects(db: Session, server: ServerRow, step: Step) -> set[str | None]:
    """Return the tools with a `security` change in one step, under their new names too."""
    old, new = (surfaces.load(db, key) for key in step.surface_ids)
    changes = judge(db, server.id, old, new, step.access_id, step.circumstances).changes
    owners = {change.owner for change in changes if change.severity is Severity.SECURITY}
    return {storable(name) for c in changes if c.owner in owners for name in tools_named_by(c)}
