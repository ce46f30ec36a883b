"""Works out which of an entry's tools the guard holds, and why."""

from collections.abc import Hashable, Mapping, Sequence

from sqlmodel import Session

from tooldexd.model.change import Severity
from tooldexd.model.guard import Block, EntryHolds, GuardHolds, Hold
from tooldexd.store.queries import surfaces, versions
from tooldexd.store.queries.versions import Step
from tooldexd.store.tables import ServerRow


class HoldFinder:
    """Finds holds from stored verdicts, since a huge diff could make the hook time out."""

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
        state = server.version_id, hash(tuple(waiting))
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
    differing = surfaces.tools_not_in(db, current.surface_id, steps[0].surface_ids[0])
    held = {}
    for name, severity in versions.tool_severities(db, [step.id for step in steps]):
        if name in differing and severity is Severity.SECURITY:
            held[name] = Hold.SECURITY
        elif name in differing and severity is not Severity.COSMETIC:
            held.setdefault(name, Hold.CHANGED)
    return held
