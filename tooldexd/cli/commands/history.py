"""Implements `history`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from tooldexd.cli.client import connect
from tooldexd.cli.paging import effective_limit, fetch_pages, note_more
from tooldexd.cli.parameters import (
    AnyServer,
    JsonFlag,
    LimitOption,
    SinceOption,
    new_app,
    text_option,
)
from tooldexd.cli.terminal.output import Part, bold, coloured, dim, echo, print_json
from tooldexd.cli.terminal.tables import table
from tooldexd.cli.text.diffs import print_changes
from tooldexd.cli.text.formatting import local_time, single_line
from tooldexd.cli.text.gaps import gaps_of, print_gaps
from tooldexd.cli.text.packages import format_step

if TYPE_CHECKING:
    from tooldexd.cli.replies import VersionPageJson, VersionViewJson


app = new_app()


@app.command()
def history(
    server: AnyServer = None,
    tool: Annotated[
        str | None, text_option("NAME", "Changes to this tool, under any of its names.")
    ] = None,
    since: SinceOption = None,
    limit: LimitOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List the versions of all servers, one server or one tool."""
    query = {"server": server, "tool": tool, "since": since}
    reply: VersionPageJson = fetch_pages(
        connect(), "/api/history", "versions", effective_limit(limit, as_json), **query
    )
    if as_json:
        print_json(reply)
        return
    if reply["versions"]:
        (_print_tool_history if tool else _print_timeline)(reply["versions"])
    elif tool:
        echo(f"No change to a tool called {tool!r} is on record. `tooldexctl tools` has the names.")
    elif since:
        echo(f"No version was first seen since {since}. Leave out --since to see all.")
    else:
        echo(
            "No version is on record. The first comes when a server is listed: `tooldexctl status`."
        )
    print_gaps(gaps_of(reply))
    note_more(reply, reply["versions"], "versions")


def _print_timeline(versions: list[VersionViewJson]) -> None:
    table(
        ["FIRST SEEN", "SERVER", "VER", "CAUSE", "SEVERITY", "TOOLS", "PACKAGE", "SUMMARY"],
        map(_row, versions),
        right={"VER", "TOOLS"},
        cut_last=True,
    )
    if not all(version["reviewed"] for version in versions):
        echo()
        echo(dim("* Not reviewed. Read one with `tooldexctl diff SERVER --to VER`."))


def _row(version: VersionViewJson) -> list[Part]:
    severity = version["severity"]
    back = f"Back to v{version['same_as']}. " if version["same_as"] else ""
    return [
        local_time(version["first_seen"]),
        version["server_id"],
        f"v{version['version']}",
        coloured(version["cause"]),
        coloured(severity, f"{severity or ''}{'' if version['reviewed'] else '*'}"),
        f"{version['tool_count']:,}",
        _releases(version),
        back + single_line(version["summary"]),
    ]


def _releases(version: VersionViewJson) -> str:
    """Name the package, or the first and the last if several have shown these tools."""
    return format_step(version.get("package"), version.get("last_package")) or ""


def _print_tool_history(versions: list[VersionViewJson]) -> None:
    for number, version in enumerate(versions):
        if number:
            echo()
        title = bold(f"{version['server_id']}  v{version['version']}")
        echo(local_time(version["first_seen"]), "  ", title, "  ", coloured(version["cause"]))
        print_changes(version["changes"] or [])
