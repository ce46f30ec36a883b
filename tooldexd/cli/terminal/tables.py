"""Prints aligned columns. On a terminal they are made to fit; through a pipe nothing is cut."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tooldexd.cli.terminal.output import (
    Part,
    Span,
    as_span,
    bold,
    display_width,
    echo,
    escape_line,
    terminal_width,
)

COLUMN_GAP = "  "
# One absurd name then pushes only its own row out of line.
MAX_COLUMN_WIDTH = 72
# With less room than this, a last column that may be cut gets a line of its own.
MIN_LAST_COLUMN_WIDTH = 30
# Sets a row's later lines apart from the next row.
CONTINUATION_INDENT = 2
# Where a path or an id may be broken, if it is wider than the whole terminal.
_AFTER_SEPARATOR = re.compile(r"(?<=[/:@])")


class _Place(NamedTuple):
    """Says where a column starts: on which of a row's lines, and how far from the left."""

    line: int
    left: int


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[Part]],
    *,
    right: Collection[str] = (),
    cut_last: bool = False,
    indent: int = 0,
) -> None:
    """Print rows under headers. Columns that a terminal has no room for go on a further line.

    `right` names the columns of numbers. A column with nothing in it is left out. With `cut_last`,
    the last column is cut to fit instead of wrapped.
    """
    body = [[Span(escape_line(text), style) for text, style in map(as_span, row)] for row in rows]
    kept = [index for index in range(len(headers)) if any(row[index].text for row in body)]
    lines = [[bold(escape_line(text)) for text in headers], *body] if any(headers) else body
    widths = {
        index: min(MAX_COLUMN_WIDTH, max(display_width(line[index].text) for line in lines))
        for index in kept
    }
    aligned = [
        {i: _align_right(line[i], widths[i]) if headers[i] in right else line[i] for i in kept}
        for line in lines
    ]
    if not (screen := terminal_width()):
        for cells in aligned:
            echo(" " * indent, *_padded(cells, widths))
        return
    cut = len(headers) - 1 if cut_last else None
    places = _place_columns(widths, cut, indent, screen)
    for cells in aligned:
        for parts in _fit_row(cells, places, cut, indent, screen):
            echo(*parts)


def _align_right(cell: Span, width: int) -> Span:
    return Span(cell.text and " " * (width - display_width(cell.text)) + cell.text, cell.style)


def _padded(cells: Mapping[int, Span], widths: Mapping[int, int]) -> Iterator[Part]:
    for index, cell in cells.items():
        yield from (cell, " " * (widths[index] - display_width(cell.text)), COLUMN_GAP)


def _place_columns(
    widths: Mapping[int, int], cut: int | None, indent: int, screen: int
) -> dict[int, _Place]:
    whole = {index: width for index, width in widths.items() if index != cut}
    fits = indent + sum(whole.values()) + len(COLUMN_GAP) * (len(whole) - 1) <= screen
    # The widest column names the row, so the facts about it stay together on the next line.
    ends_line = None if fits else max(whole, key=whole.__getitem__, default=None)
    places: dict[int, _Place] = {}
    line, left = 0, indent
    for index, width in widths.items():
        needed = min(width, MIN_LAST_COLUMN_WIDTH) if index == cut else width
        if places and left + needed > screen:
            line, left = line + 1, indent + CONTINUATION_INDENT
        places[index] = _Place(line, left)
        left = screen if index == ends_line else left + width + len(COLUMN_GAP)
    return places


def _fit_row(
    cells: Mapping[int, Span],
    places: Mapping[int, _Place],
    cut: int | None,
    indent: int,
    screen: int,
) -> list[list[Part]]:
    """Lay out one row. After a cell that is wider than its column, the row goes on below."""
    lines: list[list[Part]] = []
    current_line, used = None, 0
    for index, (text, style) in cells.items():
        if not text:
            continue
        line, left = places[index]
        if index == cut:
            text = _truncate(text, max(screen - left, 1))
        if left + display_width(text) > screen:
            margin = indent + CONTINUATION_INDENT if lines else indent
            for piece in _wrap(text, screen - margin, screen):
                lines.append([" " * min(margin, screen - display_width(piece)), Span(piece, style)])
            current_line = None
            continue
        if line != current_line or used + len(COLUMN_GAP) > left:
            lines.append([])
            current_line, used = line, 0
        lines[-1] += [" " * (left - used), Span(text, style)]
        used = left + display_width(text)
    return lines


def _wrap(text: str, available: int, screen: int) -> Iterator[str]:
    """Break text between words. What is wider than the screen and cannot be broken is cut."""
    line = ""
    for word in text.split():
        pieces = _AFTER_SEPARATOR.split(word) if display_width(word) > screen else [word]
        for number, piece in enumerate(pieces):
            longer = f"{line} {piece}" if line and not number else line + piece
            if line and display_width(longer) > available:
                yield line
                longer = piece
            line = _truncate(longer, screen)
    if line:
        yield line


def _truncate(text: str, available: int) -> str:
    if display_width(text[: available + 1]) <= available and len(text) <= available:
        return text
    text = text[: available - 1]
    while display_width(text) >= available:
        text = text[:-1]
    return f"{text}…"
