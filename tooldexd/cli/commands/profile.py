"""Implements `profile`."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from tooldexd.cli.client import connect, server_route
from tooldexd.cli.completion import server_names
from tooldexd.cli.output_file import STANDARD_STREAM, check_target, write_output
from tooldexd.cli.parameters import AtOption, TimeoutOption, new_app, reject_flags, text_option
from tooldexd.cli.terminal.output import echo, print_json
from tooldexd.cli.text.gaps import server_gaps, warn_of_gaps
from tooldexd.model.errors import BadInput
from tooldexd.model.text import plural

app = new_app()

DEFAULT_FILE = "mcp-tool-profile.json"
EXAMPLES = """\b
Examples:
  tooldexctl profile github --at yesterday
  tooldexctl profile --url https://example.com/mcp --header "Authorization: Bearer $TOKEN"
  tooldexctl profile --output new.json --env API_KEY -- node build/server.js
"""
_COMMAND_META_KEY = "tooldexd.command"


class _DoubleDashCommand(TyperCommand):
    """Keeps the words after `--` apart from the other arguments.

    The parser forgets where `--` was, and a server's name must never be run as a program.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta[_COMMAND_META_KEY] = args[split + 1 :]
        return super().parse_args(ctx, args[:split])


@app.command(cls=_DoubleDashCommand, epilog=EXAMPLES)
def profile(
    context: typer.Context,
    servers: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SERVER | -- COMMAND",
            help="A command, like --url, needs no daemon.",
            autocompletion=server_names,
        ),
    ] = None,
    output: Annotated[
        str | None, text_option("FILE", f"Default: {DEFAULT_FILE}. - is stdout.", "--output", "-o")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="An HTTP or SSE server.")
    ] = None,
    header: Annotated[
        list[str] | None,
        typer.Option("--header", "-H", metavar="'NAME: VALUE'", help="For --url. Repeatable."),
    ] = None,
    env: Annotated[
        list[str] | None,
        typer.Option("--env", "-e", metavar="NAME[=VALUE]", help="For a command. Repeatable."),
    ] = None,
    timeout: TimeoutOption = None,
    at: AtOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print it; write a file only with --output.")
    ] = False,
) -> None:
    """Write a server's tools to a file, for `diff` and `findings`."""
    command, servers = context.meta[_COMMAND_META_KEY], servers or []
    if len(servers) + bool(url) + bool(command) != 1 or "" in (*servers, *command[:1]):
        raise BadInput(
            "Give one SERVER, or --url URL, or a command after --, as in "
            "`tooldexctl profile -- npx -y some-server`."
        )
    if timeout is not None and not (math.isfinite(timeout) and timeout > 0):
        raise BadInput(f"--timeout {timeout:g} is not valid. Give a number of seconds above 0.")
    if not url:
        reject_flags("without --url", {"--header": header})
    if not command:
        reject_flags("without a command", {"--env": env})
    output = output or (STANDARD_STREAM if as_json else DEFAULT_FILE)
    if output != STANDARD_STREAM:
        check_target(Path(output))

    if servers:
        reject_flags("with a SERVER, whose stored tools are written", {"--timeout": timeout})
        result = connect().get(server_route(servers[0], "profile"), at=at)
        warn_of_gaps(server_gaps(servers[0], at))
    else:
        reject_flags("without a SERVER", {"--at": at})
        from tooldexd.cli.profiles.direct import command_launch, profile_of, url_launch

        launch = url_launch(url, header or ()) if url else command_launch(command, env or ())
        result = profile_of(launch, timeout)

    if output != STANDARD_STREAM:
        write_output(json.dumps(result, indent=2) + "\n", Path(output))
    if as_json or output == STANDARD_STREAM:
        print_json(result)
    else:
        echo(f"Wrote {plural(result['toolCount'], 'tool')} to {output}.")
