"""Expands a schema into the list of shapes that it accepts, however it was spelled.

`$ref`, `allOf`, `anyOf`, `oneOf` and type arrays are multiplied out, one level deep. What is left
is a list of alternatives, each of one type, with the plain schemas that all apply to it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from tooldexd.analysis.bounds import Budget, TooComplexError
from tooldexd.analysis.schema.document import SchemaDocument, reference_of
from tooldexd.analysis.schema.keywords import COMBINERS, CONSTRAINTS, TYPES
from tooldexd.analysis.values import as_list, as_object, canonical, is_number, is_whole

# Schemas that all apply to one value. With none, any value will do.
Schemas: TypeAlias = tuple[Any, ...]
# References and unions inside one another, with no property or item between them.
MAX_UNION_DEPTH = 110

_ONLY_VALUES = COMBINERS | {"type", "enum", "const", "$ref"}


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    type: str
    parts: tuple[dict[str, Any], ...]
    # The only values allowed, by their canonical form; None if there is no such list.
    values: dict[str, Any] | None = None
    # The branch taken at each `oneOf` on the way here: the union's id and the branch's index.
    choices: tuple[tuple[int, int], ...] = ()

    @property
    def family(self) -> str:
        return "number" if self.type == "integer" else self.type

    def all(self, keyword: str) -> Schemas:
        return tuple(part[keyword] for part in self.parts if keyword in part)

    @property
    def required(self) -> set[str]:
        names = (name for names in self.all("required") for name in as_list(names))
        return {name for name in names if isinstance(name, str)}

    @property
    def names(self) -> dict[str, None]:
        """Return the declared properties, as an ordered set."""
        return {name: None for names in self.all("properties") for name in as_object(names)}

    def member(self, name: str) -> Schemas:
        schemas = []
        for part in self.parts:
            if name in as_object(part.get("properties")):
                schemas.append(part["properties"][name])
            elif "additionalProperties" in part and "patternProperties" not in part:
                schemas.append(part["additionalProperties"])
        return tuple(schemas)

    @property
    def fixed_items(self) -> int:
        return max((len(_items(part)[0]) for part in self.parts), default=0)

    def item(self, index: int) -> Schemas:
        schemas = (
            fixed[index] if index < len(fixed) else rest for fixed, rest in map(_items, self.parts)
        )
        return tuple(schema for schema in schemas if schema is not None)


@dataclass(frozen=True, slots=True)
class Expansion:
    shapes: list[Shape]
    # Every plain schema met on the way, outermost first: where descriptions and defaults are.
    parts: list[dict[str, Any]]

    def note(self, keyword: str) -> Any:
        return next((part[keyword] for part in self.parts if keyword in part), None)


@dataclass(frozen=True, slots=True)
class _Branch:
    parts: tuple[dict[str, Any], ...] = ()
    choices: tuple[tuple[int, int], ...] = ()


def expand(schemas: Schemas, document: SchemaDocument, budget: Budget) -> Expansion:
    expander = _ShapeExpander(document, budget)
    branches = [_Branch()]
    for schema in {id(schema): schema for schema in schemas}.values():
        branches = expander.product(branches, expander.branches(schema, ()))
    shapes = [shape for branch in branches for shape in _shapes(branch, budget)]
    return Expansion(shapes, list(expander.met.values()))


def with_values_joined(shapes: list[Shape]) -> list[Shape]:
    """Merge a union of constants into one `enum`, which means the same."""
    joined: dict[str, Shape] = {}
    others = []
    for shape in shapes:
        plain = all(part.keys() & CONSTRAINTS <= _ONLY_VALUES for part in shape.parts)
        if shape.values is None or not plain:
            others.append(shape)
        elif (first := joined.get(shape.type)) and first.values is not None:
            first.values.update(shape.values)
        else:
            joined[shape.type] = replace(shape, values=dict(shape.values))
    return [*joined.values(), *others]


def type_words(shapes: list[Shape]) -> str:
    types = {shape.type for shape in shapes}
    if "number" in types:
        types.discard("integer")
    if len(types) == len(TYPES) - 1 and "number" in types:
        return "any"
    return " or ".join(name for name in TYPES if name in types) or "nothing"


class _ShapeExpander:
    def __init__(self, document: SchemaDocument, budget: Budget) -> None:
        self._document = document
        self._budget = budget
        self.met: dict[int, dict[str, Any]] = {}

    def branches(self, schema: Any, within: tuple[int, ...]) -> list[_Branch]:
        if schema is False or as_object(schema).get("not") in ({}, True):
            return []
        # A schema that is its own branch or target says nothing more the second time.
        if not isinstance(schema, dict) or id(schema) in within:
            return [_Branch()]
        if len(within) > MAX_UNION_DEPTH:
            raise TooComplexError
        self._budget.spend(1 + len(schema))
        self.met[id(schema)] = schema
        within = (*within, id(schema))
        reference = reference_of(schema)
        self._budget.spend_on(reference or "")
        target = [] if reference is None else [self._document.target(reference)]
        result = [_Branch((schema,))]
        for other in (*target, *as_list(schema.get("allOf"))):
            result = self.product(result, self.branches(other, within))
        for keyword in ("anyOf", "oneOf"):
            if isinstance(union := schema.get(keyword), list):
                result = self.product(result, self._either(union, keyword == "oneOf", within))
        return result

    def product(self, left: list[_Branch], right: list[_Branch]) -> list[_Branch]:
        parts = sum(len(branch.parts) + 1 for branch in left) * len(right)
        self._budget.spend(parts + sum(len(branch.parts) for branch in right) * len(left))
        return [_Branch(a.parts + b.parts, a.choices + b.choices) for a in left for b in right]

    def _either(self, union: list[Any], only_one: bool, within: tuple[int, ...]) -> list[_Branch]:
        result = []
        for index, option in enumerate(union):
            choice = ((id(union), index),) if only_one else ()
            for branch in self.branches(option, within):
                result.append(_Branch(branch.parts, branch.choices + choice))
        return result


def _shapes(branch: _Branch, budget: Budget) -> Iterator[Shape]:
    types = set(TYPES)
    values: dict[str, Any] | None = None
    for part in branch.parts:
        budget.spend(1 + sum(len(item) for item in part.values() if isinstance(item, list | dict)))
        types &= _declared_types(part)
        for allowed in (part.get("enum"), [part["const"]] if "const" in part else None):
            if isinstance(allowed, list):
                keyed = {canonical(int(v) if is_whole(v) else v): v for v in allowed}
                budget.spend_on("".join(keyed))
                values = {key: v for key, v in keyed.items() if values is None or key in values}
    if "number" in types:
        types.discard("integer")
    for name in filter(types.__contains__, TYPES):
        own = values and {key: value for key, value in values.items() if _is_a(name, value)}
        if own is None or (name, len(own)) in (("null", 1), ("boolean", 2)):
            yield Shape(name, branch.parts, None, branch.choices)
        elif own:
            yield Shape(name, branch.parts, own, branch.choices)


def _declared_types(part: dict[str, Any]) -> set[str]:
    declared = as_list(part.get("type")) or [part.get("type")]
    types = {name for name in TYPES if name in declared} or set(TYPES)
    if "number" in types:
        types.add("integer")
    # OpenAPI's spelling, which many generated servers keep.
    if part.get("nullable") is True:
        types.add("null")
    return types


def _is_a(type_name: str, value: Any) -> bool:
    if is_number(value):
        return type_name == "number" or (type_name == "integer" and is_whole(value))
    return type_name == {str: "string", bool: "boolean", list: "array", dict: "object"}.get(
        type(value), "null"
    )


def _items(part: dict[str, Any]) -> tuple[list[Any], Any]:
    """Return the schemas of the first items, and the schema of the rest."""
    if isinstance(part.get("items"), list):
        return part["items"], part.get("additionalItems")
    return as_list(part.get("prefixItems")), part.get("items")
