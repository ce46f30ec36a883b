"""Lists the changes between two surfaces."""

from collections.abc import Iterator, Set
from dataclasses import replace

from tooldexd.analysis.pairing import Pairing, pair_tools
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.schema.shapes import Budget
from tooldexd.analysis.values import quoted
from tooldexd.analysis.verdicts.extras import extra_changes
from tooldexd.analysis.verdicts.fields import field_changes
from tooldexd.analysis.verdicts.hints import hints_first_added
from tooldexd.analysis.verdicts.risks import RiskChecker
from tooldexd.analysis.verdicts.wording import text_change
from tooldexd.model.change import Change, Severity
from tooldexd.model.surface import EXTRA_SUBJECTS, Subject, Surface, Tool, tool_name

# Work allowed for one diff, on top of an allowance for the size of its schemas.
BASE_BUDGET_STEPS = 150_000


def diff_surfaces(old: Surface, new: Surface, only: Set[str] | None = None) -> list[Change]:
    """List the changes, worst first and then by tool.

    The list is empty exactly when the two have the same fingerprint. With `only`, changes to
    anything but the tools of those names may be left out, which saves judging them.
    """
    risks = RiskChecker(old, new)
    budget = Budget(BASE_BUDGET_STEPS)
    pairing = _pairing(old, new, only)
    changes = [
        replace(change, tool=tool_name(tool))
        for tool, found in _by_tool(pairing, risks, budget, hints_first_added(old, new))
        for change in found
    ]
    for subject in EXTRA_SUBJECTS if only is None else ():
        changes += extra_changes(subject, old, new, risks, budget)
    if old.instructions != new.instructions:
        texts = old.instructions, new.instructions
        rule = ChangeRule.INSTRUCTIONS_CHANGED
        edit = text_change(rule, "instructions", "The instructions text", *texts)
        verdicts = risks.of_text(*({"instructions": text} for text in texts))
        changes += (replace(change, subject=Subject.SERVER) for change in (edit, *verdicts))
    ranks = {severity: severity.rank for severity in Severity}
    return sorted(changes, key=lambda change: (ranks[change.severity], change.tool or ""))


def _pairing(old: Surface, new: Surface, only: Set[str] | None) -> Pairing:
    # What became of a name that came or went depends on all the other tools.
    if only is None or not only.isdisjoint(old.tool_names ^ new.tool_names):
        return pair_tools(old.tools, new.tools)
    return pair_tools(*([t for t in side.tools if tool_name(t) in only] for side in (old, new)))


def _by_tool(
    pairing: Pairing, risks: RiskChecker, budget: Budget, first_hints: bool
) -> Iterator[tuple[Tool, list[Change]]]:
    for tool, successor in pairing.removed:
        hint = f" Its successor may be {quoted(successor)}." if successor else ""
        yield tool, [ChangeRule.TOOL_REMOVED.change("", tool, None, f"Tool removed.{hint}")]
    for was, now in pairing.renamed:
        message = f"Tool removed, and probably renamed: {quoted(tool_name(now))} was added."
        yield was, [ChangeRule.TOOL_RENAMED.change("name", tool_name(was), tool_name(now), message)]
    for was, now in (*pairing.renamed, *pairing.changed):
        fields = field_changes(was, now, budget, first_hints=first_hints)
        yield was, [*risks.of_tool(was, now), *fields]
    for tool in pairing.added:
        yield tool, [ChangeRule.TOOL_ADDED.change("", None, tool, "New tool.")]
    for tool in pairing.copies_added:
        yield (
            tool,
            [ChangeRule.TOOL_DUPLICATED.change("", None, tool, "One more tool has this name.")],
        )
    for tool in (*pairing.added, *pairing.copies_added):
        yield tool, list(risks.of_tool(None, tool))
    for tool in pairing.copies_removed:
        yield (
            tool,
            [ChangeRule.DUPLICATE_REMOVED.change("", tool, None, "One tool fewer has this name.")],
        )
