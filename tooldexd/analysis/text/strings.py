"""Every string in a definition. A model reads keys, defaults and enum values too."""

from dataclasses import dataclass
from typing import Any

from tooldexd.analysis.schema.keywords import step


@dataclass(frozen=True, slots=True, eq=False)
class Spot:
    """A path that is spelled out only when needed, since few strings ever get a finding."""

    parent: "Spot | None"
    key: str | int

    def __str__(self) -> str:
        steps = []
        spot: Spot | None = self
        while spot:
            steps.append(f"[{spot.key}]" if isinstance(spot.key, int) else step(spot.key))
            spot = spot.parent
        return "".join(reversed(steps))[1:]


def strings(definition: dict[str, Any]) -> dict[str, Spot]:
    """Each distinct string, with the shallowest place where it stands."""
    found: dict[str, Spot] = {}
    pending = [(Spot(None, key), definition[key]) for key in sorted(definition)]
    for spot, value in pending:
        if isinstance(spot.key, str):
            found.setdefault(spot.key, spot)
        if isinstance(value, str):
            found.setdefault(value, spot)
        elif isinstance(value, dict):
            pending += [(Spot(spot, key), value[key]) for key in sorted(value)]
        elif isinstance(value, list):
            pending += [(Spot(spot, index), item) for index, item in enumerate(value)]
    return found
