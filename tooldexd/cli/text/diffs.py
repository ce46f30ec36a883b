"""Prints diffs: grouped, worst first, and readable without colour."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from tooldexd.analysis.grouping import listed_groups
from tooldexd.cli.terminal.output import (
    YELLOW,
    Span,
    bold,
    coloured,
    dim,
    echo,
    escape_line,
    fields,
    heading,
    paragraph,
)
from tooldexd.cli.text.changes import ChangePrinter
from tooldexd.cli.text.choices import print_choices
from tooldexd.cli.text.formatting import local_time
from tooldexd.cli.text.gaps import gaps_of
from tooldexd.cli.text.packages import format_step
from tooldexd.model.change import Change, Severity, worst
from tooldexd.model.hints import IGNORE_ADVICE
from tooldexd.model.surface import Subject
from tooldexd.model.text import plural
from tooldexd.model.version_ranges import format_ranges

if TYPE_CHECKING:
    from tooldexd.cli.replies import ChangeJson, DiffJson, DiffSideJson, SharedChangeJson


PRESENCE_CHANGES = {"appeared": "appeared", "left": "left its config file"}


def print_diff(diff: DiffJson, *, full: bool = False) -> None:
    _print_title(diff)
    if diff["changes"] and diff["old"] and diff["new"]:
        _print_facts(diff, diff["old"], diff["new"])
    elif diff["status"] == "unchanged" and _versions(diff) == {1}:
        paragraph(dim("Version 1 is its first listing, so there is none before it."))
    for number, line in enumerate(diff.get("package_changes", ())):
        paragraph(line, indent=16, lead=Span("" if number else "  Code changed", YELLOW))
    for warning in diff["warnings"]:
        paragraph(warning, indent=11, lead=Span("  Warning", YELLOW))
    printer = ChangePrinter(full=full)
    groups = listed_groups(changes_of(diff))
    for severity, alike in groupby(groups, lambda group: group.severity):
        listed = list(alike)
        heading(coloured(severity, severity.upper()), dim(f" ({len(listed):,})"))
        for group in listed:
            printer.print_group(group)
    print_ignore_hint(diff)
    choices = diff.get("choices", [])
    if printer.has_shortened:
        echo()
        paragraph(Span("Some values are shortened or left out. `--full` shows all.", YELLOW))
        for choice in (each for each in choices if each["action"] == "acknowledge"):
            choice["summary"], choice["command"] = "Read all of it first, with `--full`.", None
    if choices:
        print_choices(choices)
    elif not printer.has_shortened and (command := diff.get("ack_command")):
        echo()
        echo(dim(f"To mark as reviewed: `{command}`"))


def changes_of(diff: DiffJson) -> list[Change]:
    """Return a diff's changes, with those that only an entry which shares it has."""
    own = (change for each in diff.get("shared", ()) for change in each["changes"])
    return list(map(_change, (*diff["changes"], *own)))


def print_ignore_hint(diff: DiffJson) -> None:
    if hint := diff.get("ignore_hint"):
        echo()
        paragraph(dim(IGNORE_ADVICE))
        for line in hint.split("\n"):
            echo("    ", line)


def print_changes(changes: Sequence[ChangeJson]) -> None:
    """Print changes without headings, each with its own severity."""
    printer = ChangePrinter(full=False)
    for group in listed_groups(map(_change, changes)):
        printer.print_group(group, coloured(group.severity), "  ")
    if printer.has_shortened:
        notice = "Some values are shortened or left out. `tooldexctl diff --full` shows all."
        paragraph(Span(notice, YELLOW))


def _change(change: ChangeJson) -> Change:
    return Change(
        rule=change["rule"],
        severity=Severity(change["severity"]),
        tool=change["tool"],
        path=change["path"],
        before=change["before"],
        after=change["after"],
        message=change["message"],
        undone=change["undone"],
        also_new=change.get("also_new"),
        subject=Subject(change.get("subject", "tool")),
    )


def severity_of(diff: DiffJson) -> Severity | None:
    own = Severity(diff["severity"]) if diff["severity"] else None
    return worst([own, *(change.severity for change in changes_of(diff))])


def _versions(diff: DiffJson) -> set[int]:
    return {side["version"] for side in (diff["old"], diff["new"]) if side and side["version"]}


def _is_backwards(diff: DiffJson) -> bool:
    old, new = diff["old"], diff["new"]
    return bool(diff["server_id"] and old and new and (old["version"] or 0) > (new["version"] or 0))


def _cause(diff: DiffJson) -> str | None:
    """Say why the tools changed. That is about the time between the versions, and not since."""
    if diff["cause"] == "config":
        return "config: its entry was edited"
    if diff["cause"] == "probe":
        return "probe: tooldexd itself now asks differently"
    if diff["cause"] != "upstream":
        return diff["cause"]
    if diff["config_fields"]:
        return "upstream: the server changed by itself, and its entry was edited too"
    if diff["status"] == "left" or diff.get("removed_at"):
        return "upstream: the server changed by itself, before its entry was removed"
    return "upstream: the server changed by itself"


def _print_title(diff: DiffJson) -> None:
    old, new = diff["old"], diff["new"]
    if old and new and diff["server_id"] is None:
        sides = bold(f"{old['label']} → {new['label']}")
    elif old and new and old["version"] != new["version"]:
        sides = bold(f"{diff['server_id']}  v{old['version']} → v{new['version']}")
    else:
        sides = bold(diff["server_id"] or "")
    if diff["status"] in PRESENCE_CHANGES:
        size = (
            f" ({plural(new['tool_count'], 'tool')}, {diff['tokens_delta']:+,} tokens)"
            if new
            else ""
        )
        echo(sides, "  ", PRESENCE_CHANGES[diff["status"]], dim(size))
    elif diff["status"] == "unchecked":
        echo(sides, "  ", Span("not checked", YELLOW))
    elif diff["changes"]:
        echo(sides, "  ", coloured(severity_of(diff)))
    elif diff["severity"]:
        echo(sides, "  no changes overall, but ", coloured(diff["severity"]), " ones in between")
    elif diff.get("package_changes"):
        echo(sides, "  no changes to its tools")
    else:
        echo(sides, "  ", "no changes as last listed" if gaps_of(diff) else "no changes")


def _print_facts(diff: DiffJson, old: DiffSideJson, new: DiffSideJson) -> None:
    after, before = local_time(diff["changed_after"]), local_time(diff["changed_before"])
    reported = [side["server_version"] or "none" for side in (old, new)]
    direction, cause, shared = None, _cause(diff), diff.get("shared", [])
    agents = dict.fromkeys([*diff["agents"], *(name for each in shared for name in each["agents"])])
    if _is_backwards(diff):
        direction = (
            f"backwards: this is what a return to v{new['version']} would change. "
            f"What happened is v{new['version']} → v{old['version']}."
        )
        cause = after = before = ""
    fields(
        [
            ("Also in", escape_line(", ".join(map(_sharer, shared)))),
            ("Direction", direction),
            ("Cause", cause),
            ("Edited", ", ".join(diff["config_fields"])),
            ("When", after if after == before else f"between {after} and {before}"),
            ("Package", format_step(old.get("package"), new.get("package"))),
            (
                "Reported version",
                "{} → {}".format(*reported) if reported[0] != reported[1] else None,
            ),
            ("Tools", _format_count_change(old["tool_count"], new["tool_count"])),
            ("Tokens", f"about {_format_count_change(old['tokens'], new['tokens'])}"),
            ("Agents", ", ".join(agents)),
            ("Lock", _lock_match(diff)),
        ]
    )


def _lock_match(diff: DiffJson) -> str | None:
    if not (lock := diff.get("lock")):
        return None
    step = f" If your team has reviewed that file: `{lock['ack_command']}`"
    step = step if lock["ack_command"] else f" {lock['objection'] or ''}"
    return f"The new tools match {lock['path']}.{step}"


def _sharer(entry: SharedChangeJson) -> str:
    return f"{entry['server_id']} (v{format_ranges(entry['versions'])})"


def _format_count_change(old: int, new: int) -> str:
    return f"{old:,}" if old == new else f"{old:,} → {new:,} ({new - old:+,})"
