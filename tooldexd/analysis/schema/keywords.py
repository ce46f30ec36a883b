"""Lists which schema keywords hold other schemas, and which constrain a value."""

from collections.abc import Callable, Iterator
from typing import Any

from tooldexd.analysis.values import as_object, canonical

SCHEMA_FIELDS = ("inputSchema", "outputSchema")
TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")

DEFINITIONS = frozenset({"$defs", "definitions"})
COMBINERS = frozenset({"allOf", "anyOf", "oneOf"})
SCHEMA_MAP_KEYWORDS = DEFINITIONS | {
    "properties",
    "patternProperties",
    "dependentSchemas",
    "dependencies",
}
# Before draft 2020-12, `items` could hold a list too.
SCHEMA_LIST_KEYWORDS = COMBINERS | {"prefixItems", "items"}
SINGLE_SCHEMA_KEYWORDS = frozenset(
    {"items", "additionalItems", "unevaluatedItems", "contains", "contentSchema"}
    | {"additionalProperties", "unevaluatedProperties", "propertyNames"}
    | {"not", "if", "then", "else"}
)
SET_LIKE = frozenset({"required", "enum", "type"})

SIZES = {
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
}
NUMBER_BOUNDS = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"})
COUNTS = frozenset({"minContains", "maxContains"}.union(*SIZES.values()))
# Every other keyword is a note: it describes a value, and refuses none.
CONSTRAINTS = (
    (
        SCHEMA_MAP_KEYWORDS
        | SCHEMA_LIST_KEYWORDS
        | SINGLE_SCHEMA_KEYWORDS
        | SET_LIKE
        | NUMBER_BOUNDS
        | COUNTS
    )
    | {"$ref", "$dynamicRef", "const", "nullable", "pattern", "format", "multipleOf"}
    | {"uniqueItems", "dependentRequired"}
) - {"contentSchema"}


def walk(schema: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the schema and each subschema, with paths. No `$ref` is followed."""
    yield path, schema
    levels = [(path, _children(schema))]
    while levels:
        path, children = levels[-1]
        for suffix, child in children:
            yield path + suffix, child
            levels.append((path + suffix, _children(child)))
            break
        else:
            levels.pop()


def subschemas(schema: Any, seen: set[int] | None = None) -> Iterator[dict[str, Any]]:
    """Yield the objects that `walk` does, without those whose ids are in `seen`, and add to it."""
    seen, pending = set() if seen is None else seen, [schema]
    while pending:
        node = pending.pop()
        if isinstance(node, dict) and id(node) not in seen:
            seen.add(id(node))
            yield node
            pending += reversed([child for _, child in _children(node)])


def step(key: str) -> str:
    """Format a key as part of a path. A huge key is cut, or every path below it would repeat it."""
    return f".{key}" if len(key) <= 128 else f".{key[:127]}…"


def _children(schema: Any) -> Iterator[tuple[str, Any]]:
    for keyword, value in as_object(schema).items():
        if keyword in SCHEMA_MAP_KEYWORDS and isinstance(value, dict):
            for name in sorted(value):
                if not (keyword == "dependencies" and isinstance(value[name], list)):
                    yield f".{keyword}{step(name)}", value[name]
        elif keyword in SCHEMA_LIST_KEYWORDS and isinstance(value, list):
            yield from ((f".{keyword}[{index}]", item) for index, item in enumerate(value))
        elif keyword in SINGLE_SCHEMA_KEYWORDS:
            yield f".{keyword}", value


def in_order(schema: Any, keep: Callable[[str], bool] | None = None) -> Any:
    """Copy a schema with its set-like keywords sorted, and only those that `keep` accepts.

    Data is left as it is: a `default`, or a parameter that happens to be called "enum".
    """
    if not isinstance(schema, dict):
        return schema
    copy = {}
    for keyword, value in schema.items():
        if keep and not keep(keyword):
            continue
        if keyword in SET_LIKE and isinstance(value, list):
            value = sorted(value, key=canonical)
        elif keyword in SCHEMA_MAP_KEYWORDS and isinstance(value, dict):
            value = {name: in_order(child, keep) for name, child in value.items()}
        elif keyword in SCHEMA_LIST_KEYWORDS and isinstance(value, list):
            value = [in_order(child, keep) for child in value]
        elif keyword in SINGLE_SCHEMA_KEYWORDS:
            value = in_order(value, keep)
        copy[keyword] = value
    return copy
