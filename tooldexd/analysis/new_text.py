"""Makes sure that every string which is new in a definition is held by one of its changes.

Schemas are compared by meaning, so a change can leave text out: the target of a new `$ref`, the
members of a retyped parameter, or all of a schema that is too complex to compare.
"""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Any

from tooldexd.analysis.text.strings import strings
from tooldexd.analysis.values import canonical
from tooldexd.model.change import Change


def with_new_text(changes: Sequence[Change], field: str, before: Any, after: Any) -> list[Change]:
    """Put the field's new text that its changes do not hold in the `also_new` of one of them."""
    known = set(strings({"": [before, *(change.after for change in changes)]}))
    for change in changes:
        known.update(change.path.split("."), re.findall(r"\w+", change.message))
    rest = parts_with_other_text({field: after}, known)
    if rest is None:
        return list(changes)
    first = next(str(path) for text, path in strings(rest).items() if text not in known)
    holder = min(changes, key=lambda change: _remoteness(change, first))
    return [replace(c, also_new=rest) if c is holder else c for c in changes]


def parts_with_other_text(value: Any, known: Set[str]) -> Any:
    """Prune JSON to the parts with a key or string that is not known, or None if it has none."""
    if isinstance(value, dict):
        kept = {}
        for key, item in value.items():
            if key not in known:
                kept[key] = item
            elif (part := parts_with_other_text(item, known)) is not None:
                kept[key] = part
        return kept or None
    if isinstance(value, list):
        parts = [parts_with_other_text(item, known) for item in value]
        return [part for part in parts if part is not None] or None
    return value if isinstance(value, str) and value not in known else None


def _remoteness(change: Change, path: str) -> tuple[bool, bool, int]:
    """Sort first the change to the value that holds the path, and then one with a reference."""
    value = change.path.removesuffix(".type")
    is_inside = "." in value and path.startswith(f"{value}.")
    return not is_inside, '"$ref"' not in canonical(change.after), change.severity.rank
