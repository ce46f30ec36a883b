"""Lists the changes between two surfaces."""

from collections.abc import Iterator, Set
from dataclasses import replace
from functools import partial
from itertools import compress

from tooldexd.analysis.bounds import Budget, bounded_surface, within_bounds
from tooldexd.analysis.pairing import Pair, Pairing, pair_tools
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.values import quoted
from tooldexd.analysis.verdicts.extras import extra_changes, extra_pairs
from tooldexd.analysis.verdicts.fields import field_changes
from tooldexd.analysis.verdicts.hints import hints_first_added
from tooldexd.analysis.verdicts.risks import RiskChecker
from tooldexd.analysis.verdicts.unjudged import too_complex, too_large
from tooldexd.analysis.verdicts.wording import text_change
from tooldexd.model.change import Change, Severity
from tooldexd.model.surface import (
    EXTRA_SUBJECTS,
    Subject,
    Surface,
    tool_name,
)


def diff_surfaces(old: Surface, new: Surface, only: Set[str] | None = None) -> list[Change]:
    """List the changes, worst first and then by tool.

    The list is empty exactly when the two have the same fingerprint. With `only`, changes to
    anything but the tools of those names may be left out, which saves judging them.
    """
    pairs = list(_tool_pairs(_pairing(old, new, only)))
    for subject in EXTRA_SUBJECTS if only is None else ():
        pairs += extra_pairs(subject, old, new)
    if old.instructions != new.instructions:
        was, now = ({"instructions": side.instructions} for side in (old, new))
        pairs.append(Pair(Subject.SERVER, was, now))
    remaining = [pair for pair in pairs if pair.new is not None]
    chosen = within_bounds([pair.sides for pair in remaining])
    judged = {id(pair): pair for pair in compress(remaining, chosen)}
    kept = {id(side) for pair in judged.values() for side in pair.sides}
    risks = RiskChecker(
        *(bounded_surface(side, kept) if judged else Surface() for side in (old, new))
    )
    budget, first_hints = Budget(), hints_first_added(old, new)
    changes: list[Change] = []
    for pair in pairs:
        found = [pair.change] if pair.change else []
        if id(pair) in judged:
            found += _verdicts(pair, risks, budget, first_hints)
        elif pair.new is not None:
            found += too_large(pair.old, pair.new)
        name = None if pair.subject is Subject.SERVER else tool_name(pair.sides[0])
        changes += (replace(change, subject=pair.subject, tool=name) for change in found)
    ranks = {severity: severity.rank for severity in Severity}
    return sorted(changes, key=lambda change: (ranks[change.severity], change.tool or ""))


def _pairing(old: Surface, new: Surface, only: Set[str] | None) -> Pairing:
    # What became of a name that came or went depends on all the other tools.
    if only is None or not only.isdisjoint(old.tool_names ^ new.tool_names):
        return pair_tools(old.tools, new.tools)
    return pair_tools(*([t for t in side.tools if tool_name(t) in only] for side in (old, new)))


def _tool_pairs(pairing: Pairing) -> Iterator[Pair]:
    pair = partial(Pair, Subject.TOOL)
    for tool, successor in pairing.removed:
        hint = f" Its successor may be {quoted(successor)}." if successor else ""
        yield pair(
            tool, None, ChangeRule.TOOL_REMOVED.change("", tool, None, f"Tool removed.{hint}")
        )
    for was, now in pairing.renamed:
        message = f"Tool removed, and probably renamed: {quoted(tool_name(now))} was added."
        names = tool_name(was), tool_name(now)
        yield pair(was, now, ChangeRule.TOOL_RENAMED.change("name", *names, message))
    yield from (pair(was, now) for was, now in pairing.changed)
    for tool in pairing.added:
        yield pair(None, tool, ChangeRule.TOOL_ADDED.change("", None, tool, "New tool."))
    for tool in pairing.copies_added:
        message = "One more tool has this name."
        yield pair(None, tool, ChangeRule.TOOL_DUPLICATED.change("", None, tool, message))
    for tool in pairing.copies_removed:
        message = "One tool fewer has this name."
        yield pair(tool, None, ChangeRule.DUPLICATE_REMOVED.change("", tool, None, message))


def _verdicts(pair: Pair, risks: RiskChecker, budget: Budget, first_hints: bool) -> list[Change]:
    old, new = pair.old, pair.new
    assert new is not None
    if pair.subject in EXTRA_SUBJECTS:
        found = list(extra_changes(old, new, risks, budget))
    elif old is None:
        found = list(risks.of_tool(None, new))
    elif pair.subject is Subject.TOOL:
        found = [
            *risks.of_tool(old, new),
            *field_changes(old, new, budget, first_hints=first_hints),
        ]
    else:
        texts, rule = (old["instructions"], new["instructions"]), ChangeRule.INSTRUCTIONS_CHANGED
        edit = text_change(rule, "instructions", "The instructions text", *texts)
        found = [edit, *risks.of_text(old, new)]
    # What was not compared may hold a safeguard that is dropped.
    cut_short = (c.path for c in found if c.rule == ChangeRule.SCHEMA_TOO_COMPLEX.id)
    if any(path.startswith("inputSchema") for path in cut_short) and too_complex() not in found:
        found.append(too_complex())
    return found
