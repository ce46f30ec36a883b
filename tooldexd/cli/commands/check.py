"""Implements `check`, which needs no daemon."""

from __future__ import annotations

import io
from contextlib import redirect_stdout
from dataclasses import replace
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.failures import ExitCode
from tooldexd.cli.output_file import check_target, write_output
from tooldexd.cli.parameters import FailOnGaps, TimeoutOption, absolute_path, new_app, reject_flags
from tooldexd.cli.repositories import Folder, TrustProject, open_scanner, run_scan
from tooldexd.lock import LOCK_NAME
from tooldexd.model.change import Severity
from tooldexd.model.errors import BadInput

if TYPE_CHECKING:
    from tooldexd.lock.repository import Repository
    from tooldexd.lock.results import CheckReport

app = new_app()


class CheckFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    SARIF = "sarif"
    GITHUB = "github"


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
    timeout: TimeoutOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
) -> None:
    """Compare a repository's servers with its `tooldex.lock`."""
    from tooldexd.lock.check import compare, unusable_lock
    from tooldexd.lock.files import LockUnusable, read_lock

    if as_json and form is not CheckFormat.JSON:
        reject_flags("with --json", {"--format": form})
    repository, scanner = open_scanner(folder, timeout)
    files = [_output_file(each, repository) for each in also or ()]
    try:
        locked = read_lock(repository.root)
    except LockUnusable as error:
        report = unusable_lock(error)
    else:
        scan = run_scan(scanner, locked, [key for key in locked if locked[key].skip], trust=trust)
        report = compare(scanner.localised(locked), scan, fail_on, fail_on_gaps=fail_on_gaps)
    report = replace(report, prefix=repository.prefix)
    _print_report(report, CheckFormat.JSON if as_json else form or CheckFormat.TEXT)
    for other, path in files:
        with redirect_stdout(io.StringIO()) as text:
            _print_report(report, other)
        write_output(text.getvalue(), path)
    if report.failures:
        raise typer.Exit(ExitCode.FAILURE)


def _output_file(text: str, repository: Repository) -> tuple[CheckFormat, Path]:
    form, _, name = text.partition("=")
    if form not in list(CheckFormat) or not name:
        raise BadInput(
            f"--also takes FORMAT=FILE, where FORMAT is one of {', '.join(CheckFormat)}."
        )
    if Path(name).name == LOCK_NAME:
        raise BadInput(f"`check` never writes {LOCK_NAME}. Name another file.")
    check_target(Path(name))
    if repository.has_link_to(absolute_path(name)):
        raise BadInput(f"{name} leads through a link in the checkout. Name another file.")
    return CheckFormat(form), Path(name)


def _print_report(report: CheckReport, form: CheckFormat) -> None:
    import_module(f"tooldexd.cli.check_formats.{form}_format").print_report(report)
