"""Marks the changes that a later version took back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.rules import ChangeRule
from tooldexd.model.change import Change, Severity
from tooldexd.model.surface import Subject, Surface, tool_name

_OWN_RULES = frozenset(rule.id for rule in ChangeRule)
_NAME_LOST = (ChangeRule.TOOL_REMOVED.id, ChangeRule.TOOL_RENAMED.id)


def mark_undone(changes: Sequence[Change], old: Surface, latest: Surface) -> list[Change]:
    """Mark each change that has since been reverted.

    `changes` led away from `old`. One is undone if `latest` is like `old` in that place.
    """
    before, now = ({(s, tool_name(each)) for s, each in side.definitions} for side in (old, latest))
    named = {change.tool for change in changes}
    is_about_tools = all(change.subject is Subject.TOOL for change in changes) and None not in named
    # A tool that only one side has is judged by its name alone.
    only = old.tool_names & latest.tool_names & named if is_about_tools else None
    remaining = diff_surfaces(old, latest, only)
    anything = _ChangedPaths(remaining)
    meaningful = _ChangedPaths(c for c in remaining if c.severity is not Severity.COSMETIC)

    def is_undone(change: Change) -> bool:
        if (change.owner in before) != (change.owner in now):
            return False
        if change.rule in _NAME_LOST:
            return True
        places = anything if change.severity is Severity.COSMETIC else meaningful
        if change.rule in _OWN_RULES:
            return not places.covers(change.owner, change.path)
        # A change in agents' access has no place in a definition, and follows from all of it.
        return not (places.paths if change.tool is None else places.covers(change.owner, ""))

    return [replace(change, undone=is_undone(change)) for change in changes]


class _ChangedPaths:
    def __init__(self, changes: Iterable[Change]) -> None:
        self.paths: dict[object, set[str]] = defaultdict(set)
        for change in changes:
            self.paths[change.owner].add(change.path)

    def covers(self, owner: object, path: str) -> bool:
        """Return whether the value at the path changed, or the whole of something that holds it."""
        paths = self.paths.get(owner, set())
        if not path:
            return bool(paths)
        holders = (path[: found.start()] for found in re.finditer(r"^|\.|$", path))
        return any(holder in paths for holder in holders)
