"""Prints where the guard is in force, and what it holds."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from tooldexd.cli.terminal.output import (
    GREEN,
    RED,
    YELLOW,
    Span,
    bold,
    bullet,
    dim,
    echo,
    escape_line,
    heading,
    paragraph,
)
from tooldexd.cli.text.gaps import gaps_of, print_gaps, qualified
from tooldexd.model.grouping import group_by
from tooldexd.model.guard import Hold
from tooldexd.model.text import one_line, some_of

if TYPE_CHECKING:
    from tooldexd.cli.guard_state import GuardState

MAX_TOOLS_NAMED = 8


def print_clients(state: GuardState, only: Collection[str] | None = None) -> None:
    shown = [each for each in state.clients if only is None or each.client in only]
    width = max(len(each.title) for each in shown) + 2
    for each in shown:
        word = dim("not installed" if each.found else "client not found")
        if each.installed or each.problem:
            word = Span("in force", GREEN) if each.in_force else Span("not in force", RED)
        not_run = "  (not run against the real client)" * (each.installed and not each.verified)
        echo(bold(each.title.ljust(width)), word, dim(not_run))
        places = (f"Not in {project}: {why}" for project, why in each.off_in.items())
        for line in filter(None, [each.problem, *places]):
            paragraph(Span(line, YELLOW), indent=width)
    if only is None and any(each.found and not each.installed for each in shown):
        echo(dim("`tooldexctl guard install` adds it."))


def print_holds(state: GuardState) -> None:
    if not (reply := state.reply):
        return
    if reply["holds"]:
        heading("Held and blocked")
    else:
        echo()
        scope = " for security" * (reply["guard_holds"] == "security")
        echo(qualified(f"No tool is blocked, or held{scope}", reply))
    alike = group_by(reply["holds"], lambda each: (each["name"], each["reason"]))
    for (name, reason), group in alike.items():
        ids = {each["server_id"] for each in group}
        title = f"{name} ({len(ids):,} entries)" if len(ids) > 1 else group[0]["server_id"]
        tools = list(dict.fromkeys(one_line(each["tool"] or "all tools", 60) for each in group))
        bullet(bold(escape_line(title)), f"  {some_of(tools, MAX_TOOLS_NAMED)}")
        paragraph(f"{Hold(reason).explanation} ", dim(f"`{group[0]['next_step']}`"), indent=4)
        if agents := sorted({agent for each in group for agent in each["not_enforced_in"]}):
            paragraph(Span(f"Not enforced in {some_of(agents)}.", YELLOW), indent=4)
    print_gaps(gaps_of(reply))
