"""Implements `diff`."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from tooldexd.cli.client import DaemonClient, NoDaemon, RequestRefused, connect, server_route
from tooldexd.cli.completion import server_names
from tooldexd.cli.failures import ExitCode
from tooldexd.cli.parameters import (
    FailOnGaps,
    JsonFlag,
    SinceOption,
    new_app,
    reject_flags,
    text_argument,
    text_option,
)
from tooldexd.cli.profiles.files import is_file, read_profile
from tooldexd.cli.terminal.output import echo
from tooldexd.cli.text.diffs import print_diff
from tooldexd.cli.text.gaps import gaps_of, print_answer, qualified, server_gaps
from tooldexd.cli.text.periods import print_period
from tooldexd.model.change import Severity
from tooldexd.model.errors import BadInput
from tooldexd.model.text import path_text

if TYPE_CHECKING:
    from tooldexd.cli.replies import DiffJson, PeriodDiffJson, VersionPageJson


app = new_app()

EXAMPLES = """\b
Examples:
  tooldexctl diff                          the latest change anywhere
  tooldexctl diff github                   the latest change of one server
  tooldexctl diff --since 7d               all that changed in a week
  tooldexctl diff github --from 2 --to 5   two versions, or two times
  tooldexctl diff cursor:github codex:github
  tooldexctl diff old.json new.json --fail-on breaking
"""


@app.command(epilog=EXAMPLES)
def diff(
    first: Annotated[
        str | None,
        text_argument("SERVER|A", "A server or profile file.", autocompletion=server_names),
    ] = None,
    second: Annotated[
        str | None, text_argument("B", "Another, to compare it with.", autocompletion=server_names)
    ] = None,
    start: Annotated[
        str | None, text_option("V", "The old side: a version or WHEN.", "--from")
    ] = None,
    end: Annotated[str | None, text_option("V", "The new side: a version or WHEN.", "--to")] = None,
    since: SinceOption = None,
    fail_on: Annotated[
        Severity | None, typer.Option(help="Exit with 1 on a change of this severity or worse.")
    ] = None,
    fail_on_gaps: FailOnGaps = False,
    full: Annotated[
        bool,
        typer.Option("--full", help="Leave out and shorten nothing, and give edited texts whole."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what changed, why, and whether it matters."""
    if since:
        reject_flags("with --since", {"--from": start})
    reply: DiffJson | PeriodDiffJson
    if first and second:
        reject_flags("with two sides", {"--from": start, "--to": end, "--since": since})
        reply = _compare(first, second)
    elif first:
        reply = _server_diff(first, start, end, since)
    elif since or start or end:
        reply = _period_diff(since or start, end)
    else:
        reply = _latest_diff(connect())
    print_answer(reply, as_json, partial(_print, full=full), is_gate=bool(fail_on or fail_on_gaps))
    found = fail_on and reply["severity"] and Severity(reply["severity"]).at_least(fail_on)
    if found or (fail_on_gaps and gaps_of(reply)):
        raise typer.Exit(ExitCode.FAILURE)


def _latest_diff(client: DaemonClient) -> DiffJson:
    """Return the latest change anywhere, with the gaps in which a later one may be."""
    page: VersionPageJson = client.get("/api/history", baselines=False, limit=1)
    if page["versions"]:
        (found,) = page["versions"]
        latest = client.get(server_route(found["server_id"], "diff"), to=found["version"])
    else:
        from tooldexd.reports.views.history import Diff

        latest = Diff(status="unchanged").model_dump(mode="json")
    return cast("DiffJson", latest | {"gaps": gaps_of(page)})


def _server_diff(name: str, start: str | None, end: str | None, since: str | None) -> DiffJson:
    ends = {"from": start or since, "to": end} if start or end else {"since": since}
    try:
        return cast("DiffJson", connect().get(server_route(name, "diff"), **ends))
    except (NoDaemon, RequestRefused) as error:
        # A server can be named like a file too, so that is asked first.
        if name.endswith(".json") and (isinstance(error, NoDaemon) or error.status == 404):
            problem = f"{name} is one side of a diff. Give another file or a server after it."
            raise BadInput(problem) from None
        raise


def _period_diff(since: str | None, until: str | None) -> PeriodDiffJson:
    for text in (since, until):
        if re.fullmatch(r"[vV]?[0-9]{1,7}", text or ""):
            raise BadInput(
                f"{text!r} is a version, which needs a SERVER. For all servers give a time, "
                "such as 7d or 2026-03-01."
            )
    return cast("PeriodDiffJson", connect().get("/api/diff", since=since, until=until))


def _compare(old: str, new: str) -> DiffJson:
    if not (is_file(old) or is_file(new)):
        return cast("DiffJson", _connect_for(old).get("/api/compare", a=old, b=new))
    profiles = [_profile(side) for side in (old, new)]
    from tooldexd.reports.comparison import diff_profiles

    result = diff_profiles(path_text(old), profiles[0], path_text(new), profiles[1])
    missed = [gap for side in (old, new) if not is_file(side) for gap in server_gaps(side)]
    return cast("DiffJson", result.model_dump(mode="json") | {"gaps": missed})


def _profile(side: str) -> Any:
    if is_file(side):
        return read_profile(side)
    return _connect_for(side).get(server_route(side, "profile"))


def _connect_for(side: str) -> DaemonClient:
    try:
        return connect()
    except NoDaemon as error:
        raise NoDaemon(
            f"{side!r} is not a file, so it is read as a server's name. {error}"
        ) from None


def _print(reply: DiffJson | PeriodDiffJson, *, full: bool) -> None:
    if "servers" in reply:
        print_period(cast("PeriodDiffJson", reply), full=full)
    elif not (reply["server_id"] or reply["old"]):
        claim = qualified("No server has changed since it was first listed", reply)
        echo(f"{claim} `tooldexctl rescan` checks now.")
    else:
        print_diff(reply, full=full)
