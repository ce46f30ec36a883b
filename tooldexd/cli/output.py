"""All that `tooldexctl` prints goes through here, where hostile text is made harmless.

Colour travels beside the text and never in it, so no text can pass for a style or a new line.
"""

import json
import os
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TextIO, TypeAlias

from tooldexd.model.text import visible

Reply: TypeAlias = Mapping[str, Any]

BOLD, DIM, RED, GREEN, YELLOW, ALARM = "1", "2", "31", "32", "33", "1;31"
_TONES = {
    ALARM: "security high",
    RED: "breaking denied failing timeout connection_failed protocol_error missing_command invalid "
    "parse_error read_error broken_file file_broken server_failing interrupted",
    YELLOW: "medium ask needs_auth needs_input not_trusted trust_needed upstream",
    GREEN: "found allowed compatible server_recovered file_recovered",
    DIM: "cosmetic low disabled skipped pending baseline not_found empty not_configured",
}
NARROWEST = 24


class Span(NamedTuple):
    text: str
    style: str = ""


Part: TypeAlias = str | Span


def bold(text: str) -> Span:
    return Span(text, BOLD)


def dim(text: str) -> Span:
    return Span(text, DIM)


def toned(word: str | None, text: str | None = None) -> Span:
    """A severity, level, status or access, in its colour; or another text in that colour."""
    style = next((style for style, words in _TONES.items() if word in words.split()), "")
    return Span(text or word or "", style)


def say(*parts: Part) -> None:
    """Exactly one line."""
    print(_rendered(parts, sys.stdout))


def note(*parts: Part) -> None:
    """A line that is not data: an error, a question's context, or a word on what is left out."""
    sys.stdout.flush()
    print(_rendered(parts, sys.stderr), file=sys.stderr)


def print_json(reply: object) -> None:
    """In ASCII, so that no character of it can act on a terminal."""
    print(json.dumps(reply, indent=2))


def paragraph(text: str, indent: int = 2, style: str = "") -> None:
    """Text of any length. Every line is indented, so none can pass for one of the command's own."""
    width = terminal_width()
    for line in visible(text).strip("\n").expandtabs(4).split("\n"):
        pieces = _wrapped(line, width - indent) if width else [line]
        for piece in pieces or [""]:
            say(" " * indent if piece else "", Span(piece, style))


def fields(rows: Sequence[tuple[str, Part | None]], indent: int = 2) -> None:
    """Labelled values, without those that are empty."""
    given = [(label, as_span(value)) for label, value in rows if value and as_span(value).text]
    margin = max((len(label) for label, _ in given), default=0) + 2
    width = terminal_width()
    for label, value in given:
        text = inert(value.text)
        for number, piece in enumerate(
            _wrapped(text, width - indent - margin) if width else [text]
        ):
            say(
                " " * indent, dim(("" if number else label).ljust(margin)), Span(piece, value.style)
            )


def terminal_width() -> int | None:
    """None for a pipe or a file, where nothing is wrapped or cut."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def in_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        stream.isatty() and os.environ.get("TERM") != "dumb"
    )


def as_span(part: Part) -> Span:
    return part if isinstance(part, Span) else Span(part)


def inert(text: str) -> str:
    return visible(text).replace("\n", "<U+000A>").replace("\t", "<U+0009>")


def columns_of(text: str) -> int:
    """How wide a terminal draws it."""
    if text.isascii():
        return len(text)
    drawn = (each for each in text if not unicodedata.combining(each))
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in drawn)


def _wrapped(line: str, width: int) -> list[str]:
    """Ids and paths stay whole, so that they can be copied."""
    return textwrap.wrap(
        line, max(width, NARROWEST), break_long_words=False, break_on_hyphens=False
    )


def _rendered(parts: Sequence[Part], stream: TextIO) -> str:
    spans = [as_span(part) for part in parts]
    coloured = any(style for _, style in spans) and in_colour(stream)
    return "".join(
        f"\x1b[{style}m{inert(text)}\x1b[0m" if coloured and style and text else inert(text)
        for text, style in spans
    ).rstrip(" ")
