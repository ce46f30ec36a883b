"""Flattens a tool's parameters into a readable list."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tooldexd.analysis.bounds import Budget, TooComplexError
from tooldexd.analysis.schema.difference import SchemaPosition
from tooldexd.analysis.schema.document import SchemaDocument
from tooldexd.analysis.schema.limits import NO_BOUND
from tooldexd.analysis.schema.shapes import (
    Expansion,
    Schemas,
    Shape,
    expand,
    type_words,
)
from tooldexd.analysis.search_text import enum_texts
from tooldexd.analysis.values import as_text, is_number, listed, quoted

# A table is for reading. What lies beyond these limits is in the raw definition.
MAX_DEPTH = 8
MAX_LISTED_VALUES = 20
# Work allowed beyond a few steps for each byte of the schema, for definitions used many times.
BASE_BUDGET_STEPS = 2_000
STEPS_PER_BYTE = 4
MAX_BUDGET_STEPS = 150_000

_MEMBER_KEYWORDS = frozenset({"properties", "additionalProperties", "items", "additionalItems"})
_LIMIT_WORDS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "below {}",
    "multipleOf": "a multiple of {}",
    "minLength": "length at least {}",
    "maxLength": "length at most {}",
    "minItems": "{} or more items",
    "maxItems": "{} or fewer items",
    "pattern": "matches {}",
    "format": "format {}",
}


@dataclass(frozen=True, slots=True)
class Parameter:
    # Dotted, with [] for the items of an array: "edits[].oldText".
    name: str
    type: str
    # Whenever the object that holds it is given.
    required: bool
    description: str | None
    # None if there is none.
    default: Any
    # Empty if there are none.
    constraints: str
    # The values that it, or each of its items, may have. Empty if they are not listed.
    values: tuple[str, ...]
    # As in a change: "inputSchema.properties.edits.items.properties.oldText".
    path: str


class ParameterList(list[Parameter]):
    # Listing the rest would have taken too much work.
    is_cut_short = False


def parameters(schema: Any) -> ParameterList:
    """List the parameters in the schema's order, each followed by its own members."""
    document = SchemaDocument(schema)
    steps = BASE_BUDGET_STEPS + STEPS_PER_BYTE * len(document.text(schema))
    return _ParameterLister(document, Budget(min(steps, MAX_BUDGET_STEPS)), repeats=True).listed()


def distinct_parameters(schema: Any, budget: Budget) -> ParameterList:
    """List the members of a shared object only once for each depth."""
    document = SchemaDocument(schema)
    budget.steps += len(document.text(schema))
    return _ParameterLister(document, budget, repeats=False).listed()


class _ParameterLister:
    def __init__(self, document: SchemaDocument, budget: Budget, *, repeats: bool) -> None:
        self._document = document
        self._budget = budget
        self._repeats = repeats
        self._listed: set[tuple[frozenset[int], int]] = set()
        self.found = ParameterList()

    def listed(self) -> ParameterList:
        try:
            root = self.expand((self._document.root,))
            self.add_members(root, SchemaPosition("inputSchema"), frozenset())
        except TooComplexError:
            self.found.is_cut_short = True
        return self.found

    def expand(self, schemas: Schemas) -> Expansion:
        return expand(schemas, self._document, self._budget)

    def add_members(self, value: Expansion, place: SchemaPosition, within: frozenset[int]) -> None:
        """Add the properties and items of a value.

        `within` holds the objects being listed, so that a recursive one is listed once.
        """
        if place.depth >= MAX_DEPTH:
            return
        objects = [shape for shape in value.shapes if shape.type == "object"]
        own = {id(part) for part in value.parts if "properties" in part}
        if own and own <= within:
            return
        if own and not self._repeats:
            if (key := (frozenset(map(id, _with_members(value))), place.depth)) in self._listed:
                return
            self._listed.add(key)
        always = set.intersection(*(shape.required for shape in objects)) if objects else set()
        members: dict[str, list[Schemas]] = {}
        for shape in objects:
            for name in shape.names:
                self._budget.spend(len(shape.parts))
                members.setdefault(name, []).append(shape.member(name))
        for name, options in members.items():
            member = self._either(options)
            self.found.append(self._parameter(member, place.member(name), name in always))
            self.add_members(member, place.member(name), within | own)
        if (items := self._items(value)).parts:
            self.add_members(items, place.item(), within | own)

    def _either(self, options: list[Schemas]) -> Expansion:
        found = [self.expand(schemas) for schemas in options]
        shapes = [shape for expansion in found for shape in expansion.shapes]
        return Expansion(shapes, [part for expansion in found for part in expansion.parts])

    def _items(self, value: Expansion) -> Expansion:
        return self._either([s.item(s.fixed_items) for s in value.shapes if s.type == "array"])

    def _parameter(self, value: Expansion, place: SchemaPosition, required: bool) -> Parameter:
        words, items = type_words(value.shapes), self._items(value)
        constraints = list(_constraints(value))
        if (item_words := type_words(items.shapes)) not in ("any", "nothing"):
            inner = f"({item_words})" if " " in item_words else item_words
            words = words.replace("array", f"array of {inner}")
            constraints += (f"each {text}" for text in _constraints(items))
        description = as_text(value.note("description"))
        self._budget.spend_on(description)
        return Parameter(
            name=place.name,
            type=words,
            required=required,
            description=description or None,
            default=value.note("default"),
            constraints="; ".join(dict.fromkeys(constraints)),
            values=tuple(
                text for part in (*value.parts, *items.parts) for text in enum_texts(part)
            ),
            path=place.path,
        )


def _with_members(value: Expansion) -> Iterator[dict[str, Any]]:
    return (part for part in value.parts if not _MEMBER_KEYWORDS.isdisjoint(part))


def _constraints(value: Expansion) -> Iterator[str]:
    if allowed := _allowed(value.shapes):
        yield (
            f"one of {listed(allowed, MAX_LISTED_VALUES)}"
            if allowed[1:]
            else f"is {listed(allowed)}"
        )
    for keyword, words in _LIMIT_WORDS.items():
        limit = value.note(keyword)
        if isinstance(limit, str) or (is_number(limit) and abs(limit) < NO_BOUND):
            yield words.format(quoted(limit))
    if value.note("uniqueItems") is True:
        yield "no repeats"


def _allowed(shapes: list[Shape]) -> list[Any]:
    unlisted = {shape.type for shape in shapes if shape.values is None}
    lists = [shape.values for shape in shapes if shape.values and shape.type not in unlisted]
    return list({key: item for values in lists for key, item in values.items()}.values())
