"""Implements `pin`."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tooldexd.cli.client import connect, server_route
from tooldexd.cli.failures import ExitCode
from tooldexd.cli.parameters import (
    JsonFlag,
    ServerArgument,
    Yes,
    new_app,
    reject_flags,
    text_option,
)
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
    print_json,
)
from tooldexd.cli.terminal.questions import confirm_edits
from tooldexd.cli.text.formatting import format_command
from tooldexd.folders import locate_folders
from tooldexd.model.errors import BadInput
from tooldexd.model.text import path_text

if TYPE_CHECKING:
    from tooldexd.cli.replies import PinEditJson, PinPlanJson
    from tooldexd.files.editing import FileEdit


app = new_app()


@dataclass(slots=True)
class _File:
    planned: PinEditJson
    edit: FileEdit | None = None
    # Why it is left as it is.
    refusal: str | None = None
    # Set once it has been edited.
    backup: Path | None = None


@app.command()
def pin(
    server: ServerArgument,
    to: Annotated[
        str | None,
        text_option(
            "V", "A version such as v3, a release or a WHEN. By default, what is installed."
        ),
    ] = None,
    with_dependencies: Annotated[
        bool, typer.Option("--with-dependencies", help="Also add the flag that fixes those.")
    ] = False,
    write: Annotated[bool, typer.Option("--write", help="Make the edits.")] = False,
    yes: Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the edits that hold a server at one release of its package, or make them."""
    if not write:
        reject_flags("without --write", {"--yes": yes})
    elif as_json and not yes:
        raise BadInput("With --json, nothing can be shown and asked. Add --yes, or leave one out.")
    plan: PinPlanJson = connect().get(
        server_route(server, "pin"), to=to, with_dependencies=with_dependencies
    )
    files = [_prepare(plan, each) for each in plan["edits"]]
    ready = [file for file in files if file.edit]
    if not as_json:
        _print_plan(plan, files)
    if write and ready:
        if not yes:
            confirm_edits(len(ready))
        for file in ready:
            _write(file)
    if as_json:
        print_json(_as_json(plan, files))
    elif write:
        _print_results(files)
    elif ready:
        echo()
        echo(f"To make {'these edits' if ready[1:] else 'this edit'}, add --write.")
    if write and any(file.refusal for file in files):
        raise typer.Exit(ExitCode.FAILURE)


def _prepare(plan: PinPlanJson, planned: PinEditJson) -> _File:
    from tooldexd.discovery.written import written_lines
    from tooldexd.files.editing import EditRefused, ValuePath, plan_replacement, spliced

    start, end = plan["offset"], plan["offset"] + len(plan["old_spec"])

    def choose(data: Any) -> dict[ValuePath, list[str]]:
        lines = written_lines(data, planned["names"], plan["command_digest"])
        words = (line[plan["argument"]] for line in lines)
        return {
            place: spliced(word[:start], plan["new_words"], word[end:]) for place, word in words
        }

    if planned["refusal"]:
        return _File(planned, refusal=planned["refusal"])
    try:
        path = Path(planned["path"])
        return _File(planned, plan_replacement(path, plan["old_spec"], plan["new_words"], choose))
    except EditRefused as error:
        return _File(planned, refusal=str(error))


def _write(file: _File) -> None:
    from tooldexd.files.editing import EditRefused, apply

    assert file.edit is not None
    try:
        file.backup = apply(file.edit, locate_folders(os.environ).backups)
    except EditRefused as error:
        file.refusal = str(error)


def _print_plan(plan: PinPlanJson, files: list[_File]) -> None:
    release = f"{plan['name']} {plan['version']}"
    if files:
        echo(f"To pin {plan['server_id']} to ", bold(release), ":")
    else:
        echo(f"{plan['server_id']} is already pinned to {release}.")
    for file in files:
        lines = ", ".join(map(str, file.edit.lines)) if file.edit else ""
        heading(file.planned["path"], dim(lines and f"  line {lines}"))
        echo(dim(f"  {', '.join(file.planned['server_ids'])}"))
        echo(Span(f"  - {plan['old_spec']}", RED))
        echo(Span(f"  + {' '.join(plan['new_words'])}", GREEN))
        if file.refusal:
            paragraph(Span(f"Make this edit yourself: {file.refusal}.", YELLOW))
    if notes := list(filter(None, [*plan["warnings"], plan["dependency_note"]])):
        echo()
        for note in notes:
            paragraph(Span(note, YELLOW if note in plan["warnings"] else ""), indent=0)


def _print_results(files: list[_File]) -> None:
    if files:
        echo()
    for file in files:
        path = file.planned["path"]
        if not file.backup:
            paragraph(Span(f"{path} was not edited: {file.refusal}.", YELLOW), indent=0)
            continue
        paragraph(f"Edited {path}. ", dim(f"Its backup is {path_text(file.backup)}."), indent=0)
        if file.planned["needs_trust"]:
            trust = format_command("trust", file.planned["server_ids"][0])
            paragraph(f"An edit withdraws trust. To have it probed again, run {trust}.")
    if any(file.backup for file in files):
        echo("A client that is running keeps its old copy until you restart it.")


def _as_json(plan: PinPlanJson, files: list[_File]) -> dict[str, object]:
    """Return the plan with each file's outcome."""
    edits = [
        {
            **file.planned,
            "lines": file.edit.lines if file.edit else [],
            "refusal": file.refusal,
            "written": file.backup is not None,
            "backup": file.backup and path_text(file.backup),
        }
        for file in files
    ]
    return {**plan, "edits": edits}
