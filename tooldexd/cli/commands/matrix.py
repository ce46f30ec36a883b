"""Implements `matrix`."""

from __future__ import annotations

import csv
import sys
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.client import connect
from tooldexd.cli.completion import agent_names
from tooldexd.cli.parameters import (
    AtOption,
    JsonFlag,
    ServerFilter,
    new_app,
    reject_flags,
    text_option,
)
from tooldexd.cli.terminal.output import (
    YELLOW,
    Part,
    Span,
    coloured,
    dim,
    echo,
    escape_line,
    terminal_width,
)
from tooldexd.cli.terminal.tables import COLUMN_GAP, table
from tooldexd.cli.text.access import (
    ACCESS_HELP,
    ACCESS_VALUES,
    deciding_rule,
    destructive_mark,
    print_auto_note,
)
from tooldexd.cli.text.gaps import gaps_of, print_answer, warn_of_gaps
from tooldexd.model.text import without_formulas

if TYPE_CHECKING:
    from tooldexd.cli.replies import CellJson, MatrixHoldJson, MatrixJson


app = new_app()

_MARKS = {access: mark for access, (mark, _) in ACCESS_VALUES.items()}
_MARKS |= {"held": "H", "blocked": "B"}


@app.command(epilog=ACCESS_HELP)
def matrix(
    query: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="Only tools with this in their name.")
    ] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            "--agent", metavar="AGENT", autocompletion=agent_names, help="Only these. Repeatable."
        ),
    ] = None,
    server: ServerFilter = None,
    access: Annotated[
        str | None,
        text_option("ACCESS", "Only tools to which an agent has this access.", "--access"),
    ] = None,
    destructive: Annotated[
        bool, typer.Option("--destructive", help="Only destructive tools, by their hint or name.")
    ] = False,
    at: AtOption = None,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print CSV that is safe to open in a spreadsheet.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show every agent's access to every tool."""
    if as_json:
        reject_flags("with --json", {"--csv": as_csv})
    filters = {"q": query, "server": server, "access": access, "destructive": destructive or None}
    reply: MatrixJson = connect().get("/api/policy/matrix", agent=agent, at=at, **filters)
    if not (reply["tools"] or as_json or as_csv):
        echo(_why_empty(is_filtered=bool(agent) or any(filters.values()), is_past=bool(at)))
    if as_csv:
        _print_csv(reply)
        warn_of_gaps(gaps_of(reply))
    else:
        print_answer(reply, as_json, _print_matrix)


def _why_empty(*, is_filtered: bool, is_past: bool) -> str:
    tool = "such a tool" if is_filtered else "a server whose tools are known"
    if is_past:
        return f"No agent loaded {tool} at that time."
    return f"No agent loads {tool}. `tooldexctl agents` lists them, with their servers."


def _print_csv(reply: MatrixJson) -> None:
    agents = [agent["id"] for agent in reply["agents"]]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["tool", *map(_escape_csv_cell, agents)])
    for key in reply["tools"]:
        cells = (reply["matrix"][agent]["tools"][key] for agent in agents)
        writer.writerow([_escape_csv_cell(key), *(cell["effective_access"] for cell in cells)])


def _escape_csv_cell(text: str) -> str:
    return without_formulas(escape_line(text))


def _print_matrix(reply: MatrixJson) -> None:
    """Print tools in blocks, each under only the agents that load them."""
    # A daemon that has not been restarted since an upgrade lacks the field.
    reasons, holds = reply.get("destructive", {}), reply.get("holds", {})
    blocks: dict[tuple[str, ...], dict[str, list[CellJson]]] = defaultdict(dict)
    for key in reply["tools"]:
        cells = {agent: row["tools"][key] for agent, row in reply["matrix"].items()}
        loaded = {a: c for a, c in cells.items() if c["effective_access"] != "not_configured"}
        blocks[tuple(loaded)][key] = list(loaded.values())
    for number, (agents, tools) in enumerate(blocks.items()):
        if number:
            echo()
        _print_block(agents, tools, {key: _risk(reasons.get(key), holds.get(key)) for key in tools})
    print_auto_note(
        (agent, cell) for agent, row in reply["matrix"].items() for cell in row["tools"].values()
    )


def _risk(reason: str | None, hold: MatrixHoldJson | None) -> Span:
    """Mark a destructive tool, and one that the guard would stop if it were in force."""
    mark = destructive_mark(reason)
    if not hold or hold["enforced"]:
        return mark
    words = f"{'blocked' if hold['state'] == 'blocked' else 'would be held'}, but no guard"
    return Span(", ".join(filter(None, [mark.text, words])), mark.style or YELLOW)


def _shown(cell: CellJson) -> str:
    """Return what becomes of a call. The guard is not asked about one that the client denies."""
    access = cell["effective_access"]
    return access if access == "denied" else cell.get("guard") or access


def _print_block(
    agents: tuple[str, ...], tools: dict[str, list[CellJson]], risks: dict[str, Span]
) -> None:
    widest_word = max(map(len, _MARKS))
    needed_width = max(map(len, tools)) + sum(
        max(len(name), widest_word) + len(COLUMN_GAP) for name in agents
    )
    needed_width += max(len(risk.text) + len(COLUMN_GAP) for risk in risks.values())
    if len(agents) > 1 and needed_width > (terminal_width() or needed_width):
        _print_compactly(agents, tools, risks)
        return
    rows: list[list[Part]] = [
        [
            key,
            *(coloured(_shown(cell)) for cell in cells),
            risks[key],
            _decider(cells[0]) if len(cells) == 1 else "",
        ]
        for key, cells in tools.items()
    ]
    table(["TOOL", *agents, "RISK", "DECIDED BY"], rows, cut_last=True)


def _decider(cell: CellJson) -> Part:
    return deciding_rule(cell) if _shown(cell) == cell["effective_access"] else dim("the guard")


def _print_compactly(
    agents: tuple[str, ...], tools: dict[str, list[CellJson]], risks: dict[str, Span]
) -> None:
    numbers = [str(number) for number in range(1, len(agents) + 1)]
    table(["", ""], zip(numbers, agents, strict=True))
    rows: list[list[Part]] = [
        [key, *(_mark(_shown(cell)) for cell in cells), risks[key]] for key, cells in tools.items()
    ]
    table(["TOOL", *numbers, "RISK"], rows)
    echo(dim("  ".join(f"{mark} {access}" for access, mark in _MARKS.items())))


def _mark(access: str) -> Part:
    return coloured(access, _MARKS[access])
