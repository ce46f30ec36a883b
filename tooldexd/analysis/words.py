"""Splits names into words, and finds word-level differences between two texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

from tooldexd.analysis.bounds import MAX_DEFINITION_SIZE
from tooldexd.model.invisible import INVISIBLE_RUN

# Matching is cubic at worst, on repetitive text. Longer texts are matched by sentence first.
MAX_MATCHED_TOKENS = 400
# How many rewritten passages of one long text are then matched by word.
MAX_REFINED_PASSAGES = 20

# The verbs by which a tool's name says that it destroys something.
DESTRUCTIVE_VERBS = frozenset(
    {"delete", "destroy", "drop", "erase", "kill", "purge", "remove", "truncate", "wipe"}
)

# A run of invisible characters is one word, since a part of it may not decode.
_WORDS = re.compile(rf"{INVISIBLE_RUN.pattern}|\w+\s*|[^\w\s]\s*|\s+")
_TOKENS = re.compile(rf"{INVISIBLE_RUN.pattern}|\w+|\s+|.")
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\x00-\x7f]+")
_SENTENCES = re.compile(r"[^.\n]+[.\n]*|[.\n]+")


@dataclass(frozen=True, slots=True)
class DiffPiece:
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(before: str, after: str) -> list[DiffPiece]:
    """Compare two texts word by word.

    `same` and `removed` pieces add up to `before`; `same` and `added` ones to `after`.
    """
    head, removed, added, tail = split_edit(before, after)
    if max(len(removed), len(added)) > MAX_DEFINITION_SIZE:
        middle = _replaced(removed, added)
    else:
        middle = _by_word(removed, added) or _by_sentence(removed, added)
    pieces = [DiffPiece("same", head), *middle, DiffPiece("same", tail)]
    return [
        DiffPiece(kind, "".join(piece.text for piece in run))
        for kind, run in groupby((piece for piece in pieces if piece.text), lambda p: p.kind)
    ]


def split_edit(before: str, after: str) -> tuple[str, str, str, str]:
    """Return the shared start, the removed and added parts and the shared end, in whole words."""
    if max(len(before), len(after)) > MAX_DEFINITION_SIZE:
        return _split_at_spaces(before, after)
    old, new = (_TOKENS.findall(text) for text in (before, after))
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - end, len(new) - end
    head, tail = "".join(old[:start]), "".join(old[old_end:])
    return head, "".join(old[start:old_end]), "".join(new[start:new_end]), tail


def words_of(name: str) -> list[str]:
    """Split a name in any style into lower-case words: `printEnv` is "print", "env"."""
    return [word.lower() for word in _NAME_PARTS.findall(name)]


def _split_at_spaces(before: str, after: str) -> tuple[str, str, str, str]:
    """Do as `split_edit` does, for texts that are too long to split into words."""
    if before == after:
        return before, "", "", ""
    start = before.rfind(" ", 0, _shared(before, after)) + 1
    old, new = before[start:], after[start:]
    shared_end = old[len(old) - _shared(old[::-1], new[::-1]) :]
    tail = "".join(shared_end.partition(" ")[1:])
    return before[:start], old.removesuffix(tail), new.removesuffix(tail), tail


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    unequal = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(unequal, min(len(old), len(new)))


def _by_word(before: str, after: str) -> list[DiffPiece] | None:
    """Compare two texts by word, or return None if they are too long for it."""
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    if max(len(old), len(new)) > MAX_MATCHED_TOKENS:
        return None
    pieces = []
    for removed, added in _aligned(old, new):
        head, removed, added, tail = split_edit(removed, added)
        pieces += [DiffPiece("same", head), *_replaced(removed, added), DiffPiece("same", tail)]
    return pieces


def _by_sentence(before: str, after: str) -> list[DiffPiece]:
    old, new = _SENTENCES.findall(before), _SENTENCES.findall(after)
    if max(len(old), len(new)) > MAX_MATCHED_TOKENS:
        return _replaced(before, after)
    pieces, refined = [], 0
    for removed, added in _aligned(old, new):
        if removed == added:
            pieces.append(DiffPiece("same", added))
            continue
        refined += 1
        words = _by_word(removed, added) if refined <= MAX_REFINED_PASSAGES else None
        pieces += words or _replaced(removed, added)
    return pieces


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield "".join(old[old_start:old_end]), "".join(new[new_start:new_end])


def _replaced(removed: str, added: str) -> list[DiffPiece]:
    return [DiffPiece("removed", removed), DiffPiece("added", added)]
