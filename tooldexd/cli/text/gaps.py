"""Prints what an answer does not cover, after the answer."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar

from tooldexd.cli.client import RequestRefused, connect
from tooldexd.cli.terminal.output import (
    YELLOW,
    Span,
    bold,
    bullet,
    dim,
    echo,
    echo_stderr,
    heading,
    paragraph,
    print_json,
)
from tooldexd.cli.text.formatting import ago, local_time, single_line
from tooldexd.model.grouping import group_by
from tooldexd.model.text import some_of

if TYPE_CHECKING:
    from tooldexd.cli.replies import GapJson

Reply = TypeVar("Reply", bound=Mapping[str, Any])

# More would push the answer itself off the screen.
MAX_CAUSES_SHOWN = 3
MAX_NAMES = 6


def gaps_of(reply: Mapping[str, Any]) -> list[GapJson]:
    """Return a reply's gaps. A daemon that was started before an upgrade sends none."""
    return list(reply.get("gaps", ()))


def server_gaps(server: str, at: str | None = None) -> list[GapJson]:
    """Fetch the gaps of one server, for a reply that cannot carry them, such as a profile."""
    try:
        return gaps_of(connect().get("/api/gaps", server=server, at=at))
    except RequestRefused:
        # A daemon that was started before an upgrade lacks the route.
        return []


def qualified(claim: str, reply: Mapping[str, Any]) -> str:
    """End a reassuring sentence, and limit it if the reply has gaps."""
    return f"{claim}, in what could be checked." if gaps_of(reply) else f"{claim}."


def print_answer(
    reply: Reply, as_json: bool, describe: Callable[[Reply], None], *, is_gate: bool = False
) -> None:
    """Print a reply and its gaps. A gate names them all, and on stderr if it prints JSON."""
    if as_json:
        print_json(reply)
        warn_of_gaps(gaps_of(reply) if is_gate else ())
    else:
        describe(reply)
        print_gaps(gaps_of(reply), every=is_gate)


def print_gaps(gaps: Sequence[GapJson], *, every: bool = False) -> None:
    """Print the gaps, those with one cause together. Unless `every`, only the first few causes."""
    if not gaps:
        return
    groups = group_by(gaps, itemgetter("kind", "summary", "path")).values()
    about_servers = [group for group in groups if group[0]["server_id"]]
    left_out = [] if every else about_servers[MAX_CAUSES_SHOWN:]
    heading(f"Not checked ({len(gaps):,})")
    for first, *others in (group for group in groups if group not in left_out):
        names = _names([first, *others], len(gaps) if every else MAX_NAMES)
        kind, since = Span(f"{first['kind']}  ", YELLOW), "" if others else _since(first)
        is_shared = all(gap["next_step"] == first["next_step"] for gap in others)
        step = first["next_step"] if is_shared else f"For the first: {first['next_step']}"
        subject = bold(names and f"{names}: ")
        summary = single_line(first["summary"]) + since
        bullet(kind, subject, summary, dim(f" {step}"))
    if left_out:
        names = _names([gap for group in left_out for gap in group], MAX_NAMES)
        bullet(f"Also {names}. ", dim("`tooldexctl gaps` says why."))


def _names(gaps: Sequence[GapJson], most: int) -> str:
    return some_of([gap["short_name"] or gap["path"] or "" for gap in gaps], most)


def print_gap(gap: GapJson) -> None:
    subject = gap["server_id"] or gap["path"]
    echo("  ", Span(gap["kind"], YELLOW), "  ", bold(subject or ""))
    paragraph(gap["summary"], dim(_since(gap)), indent=4)
    paragraph(dim(gap["next_step"]), indent=4)


def warn_of_gaps(gaps: Sequence[GapJson]) -> None:
    """Print gaps on stderr, for a command whose output is data."""
    for gap in gaps:
        subject = gap["server_id"] or gap["path"] or gap["kind"]
        text = f"{subject}: {gap['summary']}{_since(gap)} {gap['next_step']}"
        echo_stderr(Span("Not checked: ", YELLOW), single_line(text))


def _since(gap: GapJson) -> str:
    if gap["since"] is None:
        return ""
    words = "Last listed" if gap["server_id"] else "Since" if gap["path"] else "It began"
    return f" ({words} {local_time(gap['since'])}, {ago(gap['since'])})"
