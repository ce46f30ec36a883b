"""Loads YAML as plain data, with limits on aliases and depth.

Values are built from the node graph, not by PyYAML's constructors, which follow YAML 1.1: there
`on` and `no` are booleans, `0755` is 493 and `1.10` is 1.1. Clients read YAML 1.2.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeAlias

import yaml

from tooldexd.files.formats.values import MAX_DEPTH, TOO_DEEP, FormatError, table

# Nine lines of aliases can stand for a billion values. Real files repeat a few small tables.
MAX_ALIASED_CHARACTERS = 1_000_000

ValuePath: TypeAlias = tuple[str | int, ...]

_KEYWORD_VALUES = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")
_DECIMAL = re.compile(r"-?[0-9]{1,15}\.[0-9]{1,15}")
_TAG_PREFIX = "tag:yaml.org,2002:"
_NULL_TAG, _MERGE_TAG = _TAG_PREFIX + "null", _TAG_PREFIX + "merge"
_STANDARD_TAGS = {
    _TAG_PREFIX + name
    for name in ("str", "int", "float", "bool", "null", "timestamp", "value", "merge", "seq", "map")
}


class YamlProblem(Enum):
    """Names a reason to refuse a text. Its value is the default message."""

    TAB = "a tab, where YAML needs spaces"
    CONTROL_CHARACTER = "a control character that YAML does not allow"
    OUT_OF_RANGE = "a number or an escape is out of range"
    SECOND_DOCUMENT = "a second YAML document begins"
    TOO_LARGE = "its aliases expand too far"
    TOO_DEEP = TOO_DEEP
    KEY_NOT_TEXT = "a key is not text; put it in quotes"
    BAD_MERGE = "`<<` needs a mapping"
    CUSTOM_TAG = "tags are not allowed. Quote a value that starts with !"
    DUPLICATE_KEY = "this key is also on line {first_line}. Keep one"


class YamlError(FormatError):
    """Reports a refused text, and keeps the cause apart from the position."""

    def __init__(self, cause: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(cause, line, column)
        self.cause = cause


def _typed_scalar(text: str) -> Any:
    """Convert an unquoted scalar. A number must print as written, since it may be an argument."""
    if text.lower() in _KEYWORD_VALUES:
        return _KEYWORD_VALUES[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and repr(float(text)) == text:
        return float(text)
    return text


def _syntax_message(problem: str, text: str, line: int) -> str:
    """Return PyYAML's message without the alias, tag or character that it quotes."""
    if problem.startswith(("expected", "could not find expected")):
        return re.split(r",? but ", problem)[0]
    return re.sub(r"""\s*['"].*['"]""", "", problem) or "not valid YAML"


@dataclass(frozen=True, slots=True)
class YamlOptions:
    """Sets the limits, strictness and wording of a load. The defaults read as clients do."""

    # Both are counted after aliases are expanded.
    max_values: int
    max_characters: int
    max_depth: int = MAX_DEPTH
    # Converts an unquoted scalar. With None, every one but null stays text, as it was typed.
    convert: Callable[[str], Any] | None = _typed_scalar
    # Refuse custom tags and duplicate keys. Otherwise `values.cleaned` reports the duplicates.
    strict: bool = False
    skip_empty_documents: bool = False
    record_lines: bool = False
    messages: Mapping[YamlProblem, str] = field(default_factory=dict)
    # Takes PyYAML's message, the whole text and the line.
    syntax_message: Callable[[str, str, int], str] = _syntax_message

    def error(self, problem: YamlProblem, *position: int) -> YamlError:
        return YamlError(self.messages.get(problem, problem.value), *position)


@dataclass(slots=True)
class YamlDocument:
    """Holds the loaded data and, with `record_lines`, the line of each value."""

    data: Any = field(default=None, repr=False)
    lines: dict[ValuePath, int] = field(default_factory=dict)

    def line(self, path: ValuePath) -> int:
        """Return the line of a value, or of its nearest ancestor that the file has."""
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path, 1)


def load(text: str) -> Any:
    """Load a client's config file, or raise YamlError."""
    limit = 2 * len(text) + MAX_ALIASED_CHARACTERS
    return load_document(text, YamlOptions(max_values=limit, max_characters=limit)).data


def load_document(text: str, options: YamlOptions) -> YamlDocument:
    """Load the text's one document, or raise a YamlError that quotes no value."""
    roots = _compose(text, options)
    if len(roots) > 1:
        raise options.error(YamlProblem.SECOND_DOCUMENT, _line(roots[1]))
    builder = _DataBuilder(options)
    return YamlDocument(builder.value(roots[0], (), 0) if roots else None, builder.lines)


def _compose(text: str, options: YamlOptions) -> list[yaml.Node]:
    try:
        if options.skip_empty_documents:
            roots = yaml.compose_all(text, Loader=yaml.SafeLoader)
            return [root for root in roots if root.tag != _NULL_TAG]
        root = yaml.compose(text, Loader=yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, options) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise options.error(YamlProblem.CONTROL_CHARACTER, line) from None
    except (ValueError, OverflowError):
        raise options.error(YamlProblem.OUT_OF_RANGE) from None
    except RecursionError:
        raise options.error(YamlProblem.TOO_DEEP) from None
    return [root] if root else []


def _syntax_error(error: yaml.MarkedYAMLError, text: str, options: YamlOptions) -> YamlError:
    problem, mark = error.problem or "", error.problem_mark
    position = (mark.line + 1, mark.column + 1) if mark else ()
    if "'\\t'" in problem:
        return options.error(YamlProblem.TAB, *position)
    if "another document" in problem:
        return options.error(YamlProblem.SECOND_DOCUMENT, *position)
    message = options.syntax_message(problem, text, mark.line + 1 if mark else 1)
    return YamlError(message, *position)


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


class _DataBuilder:
    """Turns nodes into dicts, lists and scalars, within the limits of the options."""

    def __init__(self, options: YamlOptions) -> None:
        self.lines: dict[ValuePath, int] = {}
        self._options = options
        self._values = 0
        self._characters = 0

    def value(self, node: yaml.Node, path: ValuePath, depth: int) -> Any:
        self._check(node, depth)
        self._record_line(path, node)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, (*path, i), depth + 1) for i, item in enumerate(node.value)]
        if not (convert := self._options.convert):
            return None if node.tag == _NULL_TAG else node.value
        return node.value if getattr(node, "style", None) else convert(node.value)

    def _check(self, node: yaml.Node, depth: int) -> None:
        options = self._options
        self._values += 1
        self._characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if self._values > options.max_values or self._characters > options.max_characters:
            raise options.error(YamlProblem.TOO_LARGE, _line(node))
        if depth > options.max_depth:
            raise options.error(YamlProblem.TOO_DEEP, _line(node))
        if options.strict and node.tag not in _STANDARD_TAGS:
            raise options.error(YamlProblem.CUSTOM_TAG, _line(node))

    def _record_line(self, path: ValuePath, node: yaml.Node) -> None:
        if self._options.record_lines:
            self.lines.setdefault(path, _line(node))

    def _mapping(self, node: yaml.MappingNode, path: ValuePath, depth: int) -> dict[str, Any]:
        pairs, merges = [], []
        first_lines: dict[str, int] = {}
        for key, child in node.value:
            self._check(key, depth)
            if not isinstance(key, yaml.ScalarNode):
                raise self._options.error(YamlProblem.KEY_NOT_TEXT, _line(key))
            if key.tag == _MERGE_TAG:
                merges.append(child)
                continue
            if self._options.strict and key.value in first_lines:
                message = YamlProblem.DUPLICATE_KEY.value.format(first_line=first_lines[key.value])
                raise YamlError(message, _line(key))
            first_lines.setdefault(key.value, _line(key))
            self._record_line((*path, key.value), key)
            pairs.append((key.value, self.value(child, (*path, key.value), depth)))
        result = table(pairs)
        # Merged mappings come last, so that a key's line is that of the value which counts.
        for merge in merges:
            for parent in merge.value if isinstance(merge, yaml.SequenceNode) else [merge]:
                if not isinstance(parent, yaml.MappingNode):
                    raise self._options.error(YamlProblem.BAD_MERGE, _line(merge))
                for name, value in self.value(parent, path, depth).items():
                    result.setdefault(name, value)
        return result
