"""Implements `lock` and `check`, which need no daemon."""

from __future__ import annotations

import io
import os
from collections.abc import Collection
from contextlib import redirect_stdout
from dataclasses import replace
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.failures import CommandFailed, ExitCode
from tooldexd.cli.output_file import check_target, write_output
from tooldexd.cli.parameters import (
    FailOnGaps,
    JsonFlag,
    absolute_path,
    new_app,
    reject_flags,
    require_non_empty,
)
from tooldexd.cli.terminal.output import echo, paragraph, print_json
from tooldexd.lock import LOCK_NAME
from tooldexd.model.change import Severity
from tooldexd.model.errors import BadInput
from tooldexd.model.text import path_text, plural

if TYPE_CHECKING:
    from tooldexd.engine.actions.repository_scan import RepositoryScanner
    from tooldexd.lock.contents import EntryKey, Lock, RepositoryScan
    from tooldexd.lock.repository import Repository
    from tooldexd.lock.results import CheckReport

app = new_app()

LOCK_EXAMPLES = """\b
Examples:
  tooldexctl lock --trust-project
  tooldexctl lock --skip figma --reason "Needs the desktop app"
  tooldexctl lock --accept 3f9c2a71d04b8e65 --reason "A key for the test account"
"""


class CheckFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    SARIF = "sarif"
    GITHUB = "github"


Folder = Annotated[
    str,
    typer.Argument(
        metavar="DIR",
        callback=require_non_empty,
        show_default=False,
        help="The repository. By default this folder.",
    ),
]
TrustProject = Annotated[
    bool,
    typer.Option("--trust-project", help="Start the servers. This runs the checkout's code."),
]
Timeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="Default: 10, or 60 for npx, uvx and the like."),
]


@app.command(epilog=LOCK_EXAMPLES)
def lock(
    folder: Folder = ".",
    trust: TrustProject = False,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Never start this server. Repeatable.")
    ] = None,
    unskip: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Undo --skip.")] = None,
    accept: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Let this finding pass. Repeatable.")
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why, for --skip and --accept.")
    ] = None,
    timeout: Timeout = None,
    as_json: JsonFlag = False,
) -> None:
    """Record a repository's servers in its `tooldex.lock`."""
    from tooldexd.lock.check import check
    from tooldexd.lock.files import LockMissing, LockUnusable, read_lock, write_lock
    from tooldexd.lock.update import Decisions, next_lock, skips

    if not (skip or accept):
        reject_flags("without --skip or --accept", {"--reason": reason})
    elif not (reason := " ".join(path_text(reason or "").split())):
        raise BadInput("--skip and --accept need --reason TEXT, for whoever reads the lock.")
    decisions = Decisions(skip or (), unskip or (), accept or (), reason or "")
    repository, scanner = _open(folder, timeout)
    try:
        last = read_lock(repository.root)
    except LockMissing:
        last = {}
    except LockUnusable as error:
        raise CommandFailed(f"{error} It was left as it is.") from None
    if broken := scanner.read().broken_files:
        causes = "\n".join(f"{place.file}: {cause}" for place, cause in broken.items())
        raise CommandFailed(f"{causes}\nNo lock was written, since it would lack those servers.")
    skipped = skips(last, scanner.keys, decisions)
    scan = _scan(scanner, last, skipped, trust=trust)
    locked = next_lock(last, scan, skipped, decisions)
    write_lock(repository.root, locked)
    report = replace(check(locked, scan), prefix=repository.prefix)
    _print_locked(repository.root, locked, report, is_new=locked != last, as_json=as_json)
    if any(each.failure for each in scan.entries.values()):
        raise typer.Exit(ExitCode.FAILURE)


@app.command()
def check(
    folder: Folder = ".",
    trust: TrustProject = False,
    fail_on: Annotated[
        Severity, typer.Option(help="The mildest change of tools or packages that fails.")
    ] = Severity.BREAKING,
    fail_on_gaps: FailOnGaps = False,
    form: Annotated[CheckFormat | None, typer.Option("--format", help="By default text.")] = None,
    also: Annotated[
        list[str] | None,
        typer.Option(metavar="FORMAT=FILE", help="Write another format to a file. Repeatable."),
    ] = None,
    timeout: Timeout = None,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
) -> None:
    """Compare a repository's servers with its `tooldex.lock`."""
    from tooldexd.lock.check import check, unusable_lock
    from tooldexd.lock.files import LockUnusable, read_lock

    if as_json and form is not CheckFormat.JSON:
        reject_flags("with --json", {"--format": form})
    files = list(map(_output_file, also or ()))
    repository, scanner = _open(folder, timeout)
    try:
        locked = read_lock(repository.root)
    except LockUnusable as error:
        report = unusable_lock(error)
    else:
        scan = _scan(scanner, locked, [key for key in locked if locked[key].skip], trust=trust)
        report = check(scanner.localised(locked), scan, fail_on, fail_on_gaps=fail_on_gaps)
    report = replace(report, prefix=repository.prefix)
    _print_report(report, CheckFormat.JSON if as_json else form or CheckFormat.TEXT)
    for other, path in files:
        with redirect_stdout(io.StringIO()) as text:
            _print_report(report, other)
        write_output(text.getvalue(), path)
    if report.failures:
        raise typer.Exit(ExitCode.FAILURE)


def _output_file(text: str) -> tuple[CheckFormat, Path]:
    form, _, name = text.partition("=")
    if form not in list(CheckFormat) or not name:
        raise BadInput(
            f"--also takes FORMAT=FILE, where FORMAT is one of {', '.join(CheckFormat)}."
        )
    if Path(name).name == LOCK_NAME:
        raise BadInput(f"`check` never writes {LOCK_NAME}. Name another file.")
    check_target(Path(name))
    return CheckFormat(form), Path(name)


def _print_report(report: CheckReport, form: CheckFormat) -> None:
    import_module(f"tooldexd.cli.check_formats.{form}_format").print_report(report)


def _open(folder: str, timeout: float | None) -> tuple[Repository, RepositoryScanner]:
    from tooldexd.engine.actions.repository_scan import RepositoryScanner
    from tooldexd.lock.repository import open_repository
    from tooldexd.settings import load_setup

    setup = load_setup(os.environ, {"timeout": timeout})
    repository = open_repository(absolute_path(folder), setup.folders.home)
    return repository, RepositoryScanner(setup, repository)


def _scan(
    scanner: RepositoryScanner, locked: Lock, skipped: Collection[EntryKey], *, trust: bool
) -> RepositoryScan:
    from tooldexd.daemon.process import run_until_stopped, start_logging

    if not trust:
        return scanner.read()
    start_logging(debug=False)
    if (scan := run_until_stopped(scanner.probe(locked, skipped))) is None:
        raise KeyboardInterrupt
    return scan


def _print_locked(
    root: Path, locked: Lock, report: CheckReport, *, is_new: bool, as_json: bool
) -> None:
    """Say what was written, and what `check` will still have to say of it."""
    from tooldexd.cli.check_formats import json_format, text_format

    path = path_text(root / LOCK_NAME)
    if as_json:
        print_json({"lock": path, "changed": is_new, "check": json_format.report_fields(report)})
        return
    text_format.print_results(report, [*report.failures, *report.gaps])
    listed = sum(each.listing is not None for each in locked.values())
    holds = f"It has {plural(len(locked), 'entry', 'entries')}, and the tools of {listed:,}."
    echo(f"Wrote {path}. {holds}" if is_new or not locked else f"{path} is unchanged. {holds}")
    if report.failures:
        problems = plural(len(report.failures), "problem")
        paragraph(f"`tooldexctl check` will fail on the {problems} above.", indent=0)
    elif is_new:
        echo("Read its diff, and commit it.")
