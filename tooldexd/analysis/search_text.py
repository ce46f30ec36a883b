"""Extracts the text by which a tool is found.

It is stored and indexed, so a change here needs a migration that works it out again.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from tooldexd.analysis.schema.document import SchemaDocument
from tooldexd.analysis.schema.keywords import subschemas
from tooldexd.analysis.values import as_list, as_object, as_text
from tooldexd.model.surface import Subject, Tool

# The index reads this private-use character as a word, so no phrase spans two texts.
SEPARATOR = " \ue000 "
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[^\W_A-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def search_text(tool: Tool, subject: Subject = Subject.TOOL) -> str:
    """Return three lines: the name, the titles and description, and the parameters."""
    title = as_object(tool.get("annotations")).get("title")
    lines = (
        [tool.get("name")],
        [tool.get("title"), title, tool.get("description")],
        _schema_texts(tool.get("inputSchema")) if subject is Subject.TOOL else _arguments(tool),
    )
    return "\n".join(map(search_line, lines))


def search_line(values: Iterable[Any]) -> str:
    """Join texts into one lower-case line. A word in camel case is there both whole and split."""
    texts = [" ".join(as_text(value).replace("\0", " ").split()) for value in values]
    words = dict.fromkeys(" ".join(texts).split())
    texts += [split for word in words if (split := split_camel_case(word)) != word]
    return SEPARATOR.join(dict.fromkeys(text.lower() for text in texts if text))


def split_camel_case(text: str) -> str:
    return text if text.islower() else _CAMEL_CASE_BOUNDARY.sub(" ", text)


def enum_texts(node: dict[str, Any]) -> list[str]:
    """Return the strings and whole numbers in a schema's `enum` and `const`."""
    listed = node.get("enum")
    values = [*(listed if isinstance(listed, list) else ()), node.get("const")]
    return [str(value) for value in values if type(value) in (str, int)]


def _arguments(definition: Tool) -> Iterator[Any]:
    yield definition.get("uriTemplate")
    for argument in map(as_object, as_list(definition.get("arguments"))):
        yield from map(argument.get, ("name", "title", "description"))


def _schema_texts(root: Any) -> Iterator[Any]:
    document = SchemaDocument(root)
    # Some generators give every tool all of the server's definitions, which would match anything.
    used = {key: item for key, item in as_object(root).items() if key != "$defs"}
    seen: set[int] = set()
    for schema in (used, *map(document.target, sorted(document.used_references))):
        for node in subschemas(schema, seen):
            yield from as_object(node.get("properties"))
            yield node.get("description")
            yield from enum_texts(node)
