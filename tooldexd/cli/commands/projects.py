"""Implements `project add`, `project remove` and `project list`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Annotated

from tooldexd.cli.client import connect
from tooldexd.cli.parameters import JsonFlag, absolute_path, new_app, text_argument
from tooldexd.cli.terminal.output import echo, heading, print_reply
from tooldexd.cli.terminal.tables import table
from tooldexd.cli.text.formatting import format_command
from tooldexd.model.text import plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import ProjectListJson


app = new_app()
project = new_app(help="The projects whose config files are read.", no_args_is_help=True)
app.add_typer(project, name="project")


@project.command()
def add(
    folder: Annotated[str, text_argument("DIR", "The project's folder.")] = ".",
    as_json: JsonFlag = False,
) -> None:
    """Read a project's config files from now on. Its entries start only once trusted."""
    path = str(absolute_path(folder))
    reply: ProjectListJson = connect().post("/api/projects", {"path": path})
    print_reply(reply, as_json, lambda _: _print_added(reply, os.path.realpath(path)))


@project.command()
def remove(
    folder: Annotated[str, text_argument("PATH", "A folder or a --config file.")],
    as_json: JsonFlag = False,
) -> None:
    """Stop reading a project, a start folder or a --config file. Its history stays."""
    path = str(absolute_path(folder))
    reply: ProjectListJson = connect().delete("/api/projects", path=path)
    print_reply(reply, as_json, lambda _: _print_removed(reply, os.path.realpath(path)))


@project.command("list")
def list_projects(as_json: JsonFlag = False) -> None:
    """List every project, with how tooldexd found it."""
    print_reply(connect().get("/api/projects"), as_json, _print_projects)


def _print_added(reply: ProjectListJson, path: str) -> None:
    count = sum(each["server_count"] for each in reply["projects"] if each["path"] == path)
    if count:
        echo(f"Added {path}, which has {plural(count, 'server')}.")
        echo(f"To let them start: {format_command('trust', '--project', path)}")
    else:
        echo(f"Added {path}. It has no server yet, and is watched for one.")


def _print_removed(reply: ProjectListJson, path: str) -> None:
    echo(f"Removed {path}. Its history stays.")
    for each in reply["projects"]:
        if each["path"] == path:
            echo(f"It is still read, since it is also known from {each['origin']}.")


def _print_projects(reply: ProjectListJson) -> None:
    rows = [
        [each["path"], str(each["server_count"]), each["origin"], "" if each["exists"] else "gone"]
        for each in reply["projects"]
    ]
    if rows:
        table(["PROJECT", "SERVERS", "FROM", "NOTE"], rows, right={"SERVERS"})
    else:
        echo("No project is known. `tooldexctl project add DIR` adds one.")
    others = {"Start folders": reply["start_folders"], "--config files": reply["config_files"]}
    for title, paths in others.items():
        if paths:
            heading(title)
        for path in paths:
            echo("  ", path)
