"""Starts the `tooldexctl` command."""

import io
import os
import sys
from collections.abc import Callable
from functools import partial


def main() -> None:
    match sys.argv[1:]:
        case ["guard", "hook", client, *rest] if _is_hook(client, rest):
            from tooldexd.cli.quick.hook import run_hook

            run_hook(client, *rest[1:])
        case _:
            _run_command()


def _run_command() -> None:
    from tooldexd.cli.failures import exit_on_error

    # Python has None for a stream that the caller closed, as by `>&-`.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    # A server's text need not fit the encoding of the user's locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with exit_on_error():
        (_fast_path(sys.argv[1:]) or _parse_and_run)()


def _is_hook(client: str, rest: list[str]) -> bool:
    """Say whether a client runs `guard hook`, and not a user who needs its help."""
    has_known_options = not rest or (len(rest) == 2 and rest[0] == "--state-dir")
    return client.isidentifier() and has_known_options and not os.isatty(0)


def _fast_path(args: list[str]) -> Callable[[], None] | None:
    """Return a way to run `status` or `rescan` without the parser, if the arguments allow.

    Prompts and hooks run these often, and importing the parser would take most of their time.
    """
    as_json = args[-1:] == ["--json"]
    match args[:-1] if as_json else args:
        case ["status"]:
            from tooldexd.cli.quick.status import report_status

            return partial(report_status, as_json)
        case ["rescan"]:
            from tooldexd.cli.quick.rescan import rescan_all

            return partial(rescan_all, as_json)
        case ["rescan", server] if server and not server.startswith("-"):
            from tooldexd.cli.quick.rescan import rescan_one

            return partial(rescan_one, server, as_json)
    return None


def _parse_and_run() -> None:
    from tooldexd.cli.command_tree import app
    from tooldexd.cli.completion import COMPLETE_VARIABLE, prepare_completion

    if COMPLETE_VARIABLE in os.environ:
        prepare_completion()
    app(prog_name="tooldexctl")
