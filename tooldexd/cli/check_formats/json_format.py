"""Prints a check's report as JSON."""

from dataclasses import asdict
from typing import Any

from tooldexd.cli.terminal.output import print_json
from tooldexd.lock.results import CheckReport, Result


def print_report(report: CheckReport) -> None:
    print_json(report_fields(report))


def report_fields(report: CheckReport) -> dict[str, Any]:
    return {
        "passed": not report.failures,
        "summary": report.verdict,
        "entries": report.entries,
        "listed": report.listed,
        "accepted": report.accepted,
        "results": [_fields(report, each) for each in report.results if each.kind != "gap"],
        "gaps": [_fields(report, each) for each in report.gaps],
    }


def _fields(report: CheckReport, result: Result) -> dict[str, Any]:
    plain = (
        "kind",
        "rule",
        "fails",
        "severity",
        "level",
        "server",
        "tools",
        "message",
        "next_step",
    )
    return {
        **{name: getattr(result, name) for name in plain},
        "places": [{"file": report.path(each), "line": each.line} for each in result.places],
        "launch_removed": result.removed,
        "launch_added": result.added,
        "changes": list(map(asdict, result.group.changes)) if result.group else [],
        "finding": asdict(result.finding) if result.finding else None,
    }
