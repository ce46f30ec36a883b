"""Finds the other entries that went through a change, and what sets each of them apart."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sqlmodel import Session

from tooldexd.analysis.rules import ACCESS_RULES, ChangeRule
from tooldexd.analysis.values import canonical
from tooldexd.judging.changes import judge
from tooldexd.model.change import Change, Severity
from tooldexd.reports.views.history import SharedChange
from tooldexd.store.queries import surfaces, versions
from tooldexd.store.queries.versions import Step
from tooldexd.store.tables import ServerRow

# The rules whose verdict can differ between entries with the same surfaces.
_OWN_RULES = (*ACCESS_RULES, ChangeRule.TEXT_CHANGED_IN_PLACE.id)


@dataclass(frozen=True, slots=True)
class Sharing:
    shared: list[SharedChange]
    # The ids of their versions that wait for review.
    waiting: list[int]


def find_sharing(
    db: Session, steps: Sequence[Step], shown: Sequence[Change], among: Collection[int] | None
) -> Sharing:
    """Find the entries that took any of these steps. `among` limits them, by their keys.

    `shown` has the changes of the steps, so that an entry's own can be told from them.
    """
    real = {s.surface_ids: s for s in steps if s.severity and s.severity is not Severity.COSMETIC}
    taken: dict[int, list[Step]] = defaultdict(list)
    for step in real.values() if among is None or among else ():
        alike = versions.same_steps(db, step.server_key, step.surface_ids)
        # Of an entry that flips, the step that waits, or else the latest.
        chosen = {each.server_key: each for each in sorted(alike, key=lambda s: s.unreviewed)}
        for key in chosen.keys() if among is None else chosen.keys() & among:
            taken[key].append(chosen[key])
    entries = [(db.get_one(ServerRow, key), own) for key, own in taken.items()]
    return Sharing(
        shared=[
            _shared(db, server.id, own, shown)
            for server, own in sorted(entries, key=lambda entry: entry[0].id)
            if server.present or any(step.unreviewed for step in own)
        ],
        waiting=[step.id for _, own in entries for step in own if step.unreviewed],
    )


def not_among(changes: Iterable[Change], others: Iterable[Change]) -> list[Change]:
    """Keep the changes that no other equals in every value. A message can name a version."""
    known = set(map(_values, others))
    return [change for change in changes if _values(change) not in known]


def _shared(
    db: Session, server_id: str, steps: Sequence[Step], shown: Sequence[Change]
) -> SharedChange:
    loaded = surfaces.load_many(db, (key for step in steps for key in step.surface_ids))
    agents: set[str] = set()
    own: list[Change] = []
    for step in steps:
        old, new = (loaded[key] for key in step.surface_ids)
        # What the agents' rules add needs no tool to be compared.
        only = None if step.circumstances and step.circumstances.in_place else frozenset[str]()
        verdict = judge(db, server_id, old, new, step.access_id, step.circumstances, only)
        agents.update(verdict.agents)
        own += (change for change in verdict.changes if change.rule in _OWN_RULES)
    return SharedChange(
        server_id=server_id,
        versions=sorted(step.number for step in steps),
        reviewed=not any(step.unreviewed for step in steps),
        agents=sorted(agents),
        changes=not_among(own, shown),
    )


def _values(change: Change) -> tuple[object, ...]:
    values = canonical([change.before, change.after, change.also_new])
    return change.rule, change.severity, change.owner, change.path, values
