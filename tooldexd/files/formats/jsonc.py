"""JSON, with the comments and trailing commas that editors allow."""

import json
import re
from typing import Any

from tooldexd.files.formats.values import FormatError, FormatQuirk, table

# Strings are matched first, so that a `//` or a comma inside one is left alone. The closing
# quote is optional so that an unclosed string is passed once, not once for each quote in it.
_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
_COMMENT = re.compile(_STRING + r"|(?P<extra>//[^\n]*|/\*(?s:.*?)\*/)|/\*(?s:.*)")
_TRAILING_COMMA = re.compile(_STRING + r"|(?P<extra>,)(?=\s*[}\]])")

_CAUSES = {
    "Extra data": "more text follows the end of the JSON value",
    "Invalid \\escape": "invalid escape; write each backslash of a path twice",
    "Invalid control character at": "a string holds a raw tab or line break, or is not closed",
    "Unterminated string starting at": "a string is not closed",
}
_LOOKALIKES = {
    **dict.fromkeys("'\u2018\u2019\u201c\u201d\u201e", "JSON needs straight double quotes"),
    **dict.fromkeys("\xa0\u200b\u202f\ufeff", "an invisible character that is no plain space"),
}


def load(text: str, quirks: set[FormatQuirk]) -> Any:
    try:
        return json.loads(text, object_pairs_hook=table)
    except json.JSONDecodeError:
        text = _blanked(text, _COMMENT, FormatQuirk.COMMENTS, quirks)
        text = _blanked(text, _TRAILING_COMMA, FormatQuirk.TRAILING_COMMAS, quirks)
    try:
        return json.loads(text, object_pairs_hook=table) if text.strip() else None
    except json.JSONDecodeError as error:
        raise FormatError(_cause(error), error.lineno, error.colno) from None


def without_comments(text: str) -> str:
    """Replace each comment by spaces, so that all else keeps its offset."""
    return _blanked(text, _COMMENT, FormatQuirk.COMMENTS, set())


def strict(text: str) -> str:
    """Do the same with trailing commas too."""
    return _blanked(without_comments(text), _TRAILING_COMMA, FormatQuirk.TRAILING_COMMAS, set())


def _blanked(
    text: str, pattern: re.Pattern[str], quirk: FormatQuirk, quirks: set[FormatQuirk]
) -> str:
    """Replace what the pattern finds by spaces, so that errors keep their line and column."""

    def blank(found: re.Match[str]) -> str:
        if not found["extra"]:
            return found[0]
        quirks.add(quirk)
        return re.sub(r"[^\n]", " ", found[0])

    return pattern.sub(blank, text)


def _cause(error: json.JSONDecodeError) -> str:
    if error.pos >= len(error.doc):
        return "the file ends too early"
    cause = _LOOKALIKES.get(error.doc[error.pos]) or _CAUSES.get(error.msg)
    return cause or error.msg[0].lower() + error.msg[1:]
