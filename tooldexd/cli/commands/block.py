"""Implements `block` and `unblock`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from tooldexd.cli.client import connect, server_route
from tooldexd.cli.parameters import JsonFlag, ServerArgument, new_app, text_argument
from tooldexd.cli.terminal.output import YELLOW, Span, echo, heading, paragraph, print_reply
from tooldexd.cli.text.choices import print_off_switches
from tooldexd.model.text import joined_with_and, some_of

if TYPE_CHECKING:
    from tooldexd.cli.replies import BlockedJson, UnblockedJson

app = new_app()

ToolArgument = Annotated[str | None, text_argument("TOOL", "By default, all of them.")]


@app.command()
def block(server: ServerArgument, tool: ToolArgument = None, as_json: JsonFlag = False) -> None:
    """Have the guard refuse a tool, or all of a server's."""
    reply = connect().post(server_route(server, "block"), {"tool": tool})
    print_reply(reply, as_json, _print_blocked)


@app.command()
def unblock(server: ServerArgument, tool: ToolArgument = None, as_json: JsonFlag = False) -> None:
    """Lift a tool's block, or every block of a server."""
    reply = connect().post(server_route(server, "unblock"), {"tool": tool})
    print_reply(reply, as_json, _print_unblocked)


def _print_blocked(reply: BlockedJson) -> None:
    echo(f"Blocked {reply['tool'] or 'all tools'} of {some_of(reply['blocked'])}.")
    if reply["enforced_in"]:
        echo(f"The guard refuses such calls in {joined_with_and(reply['enforced_in'])}.")
    for warning in reply["warnings"]:
        paragraph(Span(warning, YELLOW), indent=0)
    if reply["off_switches"]:
        heading("The clients' own off switches, which need no guard")
        print_off_switches(reply["off_switches"])


def _print_unblocked(reply: UnblockedJson) -> None:
    if not reply["unblocked"]:
        echo("It was not blocked.")
        return
    what = f"the block of {reply['tool']}" if reply["tool"] else "every block, of single tools too,"
    echo(f"Lifted {what} in {some_of(reply['unblocked'])}.")
    if reply["still_held"]:
        echo("The guard still has a reason to hold it. `tooldexctl guard status` says which.")
