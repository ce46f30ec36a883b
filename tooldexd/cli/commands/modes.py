"""Implements `mode`, `pause` and `resume`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tooldexd.cli.client import DaemonClient, connect, server_route
from tooldexd.cli.parameters import JsonFlag, ServerArgument, new_app
from tooldexd.cli.terminal.output import bold, dim, echo, escape_line, paragraph, print_reply
from tooldexd.cli.text.servers import client_note

if TYPE_CHECKING:
    from tooldexd.cli.replies import ModeResultJson


app = new_app()

ModeArgument = Literal["scheduled", "on_change", "on_rescan", "manual", "off", "default"]
MODE_MEANINGS = {
    "scheduled": "when it changes, and when its tools are stale",
    "on_change": "when it changes, and in a rescan",
    "on_rescan": "only in a rescan that you ask for",
    "manual": "only when a rescan names it",
    "off": "never",
}
_EPILOG = "\b\ntooldexd starts it:\n" + "\n".join(
    f"  {name:<11}{when}" for name, when in MODE_MEANINGS.items()
)


@app.command(epilog=_EPILOG)
def mode(
    server: ServerArgument,
    choice: Annotated[
        ModeArgument | None,
        typer.Argument(metavar="MODE", help="`default` undoes a choice. Without it, only show."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show or set when tooldexd may start a server.

    A mode changes nothing in the server's client, which still runs it.
    """
    daemon, route = connect(), server_route(server, "mode")
    reply = daemon.post(route, {"mode": choice}) if choice else daemon.get(route)
    print_reply(reply, as_json, partial(_print_mode, daemon))


@app.command()
def pause(as_json: JsonFlag = False) -> None:
    """Stop automatic probes until `resume`, even after a restart."""
    message = "Paused until `tooldexctl resume`. Files are still read, and a rescan still probes."
    print_reply(connect().post("/api/pause"), as_json, lambda _: echo(message))


@app.command()
def resume(as_json: JsonFlag = False) -> None:
    """End a pause, and run the probes that became due."""
    message = "Resumed. Probes that became due are running now."
    print_reply(connect().post("/api/resume"), as_json, lambda _: echo(message))


def _print_mode(daemon: DaemonClient, reply: ModeResultJson) -> None:
    name, mode = reply["server_id"], reply["mode"]
    when = "never starts it" if mode == "off" else f"starts it {MODE_MEANINGS[mode]}"
    paragraph(escape_line(name), " is ", bold(mode), f". tooldexd {when}.", indent=0)
    paragraph(dim(reply["mode_reason"]))
    if mode in ("manual", "off"):
        paragraph(client_note(daemon.get(server_route(name), tools=False)))
    for twin in reply["twins"]:
        advice = " starts the same server in a less strict mode. Give it this mode too."
        paragraph(escape_line(twin), advice, indent=0)
