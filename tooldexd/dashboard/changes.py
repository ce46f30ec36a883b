"""How a diff is laid out: like changes said once, by severity and then by tool."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from tooldexd.analysis.grouping import Group, group_changes
from tooldexd.analysis.parameters import Parameter, parameters
from tooldexd.analysis.rules import Rule
from tooldexd.analysis.words import Piece, word_diff
from tooldexd.model.change import Change, Severity

_WHOLE_TOOL = {
    rule.id
    for rule in (Rule.TOOL_ADDED, Rule.TOOL_REMOVED, Rule.TOOL_DUPLICATED, Rule.DUPLICATE_REMOVED)
}
# Their messages hold all that their values do.
_SAID_IN_FULL = {Rule.TEXT_GAINED_FINDING.id}


@dataclass(frozen=True, slots=True)
class Item:
    group: Group
    # For a text, its edit; for a tool that came or went, its definition and parameters.
    pieces: list[Piece]
    definition: dict[str, Any] | None
    parameters: list[Parameter]
    # For anything else that its message cannot hold: how long its values are, as JSON.
    values_length: int = 0


@dataclass(frozen=True, slots=True)
class Card:
    tools: tuple[str, ...]
    items: list[Item]


def grouped(changes: Sequence[Change]) -> list[Group]:
    """Worst first. Tools that came or went stay apart, since each has its own definition."""
    apart = [group_changes([change])[0] for change in changes if change.rule in _WHOLE_TOOL]
    alike = group_changes(change for change in changes if change.rule not in _WHOLE_TOOL)
    return sorted([*apart, *alike], key=lambda group: (group.severity.rank, group.tools))


def cards(groups: Sequence[Group], context: Sequence[Change]) -> dict[Severity, list[Card]]:
    """`context` is all the changes of the diff."""
    edits = {(change.tool, change.path): change for change in context if _is_text_edit(change)}
    # A finding is judged best in its text, so the edit follows the last finding in it.
    last_findings = {(g.tools, g.path): g for g in groups if g.rule in _SAID_IN_FULL}
    found: dict[Severity, list[Card]] = {}
    for (severity, tools), alike in groupby(groups, key=lambda g: (g.severity, g.tools)):
        items = []
        for group in alike:
            change = group.changes[0]
            if last_findings.get((tools, group.path)) is group:
                change = edits.get((change.tool, change.path), change)
            items.append(_item(group, change))
        found.setdefault(severity, []).append(Card(tools, items))
    return found


def _is_text_edit(change: Change) -> bool:
    values = [value for value in (change.before, change.after) if value is not None]
    is_text = bool(values) and all(isinstance(value, str) for value in values)
    return is_text and change.rule not in _SAID_IN_FULL


def _item(group: Group, change: Change) -> Item:
    if change.rule in _WHOLE_TOOL:
        tool = change.after or change.before or {}
        return Item(group, [], tool, parameters(tool.get("inputSchema")))
    if _is_text_edit(change):
        pieces = _joined(word_diff(change.before or "", change.after or ""))
        return Item(group, pieces, None, [])
    values = [change.before, change.after]
    is_compound = any(isinstance(value, dict | list) for value in values)
    return Item(group, [], None, [], len(json.dumps(values)) if is_compound else 0)


def _joined(pieces: list[Piece]) -> list[Piece]:
    """A full stop that two rewritten passages happen to share only breaks up the reading."""
    joined = []
    for index, piece in enumerate(pieces):
        is_inside = 0 < index < len(pieces) - 1
        if piece.kind == "same" and is_inside and not any(map(str.isalnum, piece.text)):
            joined += [Piece("removed", piece.text), Piece("added", piece.text)]
        else:
            joined.append(piece)
    return joined
