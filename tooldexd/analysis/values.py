"""Compares and quotes JSON values. Python's own `==` will not do: it takes `true` for `1`."""

import json
from collections.abc import Iterable
from typing import Any

from tooldexd.model.text import one_line, some_of

# Keeps a message on one line of a terminal, whatever a server puts in a name or a value.
MAX_QUOTE_WIDTH = 60
MAX_LISTED_ITEMS = 5

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"))
_COMPACT_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def canonical(value: Any) -> str:
    return _ENCODER.encode(value)


def compact(value: Any) -> str:
    """Write JSON in as few characters as it takes, with its keys in their own order."""
    return _COMPACT_ENCODER.encode(value)


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_whole(value: Any) -> bool:
    return is_number(value) and (isinstance(value, int) or value.is_integer())


def differing_keys(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [
        key
        for key in sorted(old.keys() | new.keys())
        if key not in old or key not in new or canonical(old[key]) != canonical(new[key])
    ]


def quoted(value: Any) -> str:
    """Format a value for a message, short and safe to print."""
    text = (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    )
    short = one_line(text[: MAX_QUOTE_WIDTH * 4], MAX_QUOTE_WIDTH)
    return f"'{short}'" if isinstance(value, str) else short


def listed(values: Iterable[Any], limit: int = MAX_LISTED_ITEMS) -> str:
    # An enum can be huge, so values past the limit are only counted.
    return some_of([quoted(value) if n < limit else "" for n, value in enumerate(values)], limit)
