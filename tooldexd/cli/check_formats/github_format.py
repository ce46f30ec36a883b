"""Prints a check's report as the workflow commands by which GitHub Actions annotates files."""

from tooldexd.cli.terminal.output import echo, without_runner_marks
from tooldexd.lock.results import CheckReport, Result
from tooldexd.model.text import visible

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def print_report(report: CheckReport) -> None:
    for each in report.results:
        for place in each.places:
            fields = {"file": report.path(place), "line": place.line, "title": _title(each)}
            listed = ",".join(f"{k}={_escaped(str(v), _IN_PROPERTY)}" for k, v in fields.items())
            print(f"::{_command(each)} {listed}::{_escaped(each.sentence, _IN_MESSAGE)}")
    echo(" ".join(filter(None, [report.verdict, report.next_step])))


def _title(result: Result) -> str:
    return f"tooldex {result.rule} ({result.label})"


def _command(result: Result) -> str:
    return "error" if result.fails else "notice" if result.is_minor else "warning"


def _escaped(text: str, escapes: dict[int, str]) -> str:
    return without_runner_marks(visible(text)).translate(escapes)
