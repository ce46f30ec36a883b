"""Scans a repository in this process, for `lock` and `check`."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.failures import CommandFailed
from tooldexd.cli.parameters import absolute_path, text_argument
from tooldexd.model.errors import BadInput

if TYPE_CHECKING:
    from tooldexd.engine.actions.repository_scan import RepositoryScanner
    from tooldexd.lock.contents import EntryKey, Lock, RepositoryScan
    from tooldexd.lock.repository import Repository

Folder = Annotated[
    str, text_argument("DIR", "The repository. By default this folder.", show_default=False)
]
TrustProject = Annotated[
    bool,
    typer.Option("--trust-project", help="Start the servers. This runs the checkout's code."),
]


def open_scanner(folder: str, timeout: float | None) -> tuple[Repository, RepositoryScanner]:
    from tooldexd.engine.actions.repository_scan import RepositoryScanner
    from tooldexd.lock.repository import GitFailed, open_repository
    from tooldexd.settings import load_setup

    setup = load_setup(os.environ, {"timeout": timeout})
    try:
        repository = open_repository(absolute_path(folder), setup.folders.home)
    except GitFailed as error:
        raise CommandFailed(str(error)) from None
    if above := repository.covering_lock():
        raise BadInput(f"The lock in {above} covers this folder too. Name that folder instead.")
    return repository, RepositoryScanner(setup, repository)


def run_scan(
    scanner: RepositoryScanner, locked: Lock, skipped: Collection[EntryKey], *, trust: bool
) -> RepositoryScan:
    from tooldexd.daemon.process import run_until_stopped, start_logging

    if not trust:
        return scanner.unprobed
    start_logging(debug=False)
    if (scan := run_until_stopped(scanner.probe(locked, skipped))) is None:
        raise KeyboardInterrupt
    return scan
