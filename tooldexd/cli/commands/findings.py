"""Implements `findings`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated, cast

import typer

from tooldexd.cli.client import connect
from tooldexd.cli.completion import agent_names, server_names
from tooldexd.cli.failures import ExitCode
from tooldexd.cli.parameters import (
    FailOnGaps,
    FailOnLevel,
    JsonFlag,
    new_app,
    reject_flags,
    text_argument,
    text_option,
)
from tooldexd.cli.profiles.files import is_file, read_profile
from tooldexd.cli.terminal.output import dim, echo
from tooldexd.cli.text.findings import count_findings, note_dismissed, print_findings, reaches_level
from tooldexd.cli.text.gaps import gaps_of, print_answer, qualified

if TYPE_CHECKING:
    from tooldexd.cli.replies import FindingListJson


app = new_app()


@app.command()
def findings(
    subject: Annotated[
        str | None,
        text_argument(
            "SERVER|FILE", "A profile file needs no daemon.", autocompletion=server_names
        ),
    ] = None,
    agent: Annotated[
        str | None,
        text_option(
            "AGENT",
            "Only those about this agent, or a server that it loads.",
            "--agent",
            autocompletion=agent_names,
        ),
    ] = None,
    every: Annotated[
        bool, typer.Option("--all", "-a", help="Dismissed ones too. They never fail a check.")
    ] = False,
    fail_on: FailOnLevel = None,
    fail_on_gaps: FailOnGaps = False,
    as_json: JsonFlag = False,
) -> None:
    """List problems in the current tools, entries and agents."""
    file = subject if subject and is_file(subject) else None
    if file:
        reject_flags("with a file", {"--agent": agent})
        reply = _in_file(file)
    else:
        reply = connect().get("/api/findings", server=subject, agent=agent, all=every or None)
    scope = " and ".join(filter(None, (subject, agent)))
    is_gate = bool(fail_on or fail_on_gaps)
    print_answer(
        reply, as_json, partial(_print_report, scope=scope, in_file=bool(file)), is_gate=is_gate
    )
    if reaches_level(reply["findings"], fail_on) or (fail_on_gaps and gaps_of(reply)):
        raise typer.Exit(ExitCode.FAILURE)


def _in_file(name: str) -> FindingListJson:
    from tooldexd.analysis.findings import surface_findings
    from tooldexd.analysis.profile import profile_surface
    from tooldexd.reports.views.servers import FindingList

    found = surface_findings(profile_surface(read_profile(name)), None)
    reply = FindingList(findings=found, total=len(found))
    return cast("FindingListJson", reply.model_dump(mode="json"))


def _print_report(reply: FindingListJson, scope: str, *, in_file: bool) -> None:
    shown = sum(bool(finding.get("dismissed")) for finding in reply["findings"])
    if not reply["findings"]:
        claim = qualified(f"No findings for {scope}" if scope else "No findings", reply)
        echo(f"{claim} The checks are heuristics, so that is no proof of safety.")
    else:
        echo(f"{count_findings(reply['findings'])}.")
        print_findings(reply["findings"])
    if reply["total"] > shown and not in_file:
        echo()
        echo(dim("To clear one that is no problem: `tooldexctl dismiss ID --reason TEXT`"))
    note_dismissed(reply.get("dismissed", 0) - shown)
