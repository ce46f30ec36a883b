"""Defines the arguments and options that commands share."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from tooldexd import __version__
from tooldexd.cli.completion import server_names
from tooldexd.model.change import Level
from tooldexd.model.errors import BadInput
from tooldexd.model.text import joined_with_and


def new_app(**options: Any) -> typer.Typer:
    defaults: dict[str, Any] = {
        "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 100},
        "add_completion": False,
        "rich_markup_mode": None,
        # They would print local variables, which can hold secrets.
        "pretty_exceptions_enable": False,
    }
    return typer.Typer(**defaults | options)


def new_program(name: str, **options: Any) -> typer.Typer:
    """Create a top-level command that has `--version`."""
    app = new_app(no_args_is_help=True, **options)

    def print_version(requested: bool) -> None:
        if requested:
            print(f"{name} {__version__}")
            raise typer.Exit

    flag = typer.Option(
        "--version", "-V", callback=print_version, is_eager=True, help="Print the version."
    )

    @app.callback()
    def global_options(version: Annotated[bool, flag] = False) -> None:
        pass

    return app


def text_option(metavar: str, meaning: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, metavar=metavar, help=meaning, callback=_require_non_empty, **more)


def text_argument(metavar: str, meaning: str, **more: Any) -> Any:
    return typer.Argument(metavar=metavar, help=meaning, callback=_require_non_empty, **more)


def _require_non_empty(text: str | None) -> str | None:
    """Reject an empty argument, so that an unset shell variable cannot mean "all servers"."""
    if text == "":
        raise typer.BadParameter("it is empty.")
    return text


def reject_flags(reason: str, flags: Mapping[str, object]) -> None:
    """Raise an error that names each given flag which would have no effect."""
    if given := [flag for flag, value in flags.items() if value not in (None, False, [])]:
        raise BadInput(f"{joined_with_and(given)} cannot be used {reason}.")


def absolute_path(path: str | Path) -> Path:
    """Make a path absolute, since the daemon does not share this working folder."""
    try:
        return Path(os.path.normpath(Path(path).absolute()))
    except OSError:
        raise BadInput("The working folder no longer exists. Change to another.") from None


FailOnLevel = Annotated[
    Level | None, typer.Option(help="Exit with 1 on a finding of this level or higher.")
]
FailOnGaps = Annotated[
    bool, typer.Option("--fail-on-gaps", help="Exit with 1 if anything could not be checked.")
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
ServerArgument = Annotated[
    str, text_argument("SERVER", "An id or short form.", autocompletion=server_names)
]
AnyServer = Annotated[
    str | None, text_argument("SERVER", "An id or short form.", autocompletion=server_names)
]
ServerFilter = Annotated[
    str | None,
    text_option("SERVER", "Only this one.", "--server", "-s", autocompletion=server_names),
]
TimeoutOption = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="Default: 10, or 60 for npx, uvx and the like."),
]
AtOption = Annotated[str | None, text_option("WHEN", "As it was then.", "--at")]
SinceOption = Annotated[str | None, text_option("WHEN", "From then on.", "--since")]
LimitOption = Annotated[
    int | None, typer.Option("--limit", "-n", metavar="N", min=0, help="At most N rows; 0 for all.")
]
ProjectOption = Annotated[
    str | None, text_option("DIR", "Every entry of this project.", "--project")
]
