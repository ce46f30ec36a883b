"""Implements `lock`, which needs no daemon."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.failures import CommandFailed, ExitCode
from tooldexd.cli.parameters import JsonFlag, TimeoutOption, new_app, reject_flags
from tooldexd.cli.repositories import Folder, TrustProject, open_scanner, run_scan
from tooldexd.cli.terminal.output import bold, echo, paragraph, print_json
from tooldexd.lock import LOCK_NAME
from tooldexd.model.errors import BadInput
from tooldexd.model.text import path_text, plural, some_of

if TYPE_CHECKING:
    from tooldexd.lock.contents import Lock, RepositoryScan
    from tooldexd.lock.results import CheckReport

app = new_app()

LOCK_EXAMPLES = """\b
Examples:
  tooldexctl lock --trust-project
  tooldexctl lock --skip figma --reason "Needs the desktop app"
  tooldexctl lock --accept 3f9c2a71d04b8e65 --reason "A key for the test account"
"""


@app.command(epilog=LOCK_EXAMPLES)
def lock(
    folder: Folder = ".",
    trust: TrustProject = False,
    skip: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Do not start it. FILE:NAME means one entry. Repeatable."
        ),
    ] = None,
    unskip: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Undo --skip.")] = None,
    accept: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Let this finding pass. Repeatable.")
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why, for --skip and --accept.")
    ] = None,
    timeout: TimeoutOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Record a repository's servers in its `tooldex.lock`."""
    from tooldexd.cli.check_formats import json_format, text_format
    from tooldexd.lock.check import compare
    from tooldexd.lock.document import lock_text
    from tooldexd.lock.files import LockMissing, LockUnusable, read_lock, write_lock
    from tooldexd.lock.update import Decisions, next_lock, skips

    if not (skip or accept):
        reject_flags("without --skip or --accept", {"--reason": reason})
    elif not (reason := " ".join(path_text(reason or "").split())):
        raise BadInput("--skip and --accept need --reason TEXT, for whoever reads the lock.")
    decisions = Decisions(skip or (), unskip or (), accept or (), reason or "")
    repository, scanner = open_scanner(folder, timeout)
    try:
        last = read_lock(repository.root)
    except LockMissing:
        last = {}
    except LockUnusable as error:
        raise CommandFailed(f"{error} It was left as it is.") from None
    if broken := scanner.unprobed.broken_files:
        causes = "\n".join(f"{place.file}: {cause}" for place, cause in broken.items())
        raise CommandFailed(f"{causes}\nNo lock was written, since it would lack those servers.")
    skipped = skips(last, scanner.keys, decisions)
    scan = run_scan(scanner, last, skipped, trust=trust)
    locked = next_lock(last, scan, skipped, decisions)
    is_new = not (repository.root / LOCK_NAME).exists() or lock_text(locked) != lock_text(last)
    if is_new:
        write_lock(repository.root, locked)

    def report_against(entries: Lock) -> CheckReport:
        return replace(compare(scanner.localised(entries), scan), prefix=repository.prefix)

    after = report_against(locked)
    path = path_text(repository.root / LOCK_NAME)
    if as_json:
        print_json({"lock": path, "changed": is_new, "check": json_format.report_fields(after)})
    else:
        _print_differences(report_against(last) if last else after)
        text_format.print_results(after, [*after.failures, *after.gaps])
        echo(f"Wrote {path}." if is_new else f"{path} is unchanged.", " ", _size(locked))
        _print_next_steps(scan, after, is_new=is_new)
    if any(each.failure for each in scan.entries.values()):
        raise typer.Exit(ExitCode.FAILURE)


def _print_differences(report: CheckReport) -> None:
    """Print what the new lock approves, since no later `check` will rate it."""
    from tooldexd.cli.check_formats.text_format import print_results

    if report.differences:
        echo(bold("Changes from the last lock"))
        print_results(report, (replace(r, fails=False) for r in report.differences), brief=True)


def _size(locked: Lock) -> str:
    listed = sum(each.listing is not None for each in locked.values())
    return f"It has {plural(len(locked), 'entry', 'entries')}, and the tools of {listed:,}."


def _print_next_steps(scan: RepositoryScan, report: CheckReport, *, is_new: bool) -> None:
    if files := sorted({key.file for key, each in scan.entries.items() if each.is_untracked}):
        advice = "Commit them with the lock, or ignore them and run this again."
        paragraph(f"Git does not track these files: {some_of(files)}. {advice}", indent=0)
    if report.failures:
        problems = plural(len(report.failures), "problem")
        paragraph(f"`tooldexctl check` will fail on the {problems} above.", indent=0)
    elif is_new:
        echo("Read its diff, and commit it.")
