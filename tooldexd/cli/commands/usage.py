"""Implements `usage`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tooldexd.cli.client import connect
from tooldexd.cli.parameters import AnyServer, JsonFlag, SinceOption, new_app
from tooldexd.cli.terminal.output import YELLOW, Part, Span, bold, dim, echo, heading, paragraph
from tooldexd.cli.terminal.progress import progress_line
from tooldexd.cli.terminal.tables import table
from tooldexd.cli.text.choices import print_off_switches
from tooldexd.cli.text.formatting import local_time
from tooldexd.cli.text.gaps import print_answer
from tooldexd.model.hints import ON_DEMAND
from tooldexd.model.text import joined_with_and, plural, some_of

if TYPE_CHECKING:
    from tooldexd.cli.replies import LogCoverJson, ServerUsageJson, ToolUsageJson, UsageJson

# Years of logs on a slow disk take minutes.
READ_TIMEOUT = 900.0
_NUMBERS = ("CALLS", "TOKENS")

app = new_app()


@app.command()
def usage(server: AnyServer = None, since: SinceOption = None, as_json: JsonFlag = False) -> None:
    """Show which servers and tools your clients' logs never call, and what they cost."""
    with progress_line() as set_progress:
        set_progress("Reading the clients' logs")
        reply = connect(timeout=READ_TIMEOUT).get("/api/usage", server=server, since=since)
    print_answer(reply, as_json, partial(_print_usage, in_detail=bool(server)))


def _print_usage(reply: UsageJson, *, in_detail: bool) -> None:
    servers = reply["servers"]
    if servers:
        rows = ([s["server_id"], *_cells(s), _unused(s)] for s in servers)
        table(["SERVER", "CALLS", "LAST CALLED", "TOKENS", "NEVER CALLED"], rows, right=_NUMBERS)
    else:
        echo("No client loads a server.")
    for server in servers:
        tools = [each for each in reply["tools"] if each["server_id"] == server["server_id"]]
        if in_detail and tools:
            heading(server["server_id"])
            cells = [[each["tool"], *_cells(each)] for each in tools]
            if (rest := (server["calls"] or 0) - sum(each["calls"] or 0 for each in tools)) > 0:
                cells.append([dim("(not listed now)"), f"{rest:,}", "", ""])
            table(["TOOL", "CALLS", "LAST CALLED", "TOKENS"], cells, right=_NUMBERS, indent=2)
        if server["off_switches"] and (in_detail or server["calls"] == 0):
            what = "the tools that are never called" if server["calls"] else server["server_id"]
            heading(f"To switch off {what}")
            print_off_switches(server["off_switches"])
    lazy = sorted({title for each in servers for title in each["on_demand_in"]})
    notes = [f"* In {joined_with_and(lazy)}. {ON_DEMAND}"] if lazy else []
    if unknown := sorted({title for each in servers for title in each["not_known_in"]}):
        notes.append(f"Calls from {joined_with_and(unknown)} are not known, or not all of them.")
    if not in_detail and any(each["calls"] and each["unused_tools"] for each in servers):
        notes.append("`tooldexctl usage SERVER` names the tools, and how to switch them off.")
    if notes:
        echo()
    for note in notes:
        paragraph(dim(note), indent=0)
    heading("Logs" + (f", from {local_time(reply['since'])} on" if reply["since"] else ""))
    width = max(len(each["title"]) for each in reply["covers"]) + 4
    for each in reply["covers"]:
        paragraph(_cover(each), indent=width, lead=bold(f"  {each['title']}"))


def _cells(row: ServerUsageJson | ToolUsageJson) -> list[Part]:
    calls, tokens = row["calls"], row["tokens"]
    return [
        dim("not known") if calls is None else Span(f"{calls:,}", "" if calls else YELLOW),
        local_time(row["last_called"]),
        "" if tokens is None else f"{'*' * bool(row.get('on_demand_in'))}{tokens:,}",
    ]


def _unused(server: ServerUsageJson) -> str:
    if not server["unused_tools"]:
        return ""
    of_all = plural(server["tool_count"] or 0, "tool")
    return f"{server['unused_tools']:,} of {of_all}, {server['unused_tokens']:,} tokens"


def _cover(cover: LogCoverJson) -> Part:
    if cover["status"] == "missing":
        return dim(f"none in {cover['path']}")
    first, last = (local_time(end)[:10] for end in (cover["first"], cover["last"]))
    read = f"{plural(cover['files'], 'log')} in {cover['path']}" + f", {first} to {last}" * bool(
        first
    )
    if cover["broken_lines"]:
        read += f", without {plural(cover['broken_lines'], 'broken line')}"
    if not cover["unread"]:
        return read
    return Span(f"{read}. Not read, or not in full: {some_of(cover['unread'])}", YELLOW)
