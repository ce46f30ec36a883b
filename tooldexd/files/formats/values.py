"""What every format is parsed into."""

import datetime
import math
import re
from enum import StrEnum
from functools import lru_cache
from typing import Any, TypeAlias

# Far beyond any real file, and well inside Python's recursion limit.
MAX_DEPTH = 200
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"
# Python refuses to print much longer integers.
MAX_INTEGER_BITS = 4096

KeyPath: TypeAlias = tuple[str, ...]
ANY_KEY = "*"

_CONTAINERS = (dict, list)
_SURROGATE = re.compile("[\ud800-\udfff]")


class FormatQuirk(StrEnum):
    """Something that is read here, and that a strict client refuses."""

    BOM = "a byte-order mark"
    WIDE = "UTF-16 or UTF-32 text"
    COMMENTS = "comments"
    TRAILING_COMMAS = "trailing commas"


class FormatError(ValueError):
    def __init__(self, cause: str, line: int | None = None, column: int | None = None) -> None:
        where = f"line {line}" + (f", column {column}" if column else "")
        super().__init__(f"{where}: {cause}" if line else cause)
        self.line = line


class _WithRepeats(dict[str, Any]):
    repeated: list[str]


def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a dict in which the last of equal keys wins, and which tells `cleaned` of them."""
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    marked = _WithRepeats(plain)
    marked.repeated = []
    for key, _ in pairs:
        if key in plain:
            del plain[key]
        else:
            marked.repeated.append(key)
    return marked


def is_misspelling(key: str, of: str) -> bool:
    """Say whether a key differs from another only in case, separators or a plural."""
    return key != of and _folded(key) == _folded(of)


def _folded(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).lower().removesuffix("s")


def with_misspellings(value: Any, keep: tuple[KeyPath, ...]) -> tuple[KeyPath, ...]:
    """Add to the key paths the top-level keys that misspell one, so that they can be reported."""
    wanted = {path[0] for path in keep if len(path) == 1}
    found = (key for key in table_at(value) if any(is_misspelling(key, of) for of in wanted))
    return (*keep, *((key,) for key in found))


def selected(value: Any, keep: tuple[KeyPath, ...]) -> Any:
    """Keep only the given key paths of a value. What is no table on the way to one is emptied."""
    named, others = _next_keys(keep)
    if named is None:
        return value
    if not isinstance(value, dict):
        return None if value is None else []
    kept = {}
    for key, child in value.items():
        if below := named.get(key, others):
            kept[key] = child if () in below else selected(child, below)
    if not isinstance(value, _WithRepeats):
        return kept
    marked = _WithRepeats(kept)
    marked.repeated = [key for key in value.repeated if key in kept]
    return marked


# The same few paths are applied to each of a thousand projects.
@lru_cache(maxsize=256)
def _next_keys(
    keep: tuple[KeyPath, ...],
) -> tuple[dict[str, tuple[KeyPath, ...]] | None, tuple[KeyPath, ...]]:
    """Return the paths below each named key, and below any other. None if all is kept."""
    if () in keep:
        return None, ()
    below = {key: tuple(path[1:] for path in keep if path[0] in (key, ANY_KEY)) for key, *_ in keep}
    return below, below.get(ANY_KEY, ())


def cleaned(value: Any, repeats: list[KeyPath], path: KeyPath = ()) -> Any:
    """Make a copy that can be written as JSON in UTF-8. Repeated keys are added to `repeats`."""
    if not isinstance(value, _CONTAINERS):
        return _cleaned_scalar(value)
    if len(path) >= MAX_DEPTH:
        raise FormatError(TOO_DEEP)
    # Most of what a client keeps for each of its projects is empty.
    if not value:
        return [] if isinstance(value, list) else {}
    if isinstance(value, list):
        return [cleaned(item, repeats, (*path, str(n))) for n, item in enumerate(value)]
    if isinstance(value, _WithRepeats):
        repeats.extend((*path, _encodable(key)) for key in value.repeated)
    items = zip(map(_encodable, value), value.values(), strict=True)
    return {key: cleaned(child, repeats, (*path, key)) for key, child in items}


def _cleaned_scalar(value: Any) -> Any:
    if isinstance(value, str):
        return _encodable(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, int) and value.bit_length() > MAX_INTEGER_BITS:
        return None
    return value


def dig(value: Any, *keys: str) -> Any:
    """Return the value under these keys, or None where one is missing or leads to no table."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table_at(value: Any, *keys: str) -> dict[str, Any]:
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


def list_at(value: Any, *keys: str) -> list[Any]:
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def strings_at(value: Any, *keys: str) -> list[str]:
    """Return the strings in the list under these keys."""
    return [item for item in list_at(value, *keys) if isinstance(item, str)]


def text_at(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def _encodable(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def deep_merged(weaker: dict[str, Any], stronger: dict[str, Any]) -> dict[str, Any]:
    """Lay one table over another, and likewise the tables in them."""
    return weaker | {
        key: deep_merged(table_at(weaker, key), value) if isinstance(value, dict) else value
        for key, value in stronger.items()
    }
