"""Prints the result of a probe that a command asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tooldexd.cli.terminal.output import YELLOW, Span, coloured, dim, echo, paragraph
from tooldexd.cli.text.formatting import format_command, milliseconds
from tooldexd.model.text import plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import ServerRescanResultJson


def print_probe(result: ServerRescanResultJson, width: int = 0) -> None:
    subject, status = f"{result['server_id']:<{width}}  ", result["status"]
    if status != "found":
        echo(subject, coloured(status))
        paragraph(result["error"] or "", indent=4)
        paragraph(dim(result["hint"] or ""), indent=4)
        return
    change_hint = ""
    if result["changed"] and (result["version"] or 0) > 1:
        name = result.get("short_name", result["server_id"])
        change_hint = f"  changed: {format_command('diff', name)}"
    size, took = plural(result["tool_count"], "tool"), milliseconds(result["duration_ms"])
    echo(subject, coloured(status), f"  {size}", dim(f"  {took}"), Span(change_hint, YELLOW))
