"""Prints changes with their values. A terminal gets long values shortened, and is told so."""

import json
from collections.abc import Iterator
from typing import Any

from tooldexd.analysis.grouping import MAX_NAMED, ChangeGroup, Edit
from tooldexd.analysis.rules import WHOLE_TOOL_RULES
from tooldexd.analysis.words import word_diff
from tooldexd.cli.terminal.output import (
    GREEN,
    RED,
    YELLOW,
    Part,
    Span,
    bold,
    bullet,
    coloured,
    dim,
    paragraph,
    terminal_width,
)
from tooldexd.cli.text.formatting import single_line
from tooldexd.model.change import Severity
from tooldexd.model.surface import EXTRA_SUBJECTS
from tooldexd.model.text import plural, visible

# When shortening: the characters kept on each side of an edit, and of a value that is not text.
CONTEXT_CHARACTERS = 60
MAX_VALUE_LENGTH = 240
# And of any text. The longest real tool in the corpus has 6,000.
MAX_TEXT_LENGTH = 10_000
VALUE_INDENT = 6


class ChangePrinter:
    """Prints groups of changes, and remembers whether it left anything out."""

    def __init__(self, *, full: bool) -> None:
        self._full = full
        self._shortens = not full and terminal_width() is not None
        self.has_shortened = False

    def print_group(self, group: ChangeGroup, *lead: Part) -> None:
        many = len(group.tools) > MAX_NAMED
        subject = plural(len(group.tools), group.subject.noun) if many else _subject(group)
        bullet(*lead, bold(subject), *_verdict(group))
        if many:
            paragraph(_names(group.tools), indent=VALUE_INDENT)
        for line in self._lines(group):
            paragraph(*map(self._within_limit, line), indent=VALUE_INDENT)
        place = f" at {single_line(group.path)}" if group.path else ""
        paragraph(dim(group.rule + place), indent=VALUE_INDENT)

    def _lines(self, group: ChangeGroup) -> Iterator[list[Part]]:
        edits = [edit for edit in group.edits if not edit.is_plain or edit.also_new]
        is_cosmetic = group.severity is Severity.COSMETIC
        if self._shortens and (is_cosmetic or edits[1:]):
            self.has_shortened |= bool(edits)
            edits = [] if is_cosmetic else edits[:1]
        for index, edit in enumerate(edits):
            whose = dim("" if edit.tools == group.tools else f"{_names(edit.tools)}: ")
            if group.rule in WHOLE_TOOL_RULES:
                yield from self._new_tool(edit.after)
            elif edit.is_text and index and not is_cosmetic:
                # The same words came or went as in the first, which has them marked.
                yield [whose, edit.after or ""]
            elif edit.is_text:
                yield from self._text(edit, whose)
            elif not edit.is_plain:
                yield [whose, *self._values(edit)]
            if edit.also_new is not None:
                yield [dim("Also new: "), _added(self._json(edit.also_new))]

    def _new_tool(self, definition: dict[str, Any] | None) -> Iterator[list[Part]]:
        rest = dict(definition or {})
        if isinstance(rest.get("name"), str):
            del rest["name"]
        if isinstance(rest.get("description"), str) and rest["description"]:
            yield [_added(rest.pop("description"))]
        if rest:
            yield [_added(self._json(rest))]

    def _text(self, edit: Edit, whose: Span) -> Iterator[list[Part]]:
        pieces = word_diff(edit.before or "", edit.after or "")
        line: list[Part] = [whose]
        for index, piece in enumerate(pieces):
            if piece.kind == "same":
                line.append(self._context(piece.text, index == 0, index == len(pieces) - 1))
            else:
                line.append(_removed(piece.text) if piece.kind == "removed" else _added(piece.text))
        yield line
        # A text can hold the marks itself, and pass its new words off as removed.
        imitates_marks = "[-" in (edit.after or "")
        if (self._full or imitates_marks) and edit.before and edit.after:
            yield [dim("Now: "), edit.after]

    def _values(self, edit: Edit) -> Iterator[Span]:
        if edit.before is not None:
            yield _removed(self._json(edit.before))
        if edit.after is not None:
            yield _added(self._json(edit.after))

    def _context(self, text: str, is_first: bool, is_last: bool) -> str:
        if not self._shortens or len(text) <= CONTEXT_CHARACTERS * 3:
            return text
        self.has_shortened = True
        head = "" if is_first else text[:CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " "
        tail = "" if is_last else " " + text[-CONTEXT_CHARACTERS:].split(" ", 1)[-1]
        return f"{head}…{tail}"

    def _within_limit(self, part: Part) -> Span:
        text, style = Span(part) if isinstance(part, str) else part
        if self._shortens and len(text) > MAX_TEXT_LENGTH:
            self.has_shortened = True
            left_out = plural(len(text) - 2 * MAX_VALUE_LENGTH, "character")
            text = f"{text[:MAX_VALUE_LENGTH]} …{left_out}… {text[-MAX_VALUE_LENGTH:]}"
        return Span(text, style)

    def _json(self, value: Any) -> str:
        text = visible(json.dumps(value, ensure_ascii=False))
        if not self._shortens or len(text) <= MAX_VALUE_LENGTH:
            return text
        self.has_shortened = True
        return text[: MAX_VALUE_LENGTH - 1] + "…"


def print_brief(group: ChangeGroup) -> None:
    """Print a change as one paragraph, with all that it concerns and none of its values."""
    rule = dim(f"  {group.rule}")
    bullet(coloured(group.severity), "  ", bold(_subject(group)), *_verdict(group), rule)


def _subject(group: ChangeGroup) -> str:
    kind = f"{group.subject.noun} " if group.subject in EXTRA_SUBJECTS else ""
    return kind + _names(group.tools) or "The server"


def _verdict(group: ChangeGroup) -> list[Part]:
    undone = Span("  (since undone)" if group.undone else "", YELLOW)
    return [f": {single_line(group.message)}", undone]


def _names(tools: tuple[str, ...]) -> str:
    return ", ".join(single_line(name) or "(no name)" for name in tools)


def _removed(text: str) -> Span:
    return Span(f"[-{text}-]", RED)


def _added(text: str) -> Span:
    return Span(f"{{+{text}+}}", GREEN)
