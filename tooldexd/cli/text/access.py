"""Formats an agent's access to tools, and the rules that decide it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tooldexd.cli.terminal.output import (
    YELLOW,
    Span,
    bullet,
    coloured,
    dim,
    echo,
    paragraph,
    terminal_width,
)
from tooldexd.cli.text.formatting import single_line
from tooldexd.model.text import some_of

if TYPE_CHECKING:
    from tooldexd.cli.replies import AgentToolJson, CellJson, DecidedByJson

# Each value of access, with its mark in a compact matrix and its meaning.
ACCESS_VALUES = {
    "allowed": ("+", "the tool runs without asking"),
    "auto": ("!", "a model decides in your place, so the tool may run without asking"),
    "ask": ("?", "the client asks you first"),
    "partial": ("~", "some uses are allowed, and others are not"),
    "denied": ("x", "the tool cannot be called"),
    "unknown": (".", "the client's files do not say"),
}
ACCESS_HELP = "\b\nAccess:\n" + "\n".join(
    f"  {value:<9}{meaning}" for value, (_, meaning) in ACCESS_VALUES.items()
)


def access_counts(tools: Iterable[AgentToolJson]) -> str:
    """Count tools by access, as in "2 allowed, 5 auto, 1 denied"."""
    counts = Counter(tool["effective_access"] for tool in tools)
    return ", ".join(f"{counts[value]:,} {value}" for value in ACCESS_VALUES if counts[value])


def destructive_mark(reason: str | None) -> Span:
    """Say in a table's cell why a tool counts as destructive, if it does."""
    words = {"marked": "destructive", "by_name": "destructive name"}
    return Span(words.get(reason or "", ""), YELLOW)


def deciding_rule(cell: CellJson | AgentToolJson) -> str:
    """Return the rule behind one tool's access, for a table row.

    A client's default of `auto` is explained in a long sentence. On a terminal it would be cut or
    wrapped in every row, so the row refers to `print_auto_note`.
    """
    if not (decided_by := cell["decided_by"]):
        return ""
    if cell["effective_access"] == "auto" and not decided_by["file"] and terminal_width():
        return "see below"
    return _rule_text(decided_by)


def print_auto_note(cells: Iterable[tuple[str, CellJson | AgentToolJson]]) -> None:
    """Explain `auto`, and print each rule that gives it in full. Cells come with agent ids."""
    agents_by_rule: dict[str, dict[str, None]] = defaultdict(dict)
    for agent, cell in cells:
        if cell["effective_access"] == "auto" and cell["decided_by"]:
            agents_by_rule[_rule_text(cell["decided_by"])][agent] = None
    if not agents_by_rule:
        return
    echo()
    paragraph(coloured("auto"), f": {ACCESS_VALUES['auto'][1]}.", indent=0)
    for rule, agents in agents_by_rule.items():
        bullet(rule)
        paragraph(dim(f"for {some_of(list(agents))}"), indent=6)


def _rule_text(decided_by: DecidedByJson) -> str:
    rule, file = single_line(decided_by["rule"]), decided_by["file"]
    return f"{rule} ({file})" if file else rule
