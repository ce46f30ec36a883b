"""Implements `gaps`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tooldexd.cli.client import connect
from tooldexd.cli.parameters import AnyServer, AtOption, JsonFlag, new_app
from tooldexd.cli.terminal.output import echo, print_reply
from tooldexd.cli.text.gaps import print_gap

if TYPE_CHECKING:
    from tooldexd.cli.replies import GapListJson

app = new_app()


@app.command()
def gaps(server: AnyServer = None, at: AtOption = None, as_json: JsonFlag = False) -> None:
    """List what is not known or may be out of date, with the next step."""
    print_reply(connect().get("/api/gaps", server=server, at=at), as_json, _print_gaps)


def _print_gaps(reply: GapListJson) -> None:
    for gap in reply["gaps"]:
        print_gap(gap)
    if not reply["gaps"]:
        echo("No gaps: the files were read, and the listings are current.")
