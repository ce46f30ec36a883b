"""Prints findings: each kind is explained once, then its places are listed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tooldexd.cli.terminal.output import (
    YELLOW,
    Span,
    bold,
    bullet,
    coloured,
    dim,
    echo,
    escape_line,
    heading,
    paragraph,
)
from tooldexd.cli.text.formatting import single_line
from tooldexd.model.change import Level
from tooldexd.model.surface import EXTRA_SUBJECTS, Subject
from tooldexd.model.text import plural, some_of

if TYPE_CHECKING:
    from tooldexd.cli.replies import FindingJson

MAX_OTHERS_NAMED = 6


def reaches_level(findings: Iterable[FindingJson], level: Level | None) -> bool:
    counted = (each for each in findings if not each.get("dismissed"))
    return level is not None and any(Level(each["level"]).rank <= level.rank for each in counted)


def count_findings(findings: Sequence[FindingJson]) -> str:
    """Count findings by level, as in "3 findings: 1 high, 2 low"."""
    levels = Counter(finding["level"] for finding in findings)
    counts = ", ".join(f"{count:,} {level}" for level, count in levels.items())
    return f"{plural(len(findings), 'finding')}: {counts}"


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
        copies: dict[object, list[FindingJson]] = defaultdict(list)
        for number, finding in enumerate(alike):
            copies[finding.get("id", number), finding.get("dismissed")].append(finding)
        for finding, *others in copies.values():
            _print_place(finding, others)
            paragraph(finding["message"].removeprefix(shared).lstrip(), indent=6)
            paragraph(dim(f"id {finding['id']}" if "id" in finding else ""), indent=6)
            if reason := finding.get("dismissed"):
                paragraph(Span("Dismissed: ", YELLOW), single_line(reason), indent=6)


def note_dismissed(count: int) -> None:
    if count:
        left_out = plural(count, "dismissed finding is", "dismissed findings are")
        echo(dim(f"{left_out} left out. `tooldexctl findings --all` has them."))


def _name(finding: FindingJson) -> str:
    """Name a finding's tool, prompt or template, if it has one."""
    subject, name = Subject(finding.get("subject", "tool")), finding["tool"] or ""
    return f"{subject.noun} {name}" if subject in EXTRA_SUBJECTS else name


def _print_place(finding: FindingJson, copies: Sequence[FindingJson]) -> None:
    """Print what a finding is about: a server or tool, or else a file, or else its agents."""
    server = escape_line("  ".join(filter(None, (finding["server_id"], _name(finding)))))
    path, agents = single_line(finding["path"]), escape_line(", ".join(finding["agent_ids"]))
    bullet(bold(server or path or agents), dim(server and f"  {path}"))
    paragraph(finding["excerpt"], indent=6)
    tools = [name for name in dict.fromkeys(map(_name, copies)) if name != _name(finding)]
    entries = dict.fromkeys([*finding.get("also_in", ()), *(c["server_id"] or "" for c in copies)])
    for others in (tools, [each for each in entries if each and each != finding["server_id"]]):
        if others:
            paragraph(dim(escape_line(f"also in {some_of(others, MAX_OTHERS_NAMED)}")), indent=6)
    if agents and (server or path):
        paragraph(dim(f"for {agents}"), indent=6)
