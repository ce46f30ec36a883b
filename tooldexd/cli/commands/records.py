"""Implements `backup` and `forget`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.client import connect, server_route
from tooldexd.cli.failures import CommandFailed
from tooldexd.cli.output_file import check_target
from tooldexd.cli.parameters import (
    JsonFlag,
    ServerArgument,
    Yes,
    absolute_path,
    new_app,
    text_argument,
)
from tooldexd.cli.terminal.output import echo, print_reply
from tooldexd.cli.terminal.questions import can_ask, confirm
from tooldexd.folders import Folders, locate_folders
from tooldexd.model.errors import BadInput
from tooldexd.model.text import path_text, plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import ForgottenJson, ServerViewJson


app = new_app()


@app.command()
def backup(
    file: Annotated[str, text_argument("FILE", "The copy.")],
    force: Annotated[bool, typer.Option("--force", help="Replace a file that is there.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Copy the database to one file, whether or not a daemon runs."""
    folders = locate_folders(os.environ)
    if not folders.database.exists():
        raise BadInput(f"There is no database at {folders.database} yet. `tooldexd run` makes it.")
    check_target(absolute_path(file))
    target = Path(os.path.realpath(absolute_path(file)))
    _check_backup_target(target, folders, force)
    from tooldexd.store.files import copy_database

    copy_database(folders.database, target)
    path, size = path_text(target), target.stat().st_size
    message = f"Copied the database to {path} ({size / 1024:,.0f} KiB)."
    print_reply({"path": path, "bytes": size}, as_json, lambda _: echo(message))


@app.command()
def forget(server: ServerArgument, yes: Yes = False, as_json: JsonFlag = False) -> None:
    """Delete one server's whole history.

    Changes that wait for review go with it, and the guard stops holding their tools.
    """
    client = connect()
    found: ServerViewJson = client.get(server_route(server), tools=False)
    if not yes:
        what = f"the history of {found['id']} ({plural(found['version'] or 0, 'version')})"
        if not can_ask():
            raise BadInput(f"There is no terminal on which to ask. Add --yes to delete {what}.")
        echo("Any change that waits for review goes too, and the guard stops holding its tools.")
        if confirm(f"Delete {what} for good?") != "y":
            raise CommandFailed("Nothing was deleted.")
    print_reply(client.post(server_route(found["id"], "forget")), as_json, _print_forgotten)


def _check_backup_target(target: Path, folders: Folders, force: bool) -> None:
    own = (folders.token_file, folders.key_file, folders.daemon_file, folders.lock_file)
    database = os.path.realpath(folders.database)
    live = {
        *map(os.path.realpath, own),
        *(database + end for end in ("", "-wal", "-shm", "-journal")),
    }
    # A file system may ignore case, so the names alone do not tell.
    if str(target) in live or (
        target.exists() and any(_is_same_file(target, file) for file in live)
    ):
        raise BadInput(f"{target} is one of tooldexd's own live files. Name another.")
    if target.exists() and not target.is_file():
        raise BadInput(f"{target} is not a regular file. Name another.")
    if target.exists() and not force:
        raise BadInput(f"{target} exists already. Name another file, or add --force to replace it.")


def _is_same_file(target: Path, file: str) -> bool:
    return Path(file).exists() and target.samefile(file)


def _print_forgotten(reply: ForgottenJson) -> None:
    echo(f"Deleted the history of {reply['server_id']} ({plural(reply['versions'], 'version')}).")
    if reply["still_configured"]:
        echo("It is still in its config file, so a new history begins. No change is held.")
