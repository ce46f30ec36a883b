"""Aligned columns. On a terminal the last one is cut to fit; through a pipe nothing is."""

from collections.abc import Collection, Iterable, Sequence

from tooldexd.cli.output import (
    NARROWEST,
    Part,
    Span,
    as_span,
    bold,
    columns_of,
    inert,
    say,
    terminal_width,
)

GAP = "  "
# One absurd name then pushes only its own row out of line.
WIDEST_COLUMN = 72


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[Part]],
    *,
    right: Collection[str] = (),
    cut_last: bool = False,
    indent: int = 0,
) -> None:
    """`right` names the columns of numbers. A column with nothing in it is left out."""
    body = [[Span(inert(text), style) for text, style in map(as_span, row)] for row in rows]
    kept = [index for index in range(len(headers)) if any(row[index].text for row in body)]
    lines = [list(map(bold, headers)), *body] if any(headers) else body
    widths = {
        index: min(WIDEST_COLUMN, max(columns_of(line[index].text) for line in lines))
        for index in kept
    }
    last, screen = len(headers) - 1, terminal_width()
    for line in lines:
        parts: list[Part] = [" " * indent]
        used = indent
        for index in kept:
            text, style = line[index]
            if index == last and cut_last and screen:
                text = _cut(text, max(screen - used, NARROWEST))
            padding = " " * (widths[index] - columns_of(text))
            cell = Span(text, style)
            parts += [padding, cell, GAP] if headers[index] in right else [cell, padding, GAP]
            used += columns_of(text) + len(padding) + len(GAP)
        say(*parts)


def _cut(text: str, room: int) -> str:
    if columns_of(text[: room + 1]) <= room and len(text) <= room:
        return text
    text = text[: room - 1]
    while columns_of(text) >= room:
        text = text[:-1]
    return f"{text}…"
