"""Implements `servers`, `show`, `tools` and `files`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.client import connect, server_route
from tooldexd.cli.paging import fetch_pages, note_more
from tooldexd.cli.parameters import (
    AtOption,
    JsonFlag,
    LimitOption,
    ServerArgument,
    ServerFilter,
    new_app,
    text_option,
)
from tooldexd.cli.terminal.output import (
    RED,
    YELLOW,
    Part,
    Span,
    coloured,
    dim,
    echo,
    heading,
    paragraph,
    print_json,
    print_reply,
    terminal_width,
)
from tooldexd.cli.terminal.tables import table
from tooldexd.cli.text.formatting import format_command, local_time, single_line, tokens
from tooldexd.cli.text.gaps import gaps_of, print_answer, print_gaps
from tooldexd.cli.text.servers import (
    package_text,
    print_extras,
    print_server,
    print_tools,
    status_word,
)
from tooldexd.model.hints import FIX_SKIPPED_FILE
from tooldexd.model.surface import EXTRA_SUBJECTS
from tooldexd.model.text import plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import (
        FileListJson,
        FoundToolJson,
        ServerListJson,
        ServerViewJson,
        ToolPageJson,
    )


app = new_app()

# What the columns of `servers` take, from the status to the mode.
_WIDTH_BESIDE_NAME = 50

Full = Annotated[bool, typer.Option("--full", help="Whole descriptions, and parameters.")]


@app.command()
def servers(
    status: Annotated[
        str | None,
        text_option(
            "STATUS",
            "Only this status, or `outage`, `overdue`, `stale`, `malware` or `removed`.",
            "--status",
        ),
    ] = None,
    at: AtOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List every server, with its status and token cost."""
    reply = connect().get("/api/servers", status=status, at=at, tools=as_json)
    print_answer(reply, as_json, partial(_print_servers, status=status))


@app.command()
def show(
    server: ServerArgument, at: AtOption = None, full: Full = False, as_json: JsonFlag = False
) -> None:
    """Show one server: its entry, its last probe and its tools."""
    describe = partial(print_server, full=full, is_past=bool(at))
    print_reply(connect().get(server_route(server), at=at), as_json, describe)


@app.command()
def tools(
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUERY", help="Words that must all be there, or a '\"phrase\"'."),
    ] = None,
    server: ServerFilter = None,
    at: AtOption = None,
    full: Full = False,
    limit: LimitOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Search tools, prompts and templates by name, description and parameters."""
    words = " ".join(query or ())
    reply: ToolPageJson = fetch_pages(
        connect(), "/api/tools", "tools", limit or 0, q=words, server=server, at=at
    )
    if as_json:
        print_json(reply)
        return
    extras = dict(
        zip(EXTRA_SUBJECTS, (reply.get("prompts"), reply.get("resource_templates")), strict=True)
    )
    if reply["tools"]:
        print_tools([(_server_of(tool), tool) for tool in reply["tools"]], full=full)
        note_more(reply, reply["tools"], "tools")
    elif any(extras.values()):
        echo(f"No known tool has {words!r}.")
    elif words:
        paragraph(
            f"No known tool has {words!r} in its name, description or parameters. Try fewer words.",
            indent=0,
        )
    elif any(gap["kind"] == "removed" for gap in gaps_of(reply)):
        echo(
            f"Only configured servers are searched. {format_command('show', server)} has its tools."
        )
    else:
        echo("No tools are known. `tooldexctl servers` shows the status of each server.")
    for subject, found in extras.items():
        if found:
            heading(plural(len(found), subject.noun))
            print_extras(subject, [(_server_of(e), e["definition"]) for e in found], full=full)
    print_gaps(gaps_of(reply))


@app.command()
def files(
    every: Annotated[bool, typer.Option("--all", "-a", help="Also those that are absent.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the config files that are read, with their errors and warnings."""
    print_reply(connect().get("/api/files"), as_json, partial(_print_files, every=every))


def _server_of(tool: FoundToolJson) -> str:
    """Name a tool's server, and its status unless that is a current listing."""
    status = tool.get("probe_status", "found")
    if status == "found" and tool.get("overdue"):
        status = "overdue"
    return tool["server_id"] + ("" if status == "found" else f" ({status})")


def _print_servers(reply: ServerListJson, *, status: str | None) -> None:
    then = f" at {local_time(reply['at'])}" if reply["at"] else ""
    if status and not reply["servers"]:
        echo(f"No server has the status {status}{then}.")
        return
    if not reply["servers"]:
        advice = "`tooldexctl files --all` shows where tooldexd looked."
        echo(
            f"No server was known{then}. "
            + ("`tooldexctl events` shows when each was added." if then else advice)
        )
        return
    needed = max(len(server["id"]) for server in reply["servers"]) + _WIDTH_BESIDE_NAME
    is_narrow = needed > (terminal_width() or needed)
    table(
        ["SERVER", "STATUS", "TOOLS", "TOKENS", "VER", "MODE", "PACKAGE", "CLIENT STATUS", "NOTE"],
        (
            [
                server.get("short_name", server["id"]) if is_narrow else server["id"],
                *_server_row(server),
            ]
            for server in reply["servers"]
        ),
        right={"TOOLS", "TOKENS", "VER"},
        cut_last=True,
    )
    counts = f"{plural(reply['total'], 'server')}, {plural(reply['total_tools'], 'tool')}"
    echo()
    echo(f"{counts}, {tokens(reply['total_tokens'])}{then}.")


def _server_row(server: ServerViewJson) -> list[Part]:
    listed = server["version"] or server["tools_from"]
    notes = [
        "Its tools are stale." if server["stale"] else None,
        f"Tools from its {server['tools_from']}."
        if server["tools_from"] not in (None, "probe")
        else None,
        server["probe_error"],
        server["same_as"] and f"Counted under {server['same_as']}.",
    ]
    return [
        status_word(server),
        f"{server['tool_count']:,}" if listed else "-",
        f"{server['tokens']:,}" if listed else "-",
        f"v{server['version']}" if server["version"] else "-",
        server["mode"],
        package_text(server),
        server["connection_status"] or "",
        single_line(" ".join(filter(None, notes))),
    ]


def _print_files(reply: FileListJson, *, every: bool) -> None:
    shown = [file for file in reply["files"] if every or file["status"] != "not_found"]
    if shown:
        rows: list[list[Part]] = [
            [
                file["client"],
                Span("skipped", RED) if file.get("skipped") else coloured(file["status"]),
                str(file["server_count"] or "-"),
                file["path"],
            ]
            for file in shown
        ]
        table(["CLIENT", "STATUS", "SERVERS", "FILE"], rows, right={"SERVERS"})
    for file in shown:
        duplicates = [f"{name!r} is in it more than once." for name in file["in_file_duplicates"]]
        if file["error"] or file["warnings"] or duplicates:
            heading(file["path"], dim(f"  {file['client']}"))
            paragraph(Span(file["error"] or "", RED))
            if file.get("skipped"):
                paragraph(dim(FIX_SKIPPED_FILE))
            for warning in (*file["warnings"], *duplicates):
                paragraph(Span(warning, YELLOW))
    if reply["duplicates"]:
        heading("In more than one place")
        for duplicate in reply["duplicates"]:
            paragraph(duplicate)
    if absent := len(reply["files"]) - len(shown):
        if shown:
            echo()
        places = plural(absent, "other place" if shown else "place")
        echo(f"No file is in {places}. --all lists them.")
