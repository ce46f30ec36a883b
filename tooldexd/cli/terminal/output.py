"""Prints all output of `tooldexctl`, and makes hostile text harmless.

Colour travels beside the text and never in it, so no text can pass for a style or a new line.
"""

import json
import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TextIO, TypeAlias, TypeVar

from tooldexd.model.text import visible

T = TypeVar("T")

BOLD, DIM, RED, GREEN, YELLOW, MAGENTA, BOLD_RED = "1", "2", "31", "32", "33", "35", "1;31"
_WORDS_BY_STYLE = {
    BOLD_RED: "security high malware_found",
    RED: "breaking denied failing timeout connection_failed protocol_error missing_command invalid "
    "parse_error read_error broken_file file_broken server_failing interrupted blocked",
    YELLOW: "medium ask partial needs_auth needs_input not_trusted trust_needed upstream overdue "
    "held call_held",
    MAGENTA: "auto",
    GREEN: "found allowed compatible server_recovered file_recovered",
    DIM: "cosmetic low disabled skipped pending baseline not_found empty not_configured",
}
MIN_WRAP_WIDTH = 24
# A command counts as one word: pasted with a line break, `ack NAME` would run without its limit.
_WORDS = re.compile(r"\n| *`tooldexctl [^`\n]{1,200}`[^ \n]*| *[^ \n]+| +")
# Joining words without a bound would take quadratic time on a huge line.
MAX_SPAN_LENGTH = 1000
# CI runners obey such text in a job's output, as in `::add-mask::` and `##vso[task.complete]`.
_RUNNER_MARK = re.compile(r"#(?=#(?:vso)?\[)")
_RUNNER_COMMAND = re.compile(r"^(\s*):(?=:.*::)")


class Span(NamedTuple):
    text: str
    style: str = ""


Part: TypeAlias = str | Span


def bold(text: str) -> Span:
    return Span(text, BOLD)


def dim(text: str) -> Span:
    return Span(text, DIM)


def coloured(word: str | None, text: str | None = None) -> Span:
    """Colour a severity, level, status or access, or give another text that word's colour."""
    style = next((style for style, words in _WORDS_BY_STYLE.items() if word in words.split()), "")
    return Span(text or word or "", style)


def echo(*parts: Part) -> None:
    """Print exactly one line on stdout."""
    print(_render(parts, sys.stdout))


def echo_stderr(*parts: Part) -> None:
    """Print a line that is not data, such as an error or a hint, on stderr."""
    sys.stdout.flush()
    print(_render(parts, sys.stderr), file=sys.stderr)


def heading(*parts: Part) -> None:
    echo()
    echo(*(bold(part) if isinstance(part, str) else part for part in parts))


def print_json(reply: object) -> None:
    """Print JSON in ASCII, so that no character of it can act on a terminal or a CI runner."""
    print(_RUNNER_MARK.sub(r"\\u0023", json.dumps(reply, indent=2)))


def paragraph(*parts: Part, indent: int = 2, lead: Part = "") -> None:
    """Print wrapped text. Every line is indented, so none can pass for one of the command's own.

    `lead` stands in the first line's indentation.
    """
    margin = as_span(lead)
    for number, line in enumerate(_wrap_lines(parts, indent)):
        echo(Span(("" if number else margin.text).ljust(indent), margin.style), *line)


def bullet(*parts: Part) -> None:
    paragraph(*parts, indent=4, lead="  •")


def fields(rows: Sequence[tuple[str, Part | None]]) -> None:
    """Print labelled values, leaving out those that are empty."""
    given = [(label, value) for label, value in rows if value and as_span(value).text]
    margin = max((len(label) for label, _ in given), default=0) + 4
    for label, value in given:
        paragraph(value, indent=margin, lead=dim(f"  {label}"))


def print_reply(reply: T, as_json: bool, describe: Callable[[T], None]) -> None:
    (print_json if as_json else describe)(reply)


def terminal_width() -> int | None:
    """Return the terminal's width, or None for a pipe or file, where nothing is wrapped or cut."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def uses_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        stream.isatty() and os.environ.get("TERM") != "dumb"
    )


def as_span(part: Part) -> Span:
    return part if isinstance(part, Span) else Span(part)


def escape_line(text: str) -> str:
    return visible(text).replace("\n", "<U+000A>").replace("\t", "<U+0009>")


def without_runner_marks(text: str) -> str:
    return _RUNNER_MARK.sub("<U+0023>", text)


def display_width(text: str) -> int:
    """Return how many terminal columns the text takes."""
    if text.isascii():
        return len(text)
    drawn = (each for each in text if not unicodedata.combining(each))
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in drawn)


def _wrap_lines(parts: Sequence[Part], indent: int) -> Iterator[list[Span]]:
    """Wrap text only at spaces, so that ids and paths can be copied."""
    screen = terminal_width()
    available = max(screen - indent, MIN_WRAP_WIDTH) if screen else sys.maxsize
    line: list[Span] = []
    used = 0
    for text, style in map(as_span, parts):
        for word in _WORDS.findall(visible(text).replace("\t", "    ")):
            if word == "\n" or (used and used + display_width(word) > available):
                yield line
                line, used, word = [], 0, word.lstrip("\n ")
            used += display_width(word)
            if line and line[-1].style == style and len(line[-1].text) < MAX_SPAN_LENGTH:
                word = line.pop().text + word
            line.append(Span(word, style))
    if line:
        yield line


def _render(parts: Sequence[Part], stream: TextIO) -> str:
    spans = [as_span(part) for part in parts]
    has_colour = any(style for _, style in spans) and uses_colour(stream)
    line = "".join(
        f"\x1b[{style}m{escape_line(text)}\x1b[0m"
        if has_colour and style and text
        else escape_line(text)
        for text, style in spans
    ).rstrip(" ")
    return _RUNNER_COMMAND.sub(r"\1<U+003A>", without_runner_marks(line))
