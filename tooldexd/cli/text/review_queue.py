"""Prints what waits for the user: what needs attention, what is to be read, and the chores."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from tooldexd.cli.terminal.output import bold, bullet, coloured, dim, echo, escape_line, paragraph
from tooldexd.cli.text.formatting import ago, single_line
from tooldexd.model.text import plural, some_of

if TYPE_CHECKING:
    from tooldexd.cli.replies import MaskedLaunchJson, QueueItemJson, StatusJson

MAX_ENTRIES_NAMED = 4
_HEADINGS = {"attention": "Needs attention", "read": "To read", "chore": "Chores"}


def queue_of(reply: StatusJson) -> list[QueueItemJson]:
    """Return the queue. A daemon that has not been restarted since an upgrade sends none."""
    return reply.get("queue") or [
        {**item, "section": "attention", "server_ids": [], "names": []}
        for item in reply["attention"]
    ]


def print_queue(items: Sequence[QueueItemJson]) -> None:
    for number, (section, alike) in enumerate(groupby(items, lambda item: item["section"])):
        listed = list(alike)
        if number:
            echo()
        echo(bold(f"{_HEADINGS[section]} ({len(listed):,})"))
        for item in listed:
            (_print_chore if section == "chore" else _print_item)(item)


def subject_of(item: QueueItemJson) -> str:
    if item["server_ids"][1:]:
        entries = plural(len(item["server_ids"]), "entry", "entries")
        return f"{some_of(item['names'], MAX_ENTRIES_NAMED)} ({entries})"
    return item["server_id"] or item["path"] or "Several servers"


def _print_chore(item: QueueItemJson) -> None:
    subject = bold(f"  {escape_line(subject_of(item))}: ")
    step = dim(f" {single_line(item['next_step'])}")
    bullet(coloured(item["kind"]), subject, single_line(item["summary"]), step)


def _print_item(item: QueueItemJson) -> None:
    since = f"  {ago(item['since'])}" if item["since"] else ""
    echo("  ", coloured(item["severity"] or item["kind"]), "  ", bold(subject_of(item)), dim(since))
    if item["server_ids"][1:]:
        paragraph(
            dim(escape_line(f"In {some_of(item['server_ids'], MAX_ENTRIES_NAMED)}")), indent=4
        )
    paragraph(item["summary"], indent=4)
    # A daemon that has not been restarted since an upgrade sends none of these.
    for line in item.get("details", ()):
        paragraph(single_line(line), indent=6, lead="    •")
    old, new = item.get("old_launch"), item.get("new_launch")
    if old:
        _print_launch("Before", old)
    if new:
        _print_launch("After" if old else "Launch", new)
    if item["next_step"]:
        paragraph(dim(item["next_step"]), indent=4)


def _print_launch(title: str, launch: MaskedLaunchJson) -> None:
    # Imported here, since most runs of `status` have no launch to show and must start fast.
    from tooldexd.model.launch_text import launch_lines
    from tooldexd.model.summary import MaskedLaunch

    given: dict[str, Any] = {name: launch.get(name) for name in MaskedLaunch.__slots__}
    for number, line in enumerate(launch_lines(MaskedLaunch(**given))):
        paragraph(line, indent=12, lead=dim("" if number else f"    {title}"))
