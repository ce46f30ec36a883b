"""Makes text from a server safe to show."""

import os
import re
from collections.abc import Sequence

from tooldexd.model.invisible import INVISIBLE, INVISIBLE_RUN, decode_invisible

# Where a spreadsheet would start a formula; in some locales it splits cells at a semicolon.
_FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def visible(text: str) -> str:
    """Decode hidden text, as <hidden: words>, and spell out other invisible characters.

    They are spelled as <U+200B>. No terminal sequence survives this.
    """
    return INVISIBLE_RUN.sub(lambda found: _visible_run(found[0]), text.replace("\r\n", "\n"))


def _visible_run(run: str) -> str:
    decoded, rest = decode_invisible(run) if run[1:] else ("", run)
    spelled = INVISIBLE.sub(lambda found: f"<U+{ord(found[0]):04X}>", rest)
    return f"<hidden: {visible(decoded)}>{spelled}" if decoded else spelled


def one_line(text: str, width: int | None = 200) -> str:
    line = " ".join(visible(text).split())
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def without_formulas(cell: str) -> str:
    """Return the text of a CSV cell, with an apostrophe wherever a formula would start."""
    return _FORMULA_START.sub(r"\1'", cell)


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def joined_with_and(names: Sequence[str]) -> str:
    """Join names as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def some_of(names: Sequence[str], most: int = 3) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def path_text(path: os.PathLike[str] | str) -> str:
    """Return a path as valid UTF-8, which a file name need not be."""
    return os.fsencode(path).decode(errors="replace")
