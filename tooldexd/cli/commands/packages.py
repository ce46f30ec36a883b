"""Implements `packages` and `audit`."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.client import connect
from tooldexd.cli.failures import ExitCode
from tooldexd.cli.paging import fetch_pages, note_more
from tooldexd.cli.parameters import (
    AtOption,
    FailOnGaps,
    FailOnLevel,
    JsonFlag,
    LimitOption,
    ServerFilter,
    SinceOption,
    new_app,
    text_argument,
)
from tooldexd.cli.terminal.output import BOLD_RED, YELLOW, Part, Span, echo, paragraph, print_json
from tooldexd.cli.terminal.tables import table
from tooldexd.cli.text.findings import count_findings, note_dismissed, print_findings, reaches_level
from tooldexd.cli.text.formatting import local_time
from tooldexd.cli.text.gaps import gaps_of, print_answer, print_gaps, qualified
from tooldexd.cli.text.packages import as_package
from tooldexd.model.package import SHORT_HASH_LENGTH
from tooldexd.model.text import one_line, plural, some_of

if TYPE_CHECKING:
    from tooldexd.cli.replies import AuditJson, PackagePageJson, PackageUseJson


app = new_app()


@app.command()
def packages(
    name: Annotated[
        str | None,
        text_argument(
            "NAME", "Also as a dependency. A name, NAME@VERSION, or a glob such as '@acme/*'."
        ),
    ] = None,
    server: ServerFilter = None,
    at: AtOption = None,
    since: SinceOption = None,
    limit: LimitOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List the packages that servers run, or which servers ran one, and when."""
    query = {"name": name, "server": server, "at": at, "since": since}
    reply: PackagePageJson = fetch_pages(
        connect(), "/api/packages", "packages", limit or 0, **query
    )
    if as_json:
        print_json(reply)
        return
    if reply["packages"]:
        _print_uses(reply["packages"], "then" if at else "now")
        note_more(reply, reply["packages"], "packages")
    else:
        verb = f"has run {name} since {since}" if since else f"{'ran' if at else 'runs'} {name}"
        claim = f"No server {verb}{f' at {at}' if at else ''}" if name else "No package is known"
        paragraph(qualified(claim, reply), indent=0)
    if reply["similar"]:
        paragraph(f"These have run, and come near: {', '.join(reply['similar'])}.", indent=0)
    if reply["earlier"]:
        advice = "Give an earlier --since" if since else "Add --since 365d"
        note = f"It was also in use earlier. {advice} to see when, and in which release."
        paragraph(Span(note, YELLOW), indent=0)
    print_gaps(gaps_of(reply))


@app.command()
def audit(
    fail_on: FailOnLevel = None, fail_on_gaps: FailOnGaps = False, as_json: JsonFlag = False
) -> None:
    """Send the packages' names and versions to OSV, and list malware and vulnerabilities."""
    reply: AuditJson = connect().post("/api/audit")
    print_answer(reply, as_json, _print_audit, is_gate=bool(fail_on or fail_on_gaps))
    is_failed = not reply["checked"] or (fail_on_gaps and gaps_of(reply))
    if is_failed or reaches_level(reply["findings"], fail_on):
        raise typer.Exit(ExitCode.FAILURE)


def _print_uses(uses: list[PackageUseJson], still: str) -> None:
    """Print the uses. An ecosystem or a hash is shown only where it tells two of them apart."""
    ecosystems, hashes = defaultdict(set), defaultdict(set)
    for use in uses:
        ecosystems[use["name"]].add(use["ecosystem"])
        hashes[use["ecosystem"], use["name"], use["version"]].add(use["integrity"])
    is_audited = any(use["audited"] for use in uses)
    rows: list[list[Part]] = [
        [
            use["name"] + f" ({use['ecosystem']})" * (len(ecosystems[use["name"]]) > 1),
            as_package(use).shown_version,
            one_line(use["integrity"] or "", SHORT_HASH_LENGTH)
            * (len(hashes[use["ecosystem"], use["name"], use["version"]]) > 1),
            use["server_id"],
            local_time(use["first_seen"]),
            local_time(use["until"]) or still,
            _advisories(use) if is_audited else "",
            " > ".join(use["via"]),
        ]
        for use in uses
    ]
    table(
        ["PACKAGE", "VERSION", "CONTENTS", "SERVER", "FIRST SEEN", "UNTIL", "ADVISORIES", "VIA"],
        rows,
    )


def _advisories(use: PackageUseJson) -> Part:
    ids = some_of(use["advisories"], 2)
    if use["malware"] or use["malware_in_dependencies"]:
        return Span(f"malware: {ids}" if use["malware"] else "malware in a dependency", BOLD_RED)
    return Span(ids, YELLOW) if use["audited"] else "not checked"


def _print_audit(reply: AuditJson) -> None:
    findings, releases = reply["findings"], plural(reply["releases"], "release")
    found = count_findings(findings)
    if not reply["checked"]:
        last = f" The last answer, of {local_time(reply['checked_at'])}, had {found}."
        paragraph(Span("Not checked.", YELLOW), last if findings else "", indent=0)
    elif findings:
        echo(f"Checked {releases} against OSV. {found}.")
    elif reply.get("dismissed"):
        echo(f"Checked {releases} against OSV.")
    elif reply["releases"]:
        paragraph(qualified(f"OSV has no advisory about the {releases} in use", reply), indent=0)
    else:
        echo("Nothing was checked: no server is known to run a package that OSV is asked about.")
    if skipped := reply["skipped"]:
        echo(f"`advisories_skip` left out {plural(skipped, 'release')}.")
    print_findings(findings)
    note_dismissed(reply.get("dismissed", 0))
