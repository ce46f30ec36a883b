"""Prints a period's diff: one line for each server, and then the changes that matter."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tooldexd.analysis.grouping import group_changes, listed_groups
from tooldexd.analysis.tokens import large_growth
from tooldexd.cli.terminal.output import (
    YELLOW,
    Part,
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
from tooldexd.cli.text.changes import print_brief
from tooldexd.cli.text.diffs import PRESENCE_CHANGES, changes_of, print_diff, severity_of
from tooldexd.cli.text.formatting import format_command, local_time
from tooldexd.cli.text.gaps import gaps_of
from tooldexd.cli.text.packages import format_step
from tooldexd.model.change import Severity
from tooldexd.model.text import joined_with_and, one_line, plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import DiffJson, DiffSideJson, PeriodDiffJson


def print_period(period: PeriodDiffJson, *, full: bool = False) -> None:
    groups = _by_server(period["servers"])
    _print_opening(period, len(groups))
    if groups:
        echo()
    for group in groups:
        bullet(*_summary(group))
    changed = [group for group in groups if group[0]["changes"] or group[0]["severity"]]
    for group in changed:
        if full:
            echo()
            print_diff(group[0], full=True)
        else:
            _print_serious(group)
    if changed and not full:
        echo()
        own = format_command("diff", "SERVER", "--since", local_time(period["since"]))
        paragraph(
            dim(f"`--full` has every change with its values, and {own} one server's."), indent=0
        )


def _by_server(diffs: Sequence[DiffJson]) -> list[list[DiffJson]]:
    """Group the entries that changed alike, or only came or went alike. The first leads."""
    groups: dict[object, list[DiffJson]] = defaultdict(list)
    for diff in diffs:
        key: object = diff.get("same_as") or diff["server_id"]
        if not diff["severity"] and diff.get("name"):
            key = diff["name"], diff["status"], diff["tokens_delta"]
        groups[key].append(diff)
    return [sorted(group, key=lambda diff: bool(diff.get("same_as"))) for group in groups.values()]


def _print_opening(period: PeriodDiffJson, servers: int) -> None:
    span = f"between {local_time(period['since'])} and {local_time(period['until'])}"
    counts = {
        "config edit": period.get("edits"),
        "access change": period.get("access_changes"),
        "package change": period.get("package_changes"),
    }
    others = [plural(count, noun) for noun, count in counts.items() if count]
    if servers:
        echo(f"{plural(servers, 'server')} changed, appeared or left {span}.")
    elif others or gaps_of(period):
        echo(f"No tool was seen to change {span}.")
    else:
        echo(f"Nothing changed {span}.")
    if others:
        command = format_command("events", "--since", local_time(period["since"]))
        paragraph(f"The period has {joined_with_and(others)}: {command}.", indent=0)


def _title(group: Sequence[DiffJson]) -> str:
    if not group[1:]:
        return escape_line(group[0]["server_id"] or "")
    names = ", ".join(dict.fromkeys(diff["name"] or "" for diff in group))
    return escape_line(f"{names} ({len(group):,} entries)")


def _summary(group: Sequence[DiffJson]) -> list[Part]:
    """Describe a server's period: its release, its changes by severity, and its tokens."""
    diff = group[0]
    old, new = diff["old"], diff["new"]
    parts: list[Part] = [bold(_title(group))]
    for status, count in Counter(each["status"] for each in group).items():
        if status in PRESENCE_CHANGES:
            parts.append(f"{count:,} " * (count < len(group)) + PRESENCE_CHANGES[status])
    if old and new and diff["severity"]:
        parts.append(_release(old, new))
    counts = Counter(each.severity for each in listed_groups(changes_of(diff)))
    if (severity := severity_of(diff)) and severity not in counts:
        parts.append(coloured(severity, f"{severity} in between"))
    parts += (coloured(severity, f"{count:,} {severity}") for severity, count in counts.items())
    if new and not diff["severity"]:
        parts.append(dim(plural(new["tool_count"], "tool")))
    # For an entry that also appeared, `tokens_delta` is its whole size.
    growth = new["tokens"] - old["tokens"] if old and new and diff["severity"] else None
    if delta := diff["tokens_delta"] if growth is None or diff["status"] == "left" else growth:
        is_large = old and new and large_growth(old["tokens"], new["tokens"])
        parts.append(Span(f"{delta:+,} tokens", YELLOW) if is_large else dim(f"{delta:+,} tokens"))
    return [each for part in parts for each in ("  ", part)][1:]


def _release(old: DiffSideJson, new: DiffSideJson) -> str:
    """Name the step of its package, or else of the version that it reports, or of its history."""
    if step := format_step(old.get("package"), new.get("package")):
        return step
    was, now = (one_line(side["server_version"] or "", 30) for side in (old, new))
    return (
        f"{was} → {now}" if was and now and was != now else f"v{old['version']} → v{new['version']}"
    )


def _print_serious(group: Sequence[DiffJson]) -> None:
    diff = group[0]
    if not ((severity := severity_of(diff)) and severity.at_least(Severity.BREAKING)):
        return
    heading(_title(group))
    for warning in diff["warnings"]:
        paragraph(warning, indent=11, lead=Span("  Warning", YELLOW))
    for each in group_changes(changes_of(diff)):
        if each.severity.at_least(Severity.BREAKING):
            print_brief(each)
    if choices := diff.get("choices"):
        commands = [
            f"`{each['command']}`" for each in choices if each["action"] in ("block", "pin")
        ]
        others = "Its own diff has the commands to acknowledge it and each client's deny rule."
        paragraph(dim(f"Choices: {', '.join(commands)}. {others}"))
