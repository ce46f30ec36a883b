"""Writes untrusted text into Markdown, so that it can be no markup, link, image or mention."""

import re
from collections.abc import Iterable, Sequence

from tooldexd.model.text import one_line, visible

_SPAN_OR_WORD = re.compile(r"(?<!\S)`([^`]+)`(?=[.,:;)]*(?!\S))|\S+?(?=[.,:;]?(?!\S))")
# GitHub also makes links of `www.a`, `GH-1` and a commit's hash, and emoji of `:name:`.
_PLAIN_WORD = re.compile(
    r"""[("'+]*(?!(?i:gh)-\d|[0-9a-f]{7})[^\W_]+([-',][^\W_]+)*[)"'.,:;?!]*|[).,:;]+|->|\d+(\.\d+)+"""
)


def code(text: str) -> str:
    """Return a code span with the text on one line."""
    line = one_line(text, None)
    fence = _fence(line, 1)
    padding = " " * ("`" in (line[:1], line[-1:]) or not line)
    return f"{fence}{padding}{line}{padding}{fence}"


def inline(text: str) -> str:
    """Return a sentence with all but its plain words in code spans. It must not start a line."""

    def inert(found: re.Match[str]) -> str:
        return found[0] if _PLAIN_WORD.fullmatch(found[0]) else code(found[1] or found[0])

    return _SPAN_OR_WORD.sub(inert, one_line(text, None))


def block(lines: Iterable[str], language: str = "") -> list[str]:
    """Return the lines of a fenced block."""
    text = visible("\n".join(lines))
    fence = _fence(text, 3)
    return [fence + language, *text.split("\n"), fence]


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Return the lines of a table. Each cell is Markdown on one line."""
    cells = [headings, ["---"] * len(headings), *rows]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells]


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
