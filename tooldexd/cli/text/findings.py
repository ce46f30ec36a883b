"""Prints findings: each kind is explained once, then its places are listed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tooldexd.cli.terminal.output import bold, coloured, dim, escape_line, heading, paragraph
from tooldexd.cli.text.formatting import single_line
from tooldexd.model.change import Level
from tooldexd.model.text import some_of

if TYPE_CHECKING:
    from tooldexd.cli.replies import FindingJson

MAX_OTHERS_NAMED = 6


def reaches_level(findings: Iterable[FindingJson], level: Level | None) -> bool:
    return level is not None and any(Level(each["level"]).rank <= level.rank for each in findings)


def print_findings(findings: Iterable[FindingJson]) -> None:
    kinds: dict[tuple[str, str, str], list[FindingJson]] = defaultdict(list)
    for finding in findings:
        opening = finding["message"].partition(". ")[0].rstrip(".")
        kinds[finding["level"], finding["rule"], opening].append(finding)
    for (level, rule, opening), alike in kinds.items():
        heading(coloured(level, level.upper()), f"  {rule}")
        # Where the messages go on differently, each place gets the rest of its own.
        is_shared = len({finding["message"] for finding in alike}) == 1
        shared = alike[0]["message"] if is_shared else f"{opening}."
        paragraph(shared)
        for finding in alike:
            _print_place(finding)
            paragraph(finding["message"].removeprefix(shared).lstrip(), indent=6)


def _print_place(finding: FindingJson) -> None:
    """Print what a finding is about: a server or tool, or else a file, or else its agents."""
    server = escape_line("  ".join(filter(None, (finding["server_id"], finding["tool"]))))
    path, agents = single_line(finding["path"]), escape_line(", ".join(finding["agent_ids"]))
    paragraph(bold(server or path or agents), dim(server and f"  {path}"), indent=4, lead="  •")
    paragraph(finding["excerpt"], indent=6)
    if others := finding.get("also_in"):
        paragraph(dim(f"also in {some_of(others, MAX_OTHERS_NAMED)}"), indent=6)
    if agents and (server or path):
        paragraph(dim(f"for {agents}"), indent=6)
