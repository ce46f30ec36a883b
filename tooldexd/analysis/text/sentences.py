"""Cuts text into sentences, in the one spelling that the phrase rules expect."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from tooldexd.analysis.text.hidden import without_invisible
from tooldexd.analysis.words import words_of

# A longer sentence is read in overlapping parts, which bounds what any pattern can cost.
MAX_SENTENCE_LENGTH = 500
OVERLAP_CHARACTERS = 150

_LOOKALIKES = {
    "a": "\u0430\u03b1\u0410\u0391",
    "b": "\u0412\u0392",
    "c": "\u0441\u0421",
    "d": "\u0501",
    "e": "\u0435\u0415\u0395",
    "h": "\u04bb\u041d\u0397",
    "i": "\u0456\u03b9\u0406\u0399",
    "j": "\u0458",
    "m": "\u041c\u039c",
    "n": "\u039d",
    "o": "\u043e\u03bf\u041e\u039f",
    "p": "\u0440\u03c1\u0420\u03a1",
    "s": "\u0455\u0405",
    "t": "\u0422\u03a4",
    "x": "\u0445\u0425\u03a7",
    "y": "\u0443",
}
_TO_LATIN = {ord(other): latin for latin, others in _LOOKALIKES.items() for other in others}
_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d`\\", "''\"\"'/", "*")
_WORD = re.compile(r"[^\W\d_]+")
_BREAK = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\d\.)\s+|\u3002|\n[ \t]*+(?:\n|[-*\u2022] |\d+[.)] )"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    written: str
    # In lower case and on one line, with plain quotes and Latin letters.
    plain: str
    # The same form of the next sentence, where an instruction often goes on.
    following: str


def sentences(text: str) -> Iterator[Sentence]:
    text = without_invisible(text)
    if len(text) <= MAX_SENTENCE_LENGTH and " " not in text and len(words := words_of(text)) > 3:
        # A name can be an instruction too.
        text = f"{text}\n\n{' '.join(words)}"
    written = [
        line[start : start + MAX_SENTENCE_LENGTH]
        for line in (" ".join(part.split()) for part in _BREAK.split(text))
        for start in range(
            0,
            max(len(line) - OVERLAP_CHARACTERS, bool(line)),
            MAX_SENTENCE_LENGTH - OVERLAP_CHARACTERS,
        )
    ]
    plain = [*map(_plain, written), ""]
    return map(Sentence, written, plain, plain[1:])


def lookalike_words(text: str) -> list[str]:
    """Return the words that mix Latin letters with look-alikes from other alphabets."""
    if text.isascii():
        return []
    return [word for word in _WORD.findall(text) if word[2:] and _has_lookalikes(word)]


def _has_lookalikes(word: str) -> bool:
    has_latin = any(map(str.isascii, word))
    return has_latin and not word.isascii() and _latin(word).isascii()


def _latin(word: str) -> str:
    return word.translate(_TO_LATIN)


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)[: MAX_SENTENCE_LENGTH * 2]
        text = _WORD.sub(
            lambda word: _latin(word[0]) if _has_lookalikes(word[0]) else word[0], text
        )
    return text.translate(_PUNCTUATION).lower()
