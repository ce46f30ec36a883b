"""Classifies changes to texts and plain values, and describes each edit in words."""

from typing import Any

from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.text.dates import differs_only_in_dates
from tooldexd.analysis.values import canonical, quoted
from tooldexd.analysis.words import split_edit
from tooldexd.model.change import Change


def text_change(rule: ChangeRule, path: str, subject: str, before: Any, after: Any) -> Change:
    """Classify a changed text. `subject` starts a sentence, such as "The description"."""
    old, new = ("" if text is None else text for text in (before, after))
    if not (isinstance(old, str) and isinstance(new, str)):
        return value_change(rule, path, subject, before, after)
    old, new = " ".join(old.split()), " ".join(new.split())
    if old == new:
        message = f"{subject} changed in white space only."
        return ChangeRule.WHITESPACE_CHANGED.change(path, before, after, message)
    if differs_only_in_dates(old, new):
        return _date_change(path, subject, before, after)
    return rule.change(path, before, after, f"{subject} {_edit(old, new)}.")


def value_change(rule: ChangeRule, path: str, subject: str, before: Any, after: Any) -> Change:
    return rule.change(path, before, after, f"{subject} {describe_change(before, after)}.")


def free_value_change(rule: ChangeRule, path: str, subject: str, before: Any, after: Any) -> Change:
    """Classify a value that refuses no call, such as a default, and so may hold today's date."""
    pairs = [(before, after)]
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        pairs = [p for p in zip(before, after, strict=True) if canonical(p[0]) != canonical(p[1])]
    if pairs and all(differs_only_in_dates(*pair) for pair in pairs):
        return _date_change(path, subject, before, after)
    return value_change(rule, path, subject, before, after)


def _date_change(path: str, subject: str, before: Any, after: Any) -> Change:
    message = f"{subject} changed only in a date or time."
    return ChangeRule.DATE_CHANGED.change(path, before, after, message)


def describe_change(before: Any, after: Any) -> str:
    if before is None:
        return "is written another way" if after is None else f"is now {quoted(after)}"
    if after is None:
        return f"is no longer {quoted(before)}"
    return f"went from {quoted(before)} to {quoted(after)}"


def _edit(old: str, new: str) -> str:
    if not (old and new):
        return "was added" if new else "was removed"
    _, removed, added, _ = (text.strip() for text in split_edit(old, new))
    if removed and added:
        is_short = len(removed) + len(added) <= 80
        return f"now has {quoted(added)} for {quoted(removed)}" if is_short else "was reworded"
    if removed or added:
        return f"gained {quoted(added)}" if added else f"lost {quoted(removed)}"
    return "was respaced"
