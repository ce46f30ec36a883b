"""Adds, replaces and removes values in a JSON file's text, and leaves every other byte as it is."""

import json
import re
from copy import deepcopy
from typing import Any, NamedTuple

from tooldexd.files.editing import EditRefused, ValuePath, parsed_to_edit
from tooldexd.files.formats import jsonc
from tooldexd.files.formats.parsing import Format
from tooldexd.files.formats.values import FormatQuirk

_BETWEEN_VALUES = re.compile(r"[\s,:\ufeff]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """Locates an item of a list, or a key with its value."""

    key: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """Holds a table's text and data, and keeps them in step."""

    def __init__(self, content: bytes) -> None:
        parsed = parsed_to_edit(content, Format.JSON)
        if FormatQuirk.WIDE in parsed.quirks:
            raise EditRefused("it is not in UTF-8")
        self._text = content.decode()
        is_empty = not jsonc.without_comments(self._text).strip("\ufeff \t\r\n")
        if not (is_empty or isinstance(parsed.data, dict)):
            raise EditRefused("it holds no table of settings")
        self._newline = "\r\n" if "\r\n" in self._text else "\n"
        self.data: dict[str, Any] = parsed.data or {}
        if is_empty:
            self._text += self._newline * bool(self._text.strip("\ufeff")) + "{}" + self._newline
        indent = re.search(r"(?m)^[ \t]+(?=\")", self._text)
        self._indent = indent[0] if indent else "  "

    def content(self) -> bytes:
        """Return the edited file, once parsing it again has shown that nothing else changed."""
        content = self._text.encode()
        # By `repr`, since equality takes 1 for true and overlooks the order of keys.
        if repr(parsed_to_edit(content, Format.JSON).data) != repr(self.data):
            raise EditRefused("the edit would change other values too, as where a key is repeated")
        return content

    def put(self, path: ValuePath, value: Any) -> None:
        """Replace the value at a path, or add it at the end of its table or list."""
        _, members, closing = self._container(path[:-1])
        owner = self._value(path[:-1])
        if found := {each.key: each for each in members}.get(path[-1]):
            self._splice(found.value_start, found.end, self._written(value, len(path)))
        else:
            key = f"{json.dumps(path[-1])}: " if isinstance(owner, dict) else ""
            text = self._line(len(path)) + key + self._written(value, len(path))
            self._append(text, members, closing, len(path) - 1)
        if isinstance(owner, list) and not found:
            owner.append(None)
        owner[path[-1]] = deepcopy(value)

    def remove(self, path: ValuePath) -> None:
        opening, members, closing = self._container(path[:-1])
        at = max(number for number, each in enumerate(members) if each.key == path[-1])
        found, code = members[at], jsonc.without_comments(self._text)
        start, comma = len(self._text[: found.start].rstrip()), code.find(",", found.end, closing)
        if comma >= 0:
            self._splice(comma, comma + 1, "")
        is_all = not (self._text[opening + 1 : start] + self._text[found.end : closing]).strip()
        self._splice(start, closing if is_all and comma < 0 else found.end, "")
        if at and comma < 0:
            earlier = code.index(",", members[at - 1].end)
            self._splice(earlier, earlier + 1, "")
        del self._value(path[:-1])[path[-1]]

    def _append(self, text: str, members: list[_Member], closing: int, depth: int) -> None:
        # After any comment, which so stays beside what it is about.
        at = len(self._text[:closing].rstrip())
        if not members:
            self._splice(at, closing, text + self._line(depth))
        elif "," in jsonc.without_comments(self._text)[members[-1].end : closing]:
            self._splice(at, at, f"{text},")
        else:
            self._splice(at, at, text)
            self._splice(members[-1].end, members[-1].end, ",")

    def _value(self, path: ValuePath) -> Any:
        value: Any = self.data
        for key in path:
            value = value[key]
        return value

    def _container(self, path: ValuePath) -> tuple[int, list[_Member], int]:
        """Return the offsets of a table's or list's brackets, and its members."""
        code = jsonc.strict(self._text)
        opening = _skip(code, 0)
        members, closing = _members(code, opening)
        for key in path:
            opening = {each.key: each for each in members}[key].value_start
            members, closing = _members(code, opening)
        return opening, members, closing

    def _written(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self._indent).replace("\n", self._line(depth))

    def _line(self, depth: int) -> str:
        return self._newline + self._indent * depth

    def _splice(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text + self._text[end:]


def _members(code: str, opening: int) -> tuple[list[_Member], int]:
    members: list[_Member] = []
    start = _skip(code, opening + 1)
    while code[start] not in "]}":
        key, at = (
            _DECODER.raw_decode(code, start) if code[opening] == "{" else (len(members), start)
        )
        at = _skip(code, at)
        members.append(_Member(key, start, at, _DECODER.raw_decode(code, at)[1]))
        start = _skip(code, members[-1].end)
    return members, start


def _skip(code: str, at: int) -> int:
    found = _BETWEEN_VALUES.match(code, at)
    return found.end() if found else at
