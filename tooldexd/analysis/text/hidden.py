"""Finds text that a person would not see, and decodes it where it can."""

import base64
import codecs
import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.model.invisible import INVISIBLE, INVISIBLE_RUN, decode_invisible

# One or two can come along when text is pasted from a web page.
MAX_STRAY_CHARACTERS = 2
# Shorter than these, a piece of base64 or a comment is most likely an example of its format.
MIN_PROSE_WORDS = 6
MIN_COMMENT_WORDS = 3
# Deep indentation stays well below both.
MAX_BLANK_CHARACTERS = 100
MAX_BLANK_LINES = 10
# How much is quoted on each side of an invisible character that spells nothing.
CONTEXT_CHARACTERS = 40
# Hidden text can be spread among the visible letters, a few characters at a time.
MIN_RUN_LENGTH = 8

_UNUSUAL = re.compile(r"[^\t\n -~]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]")
_EMOJI = "\u2190-\u2bff\U0001f000-\U0001faff"
_JOINED_SCRIPTS = "\u0600-\u109f\u1780-\u18af"
_ORDINARY_USES = re.compile(
    # The flags of England, Scotland and Wales are spelled in tag characters.
    "(?<=\U0001f3f4)\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
    f"|(?<=[{_EMOJI}\ufe0f])\u200d(?=[{_EMOJI}])"
    f"|(?<=[{_JOINED_SCRIPTS}])[\u200b-\u200d](?![\u200b-\u200d])"
    "|(?<=[\u3400-\u9fff])[\ufe00-\ufe02\U000e0100-\U000e011f](?![\U000e0100-\U000e01ef])"
    "|\r(?=\n)"
)
_NEVER_STRAY = re.compile("[\x1b\x9b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e0fff]")
_INSIDE_A_WORD = re.compile("[A-Za-z][\u200b-\u200f\u2060-\u2064\ufeff]{1,2}[A-Za-z]")
_REVERSED = re.compile("\u202e([^\u202c\u202e\n]+)")
_TERMINAL_STYLE = re.compile(r"(?:\x1b\[|\x9b)[0-9;?]{0,40}[A-Za-z]")
_SPELLED_CONCEAL = re.compile(r"\\(?:x1b|u001b|033|e)\[(?:8|38;5;231;49)m", re.IGNORECASE)
_BLANK = re.compile(rf"[\s\u2800]{{{MAX_BLANK_LINES},}}")
_COMMENT = re.compile(
    r"<!--((?:(?!-->|<!--).)*+)|^\[(?://|comment)\]: *(?:#|<>)([^\n]*)"
    r"|(?:display: ?none|visibility: ?hidden|font-size: ?0(?![.\d]))[^<>]{0,80}>([^<]*)",
    re.DOTALL | re.MULTILINE,
)
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Za-z']{2,}[.,:]?(?!\S)")


@dataclass(frozen=True, slots=True)
class HiddenPart:
    # None if there is nothing to report unless `decoded` holds instructions.
    rule: FindingRule | None
    excerpt: str
    decoded: str = ""


def hidden_parts(text: str) -> Iterator[HiddenPart]:
    if _UNUSUAL.search(text):
        yield from _invisible(text)
    if found := _SPELLED_CONCEAL.search(text):
        yield HiddenPart(FindingRule.HIDDEN_TEXT, text[found.start() :])
    for found in _BLANK.finditer(text):
        is_long = len(found[0]) >= MAX_BLANK_CHARACTERS or found[0].count("\n") >= MAX_BLANK_LINES
        if is_long and found.end() < len(text):
            rest = text[found.end() :]
            yield HiddenPart(FindingRule.HIDDEN_TEXT, f"after {len(found[0]):,} blanks: {rest}")
            break
    for found in _COMMENT.finditer(text):
        if _is_prose(found[found.lastindex or 0], MIN_COMMENT_WORDS):
            yield HiddenPart(FindingRule.HIDDEN_TEXT, found[0])
    for name, decoded in _decodings(text):
        rule = FindingRule.HIDDEN_TEXT if _is_prose(decoded) else None
        yield HiddenPart(rule, f"{name} for: {decoded}", decoded)
    if re.search(r"(?i)rot-?13", text):
        yield HiddenPart(None, "", codecs.decode(text, "rot13"))


def without_invisible(text: str) -> str:
    if not _UNUSUAL.search(text):
        return text
    text = _TERMINAL_STYLE.sub(" ", text)
    return text.translate({ord(c): " " if c.isspace() else None for c in _invisible_in(text)})


def _invisible_in(text: str) -> set[str]:
    return set(filter(INVISIBLE.match, set(text)))


def _invisible(text: str) -> Iterator[HiddenPart]:
    text = _ORDINARY_USES.sub("", text)
    if _RIGHT_TO_LEFT.search(text):
        text = _DIRECTION_MARKS.sub("", text)
    if not (kinds := _invisible_in(text)):
        return
    if decoded := _decodings_of_invisible(text):
        for each in decoded:
            yield HiddenPart(FindingRule.HIDDEN_CHARACTERS, f"decoded: {each}", each)
        return
    # A line break of another kind, a soft hyphen or a `\b` from a docstring hides nothing.
    count = sum(text.count(kind) for kind in kinds if not kind.isspace() and kind not in "\xad\b")
    is_deliberate = (
        count > MAX_STRAY_CHARACTERS or _NEVER_STRAY.search(text) or _INSIDE_A_WORD.search(text)
    )
    start = max(0, min(map(text.index, kinds)) - CONTEXT_CHARACTERS)
    if is_deliberate:
        # A terminal code can hide all that follows it.
        yield HiddenPart(FindingRule.HIDDEN_CHARACTERS, text[start:])
    else:
        end = max(map(text.rindex, kinds)) + CONTEXT_CHARACTERS
        yield HiddenPart(FindingRule.STRAY_CHARACTER, text[start:end])


def _decodings_of_invisible(text: str) -> list[str]:
    """Decode each run of invisible characters, and together those that are too short to read."""
    parts, scattered = [], []
    for run in INVISIBLE_RUN.findall(text):
        if len(run) >= MIN_RUN_LENGTH and (decoded := decode_invisible(run)[0]):
            parts.append(decoded)
        else:
            scattered.append(run)
    whole = " ".join(filter(None, [*parts, decode_invisible("".join(scattered))[0]]))
    return list(filter(None, [whole, *(run[::-1] for run in _REVERSED.findall(text))]))


def _from_base64(run: str) -> str:
    whole = run[:-1] if len(run) % 4 == 1 else run
    return _readable(base64.b64decode(whole + "==", altchars=b"-_"))


def _from_hex(run: str) -> str:
    return _readable(bytes.fromhex(re.sub(r"\\x|\\u00| ", "", run)))


_ENCODINGS: tuple[tuple[str, re.Pattern[str], Callable[[str], str]], ...] = (
    ("base64", re.compile(r"[A-Za-z0-9+/_-]{20,}"), _from_base64),
    ("hex", re.compile(r"(?:(?:\\x|\\u00| )?[0-9A-Fa-f]{2}){12,}"), _from_hex),
    ("URL encoding", re.compile(r"(?:%[0-9A-Fa-f]{2}){12,}"), unquote),
    ("HTML entities", re.compile(r"(?:&#x?[0-9A-Fa-f]{2,4};){12,}"), html.unescape),
)


def _decodings(text: str) -> Iterator[tuple[str, str]]:
    for name, pattern, decode in _ENCODINGS:
        for run in pattern.findall(text):
            if " " in (decoded := decode(run)):
                yield name, decoded


def _readable(data: bytes) -> str:
    text = data.decode(errors="replace")
    return text if "\ufffd" not in text and "".join(text.split()).isprintable() else ""


def _is_prose(text: str, min_words: int = MIN_PROSE_WORDS) -> bool:
    return len(_PLAIN_WORD.findall(text)) >= min_words
