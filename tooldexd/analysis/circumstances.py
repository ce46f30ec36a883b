"""Judges changes again by what is known of their entry: its code, and the user's `ignore`."""

import glob
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from fnmatch import fnmatchcase

from tooldexd.analysis.bounds import bounded_surface
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.text.strings import is_prose, strings, surface_strings
from tooldexd.model.change import Change, Severity
from tooldexd.model.state import Circumstances
from tooldexd.model.surface import Surface

_REWORDINGS = (ChangeRule.DESCRIPTION_CHANGED.id, ChangeRule.INSTRUCTIONS_CHANGED.id)


def in_circumstances(changes: Sequence[Change], old: Surface, known: Circumstances) -> list[Change]:
    """Make ignored changes cosmetic, and add one for each other text that changed in place."""
    suspect = {(c.owner, c.path) for c in changes if c.severity is Severity.SECURITY}
    judged = [
        _ignored(change)
        if (change.owner, change.path) not in suspect and is_ignored(change, known.ignore)
        else change
        for change in changes
    ]
    if not known.in_place:
        return judged
    watched = (
        c for c in judged if not (is_ignored(c, known.ignore) or c.subject in known.recovered)
    )
    return [*judged, *_in_place(watched, surface_strings(bounded_surface(old)))]


def glob_for(change: Change) -> str:
    """Write the `ignore` glob for a change's field and no other, whatever a server names it."""
    return glob.escape(f"{change.tool or ''}:{change.path}") + ("" if change.path else "*")


def is_ignored(change: Change, globs: Iterable[str]) -> bool:
    """Say whether a glob names the change's field, or one that holds it."""
    # Either half may hold a colon. Each is matched alone, so that no tool's name passes for a path.
    halves = (
        (each[:at], each[at + 1 :]) for each in globs for at, c in enumerate(each) if c == ":"
    )
    return any(
        _fits(change.tool or "", tool)
        and (_fits(change.path, path) or _fits(change.path, f"{path}.*"))
        for tool, path in halves
    )


def _fits(text: str, pattern: str) -> bool:
    return text == pattern or fnmatchcase(text, pattern)


def _ignored(change: Change) -> Change:
    if change.severity is Severity.COSMETIC:
        return change
    return replace(change, severity=Severity.COSMETIC, message=f"{change.message} (ignored)")


def _in_place(changes: Iterable[Change], old_texts: Set[str]) -> Iterator[Change]:
    rule = ChangeRule.TEXT_CHANGED_IN_PLACE
    for change in changes:
        if change.severity not in (Severity.BREAKING, Severity.COMPATIBLE):
            continue
        texts = strings({"": [change.after, change.also_new]})
        # A new tool or parameter brings words too. A name or a number is no text.
        if change.rule in _REWORDINGS or any(is_prose(t) and t not in old_texts for t in texts):
            message = f"With no new code and no edit of its entry: {change.message}"
            yield replace(change, rule=rule.id, severity=rule.severity, message=message)
