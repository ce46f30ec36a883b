"""Groups changes, so that one made to many tools is put in words once, and no value is lost."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tooldexd.analysis.rules import (
    ACCESS_RULES,
    DENY_RULE_VOIDED,
    TEXT_VERDICT_RULES,
    WHOLE_TOOL_RULES,
    ChangeRule,
)
from tooldexd.analysis.values import canonical
from tooldexd.analysis.words import split_edit
from tooldexd.model.change import Change, Severity
from tooldexd.model.grouping import group_by
from tooldexd.model.surface import EXTRA_SUBJECTS, Subject
from tooldexd.model.text import one_line, plural

MAX_NAMED = 2
MAX_NAME_WIDTH = 40
MAX_MESSAGE_WIDTH = 110
# The text that a finding quotes matters most, and so do a voided rule and its file.
_MESSAGE_WIDTHS = {**dict.fromkeys(TEXT_VERDICT_RULES, 180), DENY_RULE_VOIDED: 330}


@dataclass(frozen=True, slots=True)
class Edit:
    """Holds the values of changes that are identical in all of them, as a reader is shown them."""

    tools: tuple[str, ...]
    before: Any
    after: Any
    also_new: Any

    @property
    def is_text(self) -> bool:
        values = [value for value in (self.before, self.after) if value is not None]
        return bool(values) and all(isinstance(value, str) for value in values)

    @property
    def is_plain(self) -> bool:
        """Say whether the values are only flags and numbers, which a message gives whole."""
        return not any(isinstance(value, str | dict | list) for value in (self.before, self.after))


@dataclass(frozen=True, slots=True)
class ChangeGroup:
    """Holds the changes that added the same thing to one or more tools, or took it from them."""

    rule: str
    severity: Severity
    path: str
    message: str
    undone: bool
    # Empty for a change to the server itself.
    tools: tuple[str, ...]
    changes: tuple[Change, ...]
    subject: Subject = Subject.TOOL

    @property
    def title(self) -> str:
        """Name its tools, prompts or templates, or count them. It is empty for the server."""
        if len(self.tools) > MAX_NAMED:
            return plural(len(self.tools), self.subject.noun)
        names = ", ".join(one_line(name, MAX_NAME_WIDTH) or "(no name)" for name in self.tools)
        return f"{self.subject.noun} {names}" if self.subject in EXTRA_SUBJECTS else names

    @property
    def edits(self) -> list[Edit]:
        """List each distinct set of values. The same words can be put into different texts."""
        alike = group_by(self.changes, lambda change: canonical(_shown_values(change))).values()
        return [Edit(_tools(changes), *_shown_values(changes[0])) for changes in alike]


def reading_order(change: Change | ChangeGroup) -> tuple[int, bool]:
    """Sort the worst first. A voided deny rule leads, since the user relies on it."""
    return change.severity.rank, change.rule != DENY_RULE_VOIDED


def group_changes(changes: Iterable[Change]) -> list[ChangeGroup]:
    """Group equal changes, worst first and otherwise in the order given."""
    alike = group_by(
        changes,
        lambda c: (c.rule, c.severity, c.subject, c.path, c.message, c.undone, _new_part(c)),
    )
    return sorted(map(_group, alike.values()), key=reading_order)


def listed_groups(changes: Iterable[Change]) -> list[ChangeGroup]:
    """Group changes as a diff lists and counts them: each tool that came or went by itself."""
    return [each for group in group_changes(changes) for each in _as_listed(group)]


def headline(changes: Iterable[Change]) -> str:
    """Summarise the worst change that was not undone, and count the others as a diff does."""
    groups = group_changes(changes)
    if not groups:
        return "No changes."
    lead = min(groups, key=lambda group: (group.undone, reading_order(group), -len(group.tools)))
    line = one_line(lead.message, _MESSAGE_WIDTHS.get(lead.rule, MAX_MESSAGE_WIDTH))
    line = f"{lead.title}: {line}" if lead.title else line
    if not groups[1:]:
        return line
    total = sum(len(_as_listed(group)) for group in groups)
    if _as_listed(lead)[1:]:
        return f"{line} ({plural(total, 'change')} in all)"
    return f"{line} (+{plural(total - 1, 'more change')})"


def _new_part(change: Change) -> object:
    """Return what must be the same in a group, beside the words of its changes."""
    if change.severity is Severity.COSMETIC or change.rule in WHOLE_TOOL_RULES:
        return None
    before, after, also_new = _shown_values(change)
    if change.rule == ChangeRule.NOT_JUDGED.id:
        return canonical(after)
    texts = ["" if text is None else text for text in (before, after)]
    is_text = all(isinstance(text, str) for text in texts)
    return canonical([split_edit(*texts)[1:3] if is_text else after, also_new])


def _shown_values(change: Change) -> tuple[Any, Any, Any]:
    before, after = change.before, change.after
    if change.rule in ACCESS_RULES or change.rule in TEXT_VERDICT_RULES:
        # The message has the agents or the verdict, and another change has the text.
        return None, None, None
    if change.path.endswith(".enum") and isinstance(before, list) and isinstance(after, list):
        lost, gained = _only_in(before, after), _only_in(after, before)
        before, after = (lost, gained) if lost or gained else (before, after)
    return before, after, change.also_new


def _only_in(values: list[Any], others: list[Any]) -> list[Any] | None:
    known = set(map(canonical, others))
    return [value for value in values if canonical(value) not in known] or None


def _as_listed(group: ChangeGroup) -> list[ChangeGroup]:
    is_apart = group.rule in WHOLE_TOOL_RULES
    return [_group([change]) for change in group.changes] if is_apart else [group]


def _tools(changes: Iterable[Change]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(change.tool for change in changes if change.tool is not None))


def _group(changes: list[Change]) -> ChangeGroup:
    first = changes[0]
    return ChangeGroup(
        rule=first.rule,
        severity=first.severity,
        path=first.path,
        message=first.message,
        undone=first.undone,
        tools=_tools(changes),
        changes=tuple(changes),
        subject=first.subject,
    )
