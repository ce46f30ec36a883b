"""Finds where in a file's data an entry's command line is written."""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from tooldexd.files.editing import ValuePath, values_in

# The words of a command line, each with its place.
_Line = list[tuple[ValuePath, str]]


def command_digest(argv: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(list(argv)).encode()).hexdigest()


def written_lines(data: Any, names: Collection[str], digest: str) -> Iterator[_Line]:
    """Yield the command line of each entry of these names, if it has this digest."""
    tables = {path: value for path, value in values_in(data) if isinstance(value, dict)}
    for path, table in tables.items():
        # An entry is named by its key or a field, and some clients nest its launch one deeper.
        owners = (tables.get(path[:-1], {}), table)
        own = [*path[-2:], *(each.get(key) for each in owners for key in ("name", "id"))]
        if any(name in own for name in names):
            lines = _possible_lines(path, table)
            yield from (line for line in lines if command_digest([w for _, w in line]) == digest)


def _possible_lines(path: ValuePath, table: dict[str, Any]) -> Iterator[_Line]:
    """Yield each text and each list, alone and together, since clients differ in their keys."""
    texts: list[_Line] = [[((*path, k), v)] for k, v in table.items() if isinstance(v, str)]
    lists: list[_Line] = [
        [((*path, key, at), str(word)) for at, word in enumerate(words)]
        for key, words in table.items()
        if isinstance(words, list)
    ]
    yield from (*texts, *lists, *(text + words for text in texts for words in lists))
