"""Lays out a diff: equal changes appear once, by severity and then by tool."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from tooldexd.analysis.grouping import ChangeGroup, Edit, listed_groups, reading_order
from tooldexd.analysis.new_text import parts_with_other_text
from tooldexd.analysis.parameters import Parameter, parameters
from tooldexd.analysis.rules import TEXT_VERDICT_RULES, WHOLE_TOOL_RULES, ChangeRule
from tooldexd.analysis.schema.keywords import CONSTRAINTS, TYPES
from tooldexd.analysis.text.strings import strings
from tooldexd.analysis.words import DiffPiece, word_diff
from tooldexd.model.change import Change, Severity
from tooldexd.model.surface import Subject, arguments_schema
from tooldexd.model.text import plural

_WHOLE_PARAMETER_RULES = {
    rule.id
    for rule in (
        ChangeRule.PARAMETER_ADDED,
        ChangeRule.REQUIRED_PARAMETER_ADDED,
        ChangeRule.PARAMETER_REMOVED,
    )
}
# A definition's table and tags stand for these words.
_OWN_WORDS = CONSTRAINTS | {
    *TYPES,
    *("name", "description", "default", "inputSchema", "annotations", "$schema", "arguments"),
    *("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"),
}
# Values that are longer than this, as JSON, are indented and can be folded.
MAX_UNFOLDED_CHARACTERS = 240
MAX_UNCHANGED_CHARACTERS = 10_000
# As many parameters as a definition's table shows.
MAX_TABLE_ROWS = 200


@dataclass(frozen=True, slots=True)
class EditView:
    """Holds one edit as it is drawn."""

    edit: Edit
    # The marked words of a text, or of JSON that the message cannot hold.
    pieces: Sequence[DiffPiece] = ()
    # The label under which they can be folded, and whether they start so.
    fold: str = ""
    is_folded: bool = False
    # Of a tool or parameter that came or went.
    definition: dict[str, Any] | None = None
    parameters: Sequence[Parameter] = ()
    # The parts of a new definition with text that nothing above shows.
    rest: Any = None


@dataclass(frozen=True, slots=True)
class ChangeItem:
    group: ChangeGroup
    views: Sequence[EditView]

    @property
    def is_tool(self) -> bool:
        return self.group.rule in WHOLE_TOOL_RULES


@dataclass(frozen=True, slots=True)
class ChangeCard:
    tools: tuple[str, ...]
    items: list[ChangeItem]
    subject: Subject


def grouped(changes: Sequence[Change]) -> list[ChangeGroup]:
    """Group equal changes, in the order of the page."""
    return sorted(listed_groups(changes), key=_page_order)


def cards(
    groups: Sequence[ChangeGroup], context: Sequence[Change]
) -> dict[Severity, list[ChangeCard]]:
    """Arrange groups into cards by severity and tool. `context` is all the changes of the diff."""
    # A finding is judged best in its text, so the edit follows the last finding in it.
    last_findings = {_place(g): g for g in groups if g.rule in TEXT_VERDICT_RULES}
    paths = {group.path for group in last_findings.values()}
    texts = {
        _place(group): group.edits
        for group in listed_groups(change for change in context if change.path in paths)
        if all(edit.is_text for edit in group.edits)
    }
    found: dict[Severity, list[ChangeCard]] = {}
    for (severity, subject, tools), alike in groupby(
        groups, lambda g: (g.severity, g.subject, g.tools)
    ):
        items = []
        for group in alike:
            finding, edits = last_findings.get(_place(group)), group.edits
            in_finding = texts.get(_place(group)) if finding else None
            if in_finding and finding is group:
                views = [_view(group, edit) for edit in in_finding]
            elif in_finding == edits:
                # Spread out a second time, a poisoned text would pass for a harmless rewording.
                label = "The same edit as in the finding above"
                views = [replace(_view(group, e), fold=label, is_folded=True) for e in edits]
            else:
                views = [_view(group, edit) for edit in edits]
            items.append(ChangeItem(group, views))
        found.setdefault(severity, []).append(ChangeCard(tools, items, subject))
    return found


def _place(group: ChangeGroup) -> tuple[object, ...]:
    return group.subject, group.tools, group.path


def _page_order(group: ChangeGroup) -> tuple[object, ...]:
    """Sort by severity, then added and removed tools, each tool's own changes, and shared ones."""
    is_shared = len(group.tools) > 1
    return (
        reading_order(group),
        group.rule not in WHOLE_TOOL_RULES,
        is_shared,
        group.tools,
        group.subject,
    )


def _view(group: ChangeGroup, edit: Edit) -> EditView:
    values = edit.before, edit.after
    whole, is_tool = edit.after or edit.before or {}, group.subject is Subject.TOOL
    if group.rule in WHOLE_TOOL_RULES:
        schema = whole.get("inputSchema") if is_tool else arguments_schema(whole)
        return _definition_view(edit, whole, parameters(schema), is_tool=True)
    if is_tool and group.rule in _WHOLE_PARAMETER_RULES and (rows := _parameter_rows(group, whole)):
        return _definition_view(edit, whole, rows, is_tool=False)
    if edit.is_text:
        return EditView(edit, _marked_words(*values))
    if edit.is_plain:
        return EditView(edit)
    is_long = len(json.dumps(values)) > MAX_UNFOLDED_CHARACTERS
    before, after = (
        ""
        if value is None
        else json.dumps(value, ensure_ascii=False, indent=2 if is_long else None)
        for value in values
    )
    pieces = _with_whole_strings(word_diff(before, after))
    return EditView(edit, pieces, "As JSON" if is_long else "", is_folded=not after)


def _definition_view(
    edit: Edit, definition: dict[str, Any], rows: list[Parameter], *, is_tool: bool
) -> EditView:
    """Draw a definition as a table, followed by the new text that a table has no place for."""
    shown = [definition.get(key) for key in ("name", "description") if is_tool]
    for row in rows[:MAX_TABLE_ROWS]:
        shown += [row.name.rpartition(".")[2], row.description, row.default]
        shown += re.findall(r"'([^']*)'", row.constraints)
    known = _OWN_WORDS.union(strings({"": shown}))
    rest = parts_with_other_text(edit.after, known)
    return EditView(edit, definition=definition, parameters=rows, rest=rest)


def _parameter_rows(group: ChangeGroup, schema: object) -> list[Parameter]:
    """Return the table rows of an added or removed parameter.

    There are none if its schema refers to the rest of its tool, which a change does not hold.
    """
    if not schema or not isinstance(schema, dict) or '"$ref"' in json.dumps(schema):
        return []
    name = group.path.split(".properties.")[-1]
    required = [name] if group.rule == ChangeRule.REQUIRED_PARAMETER_ADDED.id else []
    return parameters({"type": "object", "properties": {name: schema}, "required": required})


def _with_whole_strings(pieces: list[DiffPiece]) -> list[DiffPiece]:
    """Move a mark that begins just inside a JSON string, as `a", "`, back to `"a", `."""
    moved = list(pieces)
    for index in range(1, len(moved) - 1):
        head, edit, tail = moved[index - 1 : index + 2]
        if head.kind == tail.kind == "same" and head.text[-1:] == edit.text[-1:] == '"':
            moved[index - 1 : index + 2] = (
                DiffPiece("same", head.text[:-1]),
                DiffPiece(edit.kind, f'"{edit.text[:-1]}'),
                DiffPiece("same", f'"{tail.text}'),
            )
    return moved


def _marked_words(before: str | None, after: str | None) -> list[DiffPiece]:
    pieces = _absorb_shared_punctuation(word_diff(before or "", after or ""))
    return list(map(_shortened, pieces))


def _shortened(piece: DiffPiece) -> DiffPiece:
    """Leave out the middle of a very long passage that has not changed."""
    if piece.kind != "same" or len(piece.text) <= MAX_UNCHANGED_CHARACTERS:
        return piece
    head, tail = piece.text[:MAX_UNFOLDED_CHARACTERS], piece.text[-MAX_UNFOLDED_CHARACTERS:]
    left_out = plural(len(piece.text) - len(head + tail), "unchanged character")
    return DiffPiece("same", f"{head} …{left_out}… {tail}")


def _absorb_shared_punctuation(pieces: list[DiffPiece]) -> list[DiffPiece]:
    """Treat punctuation between two edits as part of them, so that they read as one."""
    joined = []
    for index, piece in enumerate(pieces):
        is_inside = 0 < index < len(pieces) - 1
        if piece.kind == "same" and is_inside and not any(map(str.isalnum, piece.text)):
            joined += [DiffPiece("removed", piece.text), DiffPiece("added", piece.text)]
        else:
            joined.append(piece)
    return joined
