"""Prints a check's report as Markdown, for a comment on a pull request or a job's summary."""

import json
from collections.abc import Iterator
from typing import Any

from tooldexd.cli.terminal.output import echo
from tooldexd.lock.results import CheckReport, Result
from tooldexd.model.markdown import block, code, inline
from tooldexd.model.text import one_line, plural

# GitHub refuses a comment of more than 65,536 characters.
MAX_CHARACTERS = 60_000
MAX_VALUE_CHARACTERS = 1_000
MAX_VALUES = 20


def print_report(report: CheckReport) -> None:
    head = [f"## MCP servers: {report.verdict}", ""]
    lines, room = [*head, *filter(None, [report.next_step])], MAX_CHARACTERS
    # What was not checked comes before the minor results, which are the ones to be cut.
    ordered = sorted(report.results, key=lambda each: (not each.fails, each.kind != "gap"))
    heading = None
    for number, result in enumerate(ordered):
        item = list(_item(report, result))
        if (room := room - sum(len(line) + 1 for line in item)) < 0:
            rest = plural(len(ordered) - number, "more result")
            lines += ["", f"This leaves out {rest}. `tooldexctl check` lists all."]
            break
        if _heading(result) != heading:
            heading = _heading(result)
            lines += ["", f"### {heading}", ""]
        lines += item
    for line in lines:
        echo(line)


def _heading(result: Result) -> str:
    return "Failing" if result.fails else "Not checked" if result.kind == "gap" else "Not failing"


def _item(report: CheckReport, result: Result) -> Iterator[str]:
    places = ", ".join(code(f"{report.path(each)}:{each.line}") for each in result.places)
    tools = ", ".join(result.tools)
    names = ", ".join(code(_short(each)) for each in (result.server, tools) if each)
    said = " ".join(inline(_short(each)) for each in (result.message, result.next_step) if each)
    yield f"- **{result.label}** {f'{names} in ' if names else ''}{places}: {said} ({result.rule})"
    if values := list(_values(result)):
        more = [f"  and {len(values) - MAX_VALUES:,} more"] if values[MAX_VALUES:] else []
        yield from (f"  {line}" for line in block([*values[:MAX_VALUES], *more], "diff"))


def _values(result: Result) -> Iterator[str]:
    yield from (f"- {_short(line)}" for line in result.removed)
    yield from (f"+ {_short(line)}" for line in result.added)
    if result.finding:
        yield f"! {_short(f'{result.finding.path}: {result.finding.excerpt}')}"
    for edit in result.group.edits if result.group else ():
        is_removal = edit.after is None and isinstance(edit.before, dict)
        sides = (("-", edit.before), ("+", edit.after)) if not (edit.is_plain or is_removal) else ()
        for sign, value in (*sides, ("+", edit.also_new)):
            if value is not None:
                yield f"{sign} {_short(value)}"


def _short(value: Any) -> str:
    """Put a value on one line, and say so if that cuts it."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    line = one_line(text, MAX_VALUE_CHARACTERS)
    return line if len(line) < MAX_VALUE_CHARACTERS else f"{line} (shortened)"
