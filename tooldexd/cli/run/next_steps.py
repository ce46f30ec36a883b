"""Chooses and prints what is most worth doing once a daemon has started."""

from __future__ import annotations

import os
import shutil
import sysconfig
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from tooldexd.cli.terminal.output import bold, dim, paragraph
from tooldexd.cli.text.review_queue import queue_of, subject_of
from tooldexd.folders import locate_folders
from tooldexd.model.text import joined_with_and, one_line, path_text, plural
from tooldexd.service.managers import choose_manager

if TYPE_CHECKING:
    from tooldexd.cli.client import DaemonClient
    from tooldexd.cli.replies import GuardStatusJson, QueueItemJson, StatusJson

MAX_STEPS = 2
# Where the values of the banner begin.
_INDENT = 13


def print_next_steps(client: DaemonClient) -> None:
    status: StatusJson = client.get("/api/status")
    steps = list(islice(_steps(client, status), MAX_STEPS))
    for label, step in zip(("Next", "Then"), steps, strict=False):
        paragraph(step, indent=_INDENT, lead=bold(f"  {label}"))
    # `make run` starts it from an environment that is not activated.
    beside = shutil.which("tooldexctl", path=sysconfig.get_path("scripts"))
    if beside and not shutil.which("tooldexctl"):
        paragraph(dim(f"tooldexctl is not on your PATH. It is {path_text(beside)}"), indent=_INDENT)


def _steps(client: DaemonClient, status: StatusJson) -> Iterator[str]:
    """Yield the steps, the most pressing first."""
    yield from _what_waits(status)
    if not status["servers"]:
        yield (
            "Add an MCP server to one of your clients, and it is listed at once. "
            "`tooldexctl files --all` shows where tooldexd looks."
        )
    manager = choose_manager(locate_folders(os.environ), os.environ)
    if not manager.installed and shutil.which(manager.program):
        yield "`tooldexctl install` keeps it recording without this terminal, from each login on."
    if not status["tools"]:
        return
    if not status.get("guard"):
        guard: GuardStatusJson = client.get("/api/guard")
        if titles := [each["title"] for each in guard["clients"] if each["found"]]:
            yield (
                f"`tooldexctl guard install` has {joined_with_and(titles)} hold a tool that "
                "changes, until you have reviewed it."
            )
    yield "`tooldexctl open` shows your servers' tools, and what each agent may call."


def _what_waits(status: StatusJson) -> Iterator[str]:
    urgent, to_read, chores = (
        [item for item in queue_of(status) if item["section"] == section]
        for section in ("attention", "read", "chore")
    )
    if urgent:
        yield f"{_first_of(urgent)} `tooldexctl status` says what to do."
    if high := status["high_findings"]:
        yield f"Read `tooldexctl findings`: it has {plural(high, 'high finding')}."
    if pending := status["by_status"].get("pending"):
        still = plural(pending, "server is", "servers are")
        yield f"{still} still being listed. Run `tooldexctl status` in a minute."
    elif high is None:
        yield "The tools are still being checked. Run `tooldexctl findings` in a minute."
    for chore in chores[:1]:
        yield f"{_first_of([chore])} {one_line(chore['next_step'] or '', 600)}"
    if to_read:
        yield f"{_first_of(to_read)} Review it in `tooldexctl status`."


def _first_of(items: Sequence[QueueItemJson]) -> str:
    more = f" (And {plural(len(items) - 1, 'more item')}.)" if items[1:] else ""
    return f"{one_line(subject_of(items[0]))}: {one_line(items[0]['summary'])}{more}"
