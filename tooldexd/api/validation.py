"""Says in plain words what is wrong with a request's parameters or body."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from tooldexd.model.text import one_line, visible

# One of pydantic's errors.
Detail: TypeAlias = Mapping[str, Any]

MAX_QUOTED_CHARACTERS = 60
MAX_SENTENCES = 10
# Each completes a sentence that starts with the field's name. Keys are pydantic's error types.
_FAULTS = {
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    "json_invalid": "is not valid JSON",
}
# Each completes "... must be".
_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "dict": "a JSON object",
    "model": "a JSON object, sent as `application/json`",
    "greater_than_equal": "at least {ge:,}",
    "less_than_equal": "at most {le:,}",
    "string_too_short": "filled in",
    "string_too_long": "at most {max_length:,} characters long",
}
_CHOICE_TYPES = ("enum", "literal_error")
# Pydantic adds the member of a union that it tried, such as `literal['']`, to a field's location.
_UNION_MEMBER = re.compile(r"[a-z-]*\[.*\]")


def describe_invalid(details: Iterable[Detail]) -> str:
    """Give one sentence for each field that was refused."""
    by_field: dict[str, list[Detail]] = defaultdict(list)
    for detail in details:
        by_field[_field(detail)].append(detail)
    return " ".join(_sentence(*each) for each in list(by_field.items())[:MAX_SENTENCES])


def _field(detail: Detail) -> str:
    source, *path = detail["loc"]
    if source != "body":
        return f"`{path[0]}`"
    if path[-1:] == ["[key]"]:
        return f"A key of `{path[0]}`"
    if detail["type"] in _CHOICE_TYPES:
        path = [part for part in path if not _UNION_MEMBER.fullmatch(str(part))]
    if not path or detail["type"] == "json_invalid":
        return "The request's body"
    return f"`{one_line('.'.join(map(str, path)), MAX_QUOTED_CHARACTERS)}`"


def _sentence(field: str, details: list[Detail]) -> str:
    first = details[0]
    if first["type"] == "string_unicode":
        return (
            f"{field} is not valid UTF-8: {visible(str(first['input'])[:500])}. "
            "If it names a file or folder, rename that."
        )
    if first["type"] in _FAULTS:
        return f"{field} {_FAULTS[first['type']]}."
    expected = _expected(details)
    if not expected:
        return f"{field} is not valid."
    # A body can hold a secret, so only what is in the address is quoted.
    given = one_line(str(first["input"]), MAX_QUOTED_CHARACTERS)
    quoted = f", not {given!r}" if first["loc"][0] in ("query", "path") else ""
    return f"{field} must be {expected}{quoted}."


def _expected(details: list[Detail]) -> str:
    choices = {
        f"`{choice}`": None
        for detail in details
        if detail["type"] in _CHOICE_TYPES
        for choice in re.findall(r"'([^']*)'", detail["ctx"]["expected"])
        if choice
    }
    if choices:
        *others, last = choices
        return f"{', '.join(others)} or {last}" if others else last
    kind = details[0]["type"]
    words = _EXPECTED.get(kind) or _EXPECTED.get(kind.partition("_")[0], "")
    return words.format(**details[0].get("ctx", {}))
