"""Prints a check's report for a terminal or a job's log."""

from collections import defaultdict
from collections.abc import Iterable

from tooldexd.cli.terminal.output import (
    BOLD_RED,
    GREEN,
    RED,
    YELLOW,
    Part,
    Span,
    bold,
    bullet,
    coloured,
    dim,
    echo,
    paragraph,
)
from tooldexd.cli.text.changes import VALUE_INDENT, ChangePrinter, print_brief
from tooldexd.cli.text.formatting import single_line
from tooldexd.lock.results import CheckReport, Result
from tooldexd.model.text import plural, some_of

MAX_STDERR_LINES = 10


def print_report(report: CheckReport) -> None:
    print_results(report, report.results)
    echo(Span(report.verdict, BOLD_RED if report.failures else GREEN))
    if report.accepted:
        echo(dim(f"The lock accepts {plural(report.accepted, 'finding')}."))
    if report.next_step:
        paragraph(report.next_step, indent=0)


def print_results(report: CheckReport, results: Iterable[Result], *, brief: bool = False) -> None:
    """Print results under their entries. `brief` leaves out the values of changes."""
    by_place: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for each in results:
        places = ", ".join(f"{report.path(place)}:{place.line}" for place in each.places)
        by_place[each.server or "", places].append(each)
    printer = ChangePrinter(full=False)
    for (server, places), alike in by_place.items():
        echo(bold(server), "  " * bool(server), places)
        for each in alike:
            if each.group and brief:
                print_brief(each.group)
            elif each.group:
                printer.print_group(each.group, *_label(each))
            else:
                _print_result(each)
        echo()
    if printer.has_shortened:
        echo(Span("Some values are shortened. `--json`, or a pipe, gives all.", YELLOW))


def _label(result: Result) -> list[Part]:
    label = Span("not checked", YELLOW) if result.kind == "gap" else coloured(result.label)
    return [Span("FAIL " if result.fails else "", BOLD_RED), label, "  "]


def _print_result(result: Result) -> None:
    subject = bold(f"{single_line(some_of(result.tools))}: " if result.tools else "")
    bullet(*_label(result), subject, single_line(result.message))
    lines: list[Part] = [
        *(Span(f"- {line}", RED) for line in result.removed),
        *(Span(f"+ {line}", GREEN) for line in result.added),
        *(f"| {line}" for line in (result.stderr or "").splitlines()[-MAX_STDERR_LINES:]),
    ]
    if finding := result.finding:
        lines.append(single_line(f"{finding.path}: {finding.excerpt}"))
    rule = f"{result.rule}, id {finding.id}" if finding else result.rule
    for line in (*lines, single_line(result.next_step), dim(rule)):
        paragraph(line, indent=VALUE_INDENT)
