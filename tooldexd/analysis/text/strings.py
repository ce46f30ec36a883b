"""Collects every string in a definition. A model reads keys, defaults and enum values too."""

from collections.abc import KeysView
from dataclasses import dataclass
from typing import Any

from tooldexd.analysis.schema.keywords import step
from tooldexd.model.surface import Surface

# Deep nesting under long keys would give each of many findings a path of 25 kB.
MAX_PATH_LENGTH = 2_000


@dataclass(frozen=True, slots=True, eq=False)
class StringPath:
    """Locates a string. The path is built only when needed, since few strings get a finding."""

    parent: "StringPath | None"
    key: str | int

    def __str__(self) -> str:
        steps = []
        location: StringPath | None = self
        while location:
            steps.append(
                f"[{location.key}]" if isinstance(location.key, int) else step(location.key)
            )
            location = location.parent
        path = "".join(reversed(steps))[1:]
        return path if len(path) <= MAX_PATH_LENGTH else f"{path[:MAX_PATH_LENGTH]}…"


def strings(definition: dict[str, Any]) -> dict[str, StringPath]:
    """Map each distinct string to the shallowest path where it appears."""
    found: dict[str, StringPath] = {}
    pending = [(StringPath(None, key), definition[key]) for key in sorted(definition)]
    for location, value in pending:
        if isinstance(location.key, str):
            found.setdefault(location.key, location)
        if isinstance(value, str):
            found.setdefault(value, location)
        elif isinstance(value, dict):
            pending += [(StringPath(location, key), value[key]) for key in sorted(value)]
        elif isinstance(value, list):
            pending += [(StringPath(location, index), item) for index, item in enumerate(value)]
    return found


def surface_strings(surface: Surface) -> KeysView[str]:
    """Return each distinct string in a surface's instructions and definitions."""
    return strings({"": [surface.instructions, *(each for _, each in surface.definitions)]}).keys()


def is_prose(text: str) -> bool:
    """Say whether a string is more than a name or an address. Some scripts use no spaces."""
    return " " in text or not (text.isascii() and text.isprintable())
