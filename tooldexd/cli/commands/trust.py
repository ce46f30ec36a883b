"""Implements `trust` and `untrust`."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.client import DaemonClient, connect, server_route
from tooldexd.cli.failures import CommandFailed
from tooldexd.cli.parameters import (
    AnyServer,
    JsonFlag,
    ProjectOption,
    Yes,
    absolute_path,
    new_app,
    reject_flags,
)
from tooldexd.cli.prompts.trust import ask_trust, digests_of, preview_trust, print_entries
from tooldexd.cli.terminal.output import echo, echo_stderr, paragraph, print_json, print_reply
from tooldexd.cli.terminal.questions import can_ask
from tooldexd.cli.text.formatting import format_command
from tooldexd.cli.text.probes import print_probe
from tooldexd.cli.text.servers import client_note
from tooldexd.model.errors import Ambiguous, BadInput
from tooldexd.model.status import Mode
from tooldexd.model.text import plural, some_of

if TYPE_CHECKING:
    from tooldexd.cli.replies import ProjectListJson, TrustedJson, TrustItemJson, UntrustedJson


app = new_app()

MAX_NAMED = 6


@app.command()
def trust(
    server: AnyServer = None,
    project: ProjectOption = None,
    every: Annotated[
        bool, typer.Option("--all", "-a", help="Every waiting entry, in all known projects.")
    ] = False,
    mode: Annotated[
        Mode | None, typer.Option("--mode", metavar="MODE", help="Also set this mode.")
    ] = None,
    yes: Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Let tooldexd start a project's entries, as they are written now.

    By default, those of the project that you are in. Each is shown first, with nothing masked, and
    identical ones once.
    """
    if every:
        reject_flags("with --all", {"SERVER": server, "--project": project})
    selection, client = {} if every else _selection(server, project), connect()
    if project:
        _add_if_unknown(client, selection["project"])
    entries = preview_trust(client, selection)
    if server and yes and entries[1:]:
        # The same words can run other code in a project that the user did not think of.
        raise Ambiguous(server, [entry["server_id"] for entry in entries])
    waiting = [entry for entry in entries if (mode and not every) or not entry["trusted"]]
    if not waiting:
        if as_json:
            print_json({"trusted": [], "results": []})
        else:
            _print_nothing_to_trust(client, entries, selection)
        return
    digests, chosen = _confirm_trust(waiting, mode, yes)
    print_reply(
        client.post("/api/trust", {"digests": digests, "mode": chosen}), as_json, _print_trusted
    )


@app.command()
def untrust(
    server: AnyServer = None, project: ProjectOption = None, as_json: JsonFlag = False
) -> None:
    """Withdraw trust; by default from the project that you are in.

    Only tooldexd stops starting the entries. A client that loads them still runs them.
    """
    selection = _selection(server, project)
    client = connect()
    reply = client.post("/api/untrust", selection)
    print_reply(reply, as_json, partial(_print_untrusted, client, selection=selection))


def _selection(server: str | None, project: str | None) -> dict[str, str]:
    if server:
        reject_flags("with a SERVER", {"--project": project})
        return {"server": server}
    return (
        {"project": str(absolute_path(project))}
        if project
        else {"start_folder": str(absolute_path("."))}
    )


def _add_if_unknown(client: DaemonClient, folder: str) -> None:
    reply: ProjectListJson = client.get("/api/projects")
    known = {project["path"] for project in reply["projects"]}
    if os.path.realpath(folder) not in known:
        client.post("/api/projects", {"path": folder})
        echo_stderr(f"Added {folder} as a project.")


def _confirm_trust(
    entries: list[TrustItemJson], mode: Mode | None, yes: bool
) -> tuple[dict[str, str], str | None]:
    if yes:
        print_entries(entries)
        return digests_of(entries), mode
    if not can_ask():
        names = some_of([entry["server_id"] for entry in entries], MAX_NAMED)
        raise BadInput(
            f"Nothing was trusted: there is no terminal on which to ask about {names}. "
            "Run this in one, or add --yes."
        )
    digests, chosen = ask_trust([{**entry, "mode": mode or entry["mode"]} for entry in entries])
    if not digests:
        raise CommandFailed("Nothing was trusted.")
    return digests, chosen or mode


def _print_nothing_to_trust(
    client: DaemonClient, entries: list[TrustItemJson], selection: dict[str, str]
) -> None:
    if not selection:
        echo("No entry waits for trust.")
        return
    if entries:
        echo(f"Trusted already: {', '.join(entry['server_id'] for entry in entries)}")
        return
    echo(f"No entry that needs trust is known in {next(iter(selection.values()))}.")
    if "start_folder" in selection:
        echo("If this is a project that tooldexd has not seen, run `tooldexctl trust --project .`")
    others = [e for e in preview_trust(client, {}) if not e["trusted"]]
    if others:
        echo("These entries of other projects need trust:")
    for entry in others[:MAX_NAMED]:
        echo("  ", format_command("trust", entry["server_id"]))
    if others[MAX_NAMED:]:
        echo(
            f"  And {len(others) - MAX_NAMED:,} more. `tooldexctl trust --all` asks about them all."
        )


def _print_trusted(reply: TrustedJson) -> None:
    count = len(reply["trusted"])
    until = "it is" if count == 1 else "they are"
    echo(f"Trusted {plural(count, 'entry', 'entries')}, until {until} edited.")
    width = max((len(result["server_id"]) for result in reply["results"]), default=0)
    worked = [result for result in reply["results"] if result["status"] == "found"]
    left_out = worked[MAX_NAMED:]
    for result in reply["results"]:
        if result not in left_out:
            print_probe(result, width)
    if left_out:
        echo(f"And {len(left_out):,} more listed their tools.")


def _print_untrusted(client: DaemonClient, reply: UntrustedJson, selection: dict[str, str]) -> None:
    for name in reply["untrusted"]:
        echo(f"{name} is no longer trusted. Its history stays.")
        paragraph(client_note(client.get(server_route(name), tools=False)))
    if not reply["untrusted"]:
        subject = next(iter(selection.values()))
        echo(
            f"{subject} was not trusted."
            if "server" in selection
            else f"Nothing in {subject} was trusted."
        )
