"""Finds the changes between two versions that a comparison of only those two would hide."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from tooldexd.analysis.undone import mark_undone
from tooldexd.analysis.values import canonical
from tooldexd.judging.changes import judge, tools_named_by
from tooldexd.model.change import Change, Severity, rank_of
from tooldexd.model.surface import Surface
from tooldexd.store.queries import surfaces, versions
from tooldexd.store.queries.versions import Step
from tooldexd.store.tables import ServerRow

# A step costs a diff, and a clock in a description makes one at every probe. The first limit holds
# for each tool and severity, so that such a tool cannot crowd out a change to another.
MAX_SIMILAR_STEPS = 25
MAX_STEPS = 100

# A tool's name, or None for anything else of the server.
Changed = str | None


@dataclass(frozen=True, slots=True)
class Interim:
    changes: Sequence[Change] = ()
    # The steps that were not compared.
    left_out: Sequence[Step] = ()


def find_interim(
    db: Session, server: ServerRow, steps: Sequence[Step], overall: Sequence[Change], now: Surface
) -> Interim:
    """Compare the steps one by one. `overall` is the diff of their ends, and `now` the latest."""
    if len(steps) < 2:
        return Interim()
    subjects = versions.changed_subjects(db, server.key, steps[0].number, steps[-1].number)
    chosen = choose_steps(steps, subjects)
    loaded = surfaces.load_many(db, (key for step in chosen for key in step.surface_ids))
    judged = {}
    for step in chosen:
        old, new = (loaded[key] for key in step.surface_ids)
        judged[step.number] = judge(
            db, server.id, old, new, step.access_id, step.circumstances
        ).changes
    compared = set(map(_comparison, chosen))
    left_out = [step for step in steps if _comparison(step) not in compared]
    hidden = hidden_changes(judged, overall, is_complete=not left_out)
    changes = [
        replace(change, message=f"{change.message} (in v{step.number})")
        for step in chosen
        if hidden[step.number]
        for change in mark_undone(hidden[step.number], loaded[step.surface_ids[0]], now)
    ]
    return Interim(changes, left_out)


def choose_steps(steps: Sequence[Step], subjects: Mapping[int, Collection[Changed]]) -> list[Step]:
    """Choose the steps to compare, oldest first. `subjects` says what each version changed.

    The worst are preferred, then those that change what seldom changes, then the latest.
    """
    distinct = {_comparison(step): step for step in reversed(steps)}.values()
    seen: Counter[tuple[Severity | None, Changed]] = Counter()
    ranked = []
    for step in sorted(distinct, key=lambda step: -step.number):
        kinds = [(step.severity, subject) for subject in subjects.get(step.number) or [None]]
        seen.update(kinds)
        if min(seen[kind] for kind in kinds) <= MAX_SIMILAR_STEPS:
            ranked.append((step, kinds))
    ranked.sort(key=lambda each: (rank_of(each[0].severity), min(seen[kind] for kind in each[1])))
    return sorted((step for step, _ in ranked[:MAX_STEPS]), key=lambda step: step.number)


def hidden_changes(
    judged: Mapping[int, Sequence[Change]], overall: Sequence[Change], *, is_complete: bool
) -> dict[int, list[Change]]:
    """Return, for each step, the changes that `overall` and the earlier steps do not show.

    A mild change that only restores a value, or whose result still stands, shows nothing new.
    That can be told only if `judged` has every step, as `is_complete` says.
    """
    last_changed = {
        owner: number
        for number, changes in judged.items()
        for change in changes
        for owner in (change.owner, *((change.subject, name) for name in tools_named_by(change)))
    }
    shown = set(map(_outcome, overall))
    replaced: set[tuple[object, str, str]] = set()
    hidden: dict[int, list[Change]] = {}
    for number, changes in judged.items():
        hidden[number] = []
        for change in changes:
            is_new_value = (change.owner, change.path, canonical(change.after)) not in replaced
            is_implied = is_complete and (not is_new_value or last_changed[change.owner] == number)
            is_worth_showing = change.severity.at_least(Severity.BREAKING) or not is_implied
            if is_worth_showing and (outcome := _outcome(change)) not in shown:
                shown.add(outcome)
                hidden[number].append(change)
        replaced.update(
            (c.owner, c.path, canonical(c.before)) for c in changes if c.before is not None
        )
    return hidden


def _comparison(step: Step) -> tuple[object, ...]:
    return step.surface_ids, step.access_id, step.circumstances


def _outcome(change: Change) -> tuple[object, ...]:
    values = canonical([change.after, change.also_new])
    return change.rule, change.severity, change.owner, change.path, values
