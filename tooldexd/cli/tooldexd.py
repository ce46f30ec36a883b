"""Implements the `tooldexd` command."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from tooldexd.cli.client import NoDaemon
from tooldexd.cli.failures import ExitCode, exit_on_error
from tooldexd.cli.parameters import absolute_path, new_program
from tooldexd.cli.run.request import RunRequest
from tooldexd.model.errors import BadInput, StoreError, StoreRefused, TooldexError
from tooldexd.model.text import visible

app = new_program(
    "tooldexd",
    help="Keeps the history of the MCP tools that your AI clients load. `tooldexctl` queries it.",
)


@app.command()
def run(
    port: Annotated[
        int | None, typer.Option("--port", "-p", help="The first port to try. Default: 8282.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")
    ] = None,
    no_serve: Annotated[
        bool, typer.Option("--no-serve", help="Scan once, record it, print a summary and exit.")
    ] = False,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Print what the files declare. Starts and stores nothing."),
    ] = False,
    timeout: Annotated[float | None, typer.Option(help="Seconds per probe. Default: 10.")] = None,
    concurrency: Annotated[int | None, typer.Option(help="Probes at once. Default: 8.")] = None,
    no_probe: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A server not to start in this run. Repeatable."),
    ] = None,
    config: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", readable=False, help="One more config file. Repeatable."),
    ] = None,
    trust_project: Annotated[
        bool, typer.Option("--trust-project", help="Trust this folder's entries as they are now.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Log each plan and probe.")] = False,
    service: Annotated[
        bool,
        typer.Option("--service", help="For a service manager: no start folder, no questions."),
    ] = False,
    stay_down: Annotated[
        bool, typer.Option("--stay-down", help="Exit with 0 on an error that a restart cannot fix.")
    ] = False,
) -> None:
    """Run the daemon in the foreground. If one runs already, give it this folder and rescan."""
    from tooldexd.cli.run.start import setup_for, start

    flags: dict[str, object] = {
        "port": port,
        "host": host,
        "timeout": timeout,
        "concurrency": concurrency,
    }
    flags |= {"no_probe": no_probe or None, "debug": debug or None}
    try:
        folder = None if service else absolute_path(".")
        request = RunRequest(
            flags={name: value for name, value in flags.items() if value is not None},
            folder=folder,
            config_files=tuple(map(absolute_path, config or ())),
            trust_project=trust_project,
            serve=not no_serve,
        )
        if not as_json:
            raise typer.Exit(start(request, service=service))
        if trust_project:
            raise BadInput("--json stores nothing, so --trust-project cannot go with it.")
        from tooldexd.cli.run.listing import discovery_result

        print(json.dumps(discovery_result(setup_for(request), request), indent=2))
    except TooldexError as error:
        print(visible(str(error)), file=sys.stderr)
        raise typer.Exit(_exit_code(error, service=service, stay_down=stay_down)) from None


@app.command()
def demo(
    port: Annotated[int, typer.Option("--port", "-p", help="The first port to try.")] = 8383,
) -> None:
    """Show the dashboard on a month of invented history. It touches none of your files."""
    from tooldexd.cli.terminal.progress import progress_line
    from tooldexd.daemon.process import run_until_stopped
    from tooldexd.demo.run import run_demo

    with progress_line() as show_progress:
        run_until_stopped(run_demo(port, show_progress))


def _exit_code(error: TooldexError, *, service: bool, stay_down: bool) -> int:
    if isinstance(error, NoDaemon):
        return ExitCode.NO_DAEMON
    # A full disk or a lock may pass, so the service manager is to try again.
    if service and isinstance(error, StoreError) and not isinstance(error, StoreRefused):
        return 1
    return 0 if stay_down else ExitCode.USAGE_ERROR


def main() -> None:
    with exit_on_error():
        app(prog_name="tooldexd")
