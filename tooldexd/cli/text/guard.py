"""Prints where the guard is in force, and what it holds."""

from __future__ import annotations

from collections.abc import Collection
from itertools import groupby
from typing import TYPE_CHECKING

from tooldexd.cli.terminal.output import (
    GREEN,
    RED,
    YELLOW,
    Span,
    bold,
    dim,
    echo,
    heading,
    paragraph,
)
from tooldexd.cli.text.gaps import gaps_of, print_gaps, qualified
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
        if each.installed:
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
    for (server_id, reason), group in groupby(
        reply["holds"], lambda each: (each["server_id"], each["reason"])
    ):
        first, *others = group
        tools = [one_line(each["tool"] or "all tools", 60) for each in (first, *others)]
        paragraph(bold(server_id), f"  {some_of(tools, MAX_TOOLS_NAMED)}", indent=4, lead="  •")
        cause = f"{first['state'].capitalize()}, because {Hold(reason).cause}."
        paragraph(f"{cause} ", dim(f"`{first['next_step']}`"), indent=4)
        if agents := first["not_enforced_in"]:
            paragraph(Span(f"Not enforced in {some_of(agents)}.", YELLOW), indent=4)
    print_gaps(gaps_of(reply))
