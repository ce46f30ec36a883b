"""Puts back what an earlier release masked in a stored listing, from a fresh listing.

That release replaced some ordinary values of the launch by the mask, also in names and keys.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tooldexd.masking.scrubber import MIN_SECRET_LENGTH
from tooldexd.model.summary import MASK
from tooldexd.model.surface import Surface, Tool, tool_name


class Repair:
    """Restores a mask only where the fresh listing has a piece of the launch in its place.

    So a server that wrote the mask's characters itself cannot slip new text in there.
    """

    def __init__(self, fresh: Surface, launch_values: Iterable[str]) -> None:
        self._fresh = fresh
        self._launch = "\0".join(launch_values)

    def surface(self, stored: Surface) -> Surface:
        names = stored.tool_names
        unmatched = [tool for tool in self._fresh.tools if tool_name(tool) not in names]
        by_name = {tool_name(tool): tool for tool in self._fresh.tools}
        tools = tuple(
            self._value(tool, by_name.get(tool_name(tool)) or self._take_renamed(tool, unmatched))
            for tool in stored.tools
        )
        instructions = self._value(stored.instructions, self._fresh.instructions)
        return replace(stored, tools=tools, instructions=instructions)

    def _take_renamed(self, stored: Tool, unmatched: list[Tool]) -> Tool | None:
        """Remove and return the fresh tool whose name was masked. Several can share a mask."""
        if MASK not in tool_name(stored):
            return None
        fitting = [tool for tool in unmatched if self._fits(tool_name(stored), tool_name(tool))]
        same = (tool for tool in fitting if self._value(stored, tool) == tool)
        if found := next(same, None) or next(iter(fitting), None):
            unmatched.remove(found)
        return found

    def _value(self, stored: Any, fresh: Any) -> Any:
        if isinstance(stored, str) and isinstance(fresh, str):
            return fresh if self._fits(stored, fresh) else stored
        if isinstance(stored, dict) and isinstance(fresh, dict):
            return self._object(stored, fresh)
        if isinstance(stored, list) and isinstance(fresh, list):
            return self._array(stored, fresh)
        return stored

    def _object(self, stored: dict[str, Any], fresh: dict[str, Any]) -> dict[str, Any]:
        repaired: dict[str, Any] = {}
        for key, value in stored.items():
            is_damaged = MASK in key and key not in fresh
            new_keys = (new for new in fresh if new not in stored) if is_damaged else ()
            *lost, kept = [new for new in new_keys if self._fits(key, new)] or [key]
            # Keys that got the same mask overwrote each other, so only the last was recorded.
            repaired |= {new: fresh[new] for new in lost}
            repaired[kept] = self._value(value, fresh.get(kept))
        return repaired

    def _array(self, stored: list[Any], fresh: list[Any]) -> list[Any]:
        if not all(isinstance(item, str) for item in (*stored, *fresh)):
            return [*map(self._value, stored, fresh), *stored[len(fresh) :]]
        # `required` and `enum` can come in any order.
        known = set(stored)
        unmatched = [item for item in fresh if item not in known]
        repaired = []
        for item in stored:
            fitting = (new for new in unmatched if self._fits(item, new)) if MASK in item else ()
            if (found := next(iter(fitting), None)) is not None:
                unmatched.remove(found)
            repaired.append(found or item)
        return repaired

    def _fits(self, stored: str, fresh: str) -> bool:
        """Say whether `stored` is `fresh` with pieces of the launch masked."""
        first, *rest = stored.split(MASK)
        if not (rest and fresh.startswith(first)):
            return False
        start = len(first)
        for number, after in enumerate(rest, start=1):
            if number == len(rest):
                end = len(fresh) - len(after) if fresh.endswith(after) else -1
            elif fresh.startswith(MASK, start):
                end = start + len(MASK)
            else:
                end = fresh.find(after, start + MIN_SECRET_LENGTH)
            piece = fresh[start:end] if end > start else ""
            is_known = piece == MASK or (len(piece) >= MIN_SECRET_LENGTH and piece in self._launch)
            if not (is_known and fresh.startswith(after, end)):
                return False
            start = end + len(after)
        return True
