"""Walks two schemas side by side, and says how the values that they accept differ."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tooldexd.analysis.bounds import Budget, TooComplexError
from tooldexd.analysis.schema.difference import AcceptanceEffect, Aspect, Difference, SchemaPosition
from tooldexd.analysis.schema.document import SchemaDocument, changed_references, references
from tooldexd.analysis.schema.limits import condition_differences, limit_differences
from tooldexd.analysis.schema.notes import (
    definition_differences,
    note_differences,
    spelling_difference,
)
from tooldexd.analysis.schema.patterns import MAX_PATTERN_LENGTH
from tooldexd.analysis.schema.shapes import (
    Expansion,
    Schemas,
    Shape,
    expand,
    type_words,
    with_values_joined,
)
from tooldexd.analysis.schema.unions import BranchTraits, count_overlaps, pairing_steps
from tooldexd.analysis.values import as_object, as_text, canonical

# JSON itself may nest 200 deep, so only a chain of references leads further.
MAX_VALUE_DEPTH = 250
# Trying out a union's branches takes several stack frames for each union inside another.
MAX_TRIAL_DEPTH = 70
# How many of the most similar branches are tried as the counterpart of one.
MAX_TRIALS = 4
# Putting a difference in words takes far longer than going over its JSON.
REPORTED_CHARACTERS_PER_STEP = 4


@dataclass(frozen=True, slots=True)
class _SchemaPair:
    """Holds two versions of one value's schemas that are still to be compared."""

    old: Schemas
    new: Schemas
    place: SchemaPosition


_Steps = Iterator[Difference | _SchemaPair]


def compare_schemas(
    old: Any, new: Any, path: str, breaking_effect: AcceptanceEffect, budget: Budget
) -> list[Difference]:
    """List the differences between two schemas.

    Union branches are paired so as to avoid `breaking_effect`: narrowing, for an input.
    """
    documents = SchemaDocument(old), SchemaDocument(new)
    budget.steps += len(documents[0].text(old)) + len(documents[1].text(new))
    root = SchemaPosition(path)
    try:
        comparison = _SchemaComparison(documents, breaking_effect, budget)
    except TooComplexError:
        return [_too_complex(root)]
    found = comparison.run(iter([_SchemaPair((old,), (new,), root)]))
    found += definition_differences(*documents, root)
    # A schema without a type is compared once as each type, and each may say the same.
    unique = {(d.aspect, d.path, d.effect, canonical([d.before, d.after])): d for d in found}
    return list(unique.values())


class _SchemaComparison:
    def __init__(
        self,
        documents: tuple[SchemaDocument, SchemaDocument],
        breaking_effect: AcceptanceEffect,
        budget: Budget,
    ) -> None:
        self._documents = documents
        self._breaking_effect = breaking_effect
        self._budget = budget
        self._changed = changed_references(*documents, budget)
        # Pairs already compared, in order. This ends recursion, and says a shared part once.
        self._seen: dict[tuple[tuple[int, ...], ...], None] = {}
        self._nesting = 0

    def run(self, steps: _Steps) -> list[Difference]:
        """Compare breadth first, so that a shared definition is reported at its shortest path."""
        if self._nesting > MAX_TRIAL_DEPTH:
            raise TooComplexError
        pending, found = deque(steps), []
        self._nesting += 1
        while pending:
            step = pending.popleft()
            if isinstance(step, Difference):
                found.append(step)
                continue
            try:
                pending += [self._paid_for(each) for each in self._value(step)]
            except TooComplexError:
                found.append(_too_complex(step.place))
                break
        self._nesting -= 1
        return found

    def _paid_for(self, step: Difference | _SchemaPair) -> Difference | _SchemaPair:
        self._budget.spend_on(step.place.path)
        if isinstance(step, Difference):
            size = len(canonical([step.before, step.after]))
            self._budget.spend(size // REPORTED_CHARACTERS_PER_STEP)
        return step

    def _read(self, old: Schemas, new: Schemas) -> None:
        """Pay for going over these schemas, with all that is inside them."""
        for document, schemas in zip(self._documents, (old, new), strict=True):
            for schema in schemas:
                self._budget.spend_on(document.text(schema))

    def _value(self, pair: _SchemaPair) -> _Steps:
        key = tuple(tuple(sorted(set(map(id, side)))) for side in (pair.old, pair.new))
        if key in self._seen or self._is_unchanged(pair):
            return
        if pair.place.depth > MAX_VALUE_DEPTH:
            raise TooComplexError
        self._seen[key] = None
        old, new = self._expand(pair.old, 0), self._expand(pair.new, 1)
        self._read(tuple(old.parts), tuple(new.parts))
        yield from note_differences(old, new, pair.place, self._documents)
        steps = list(self._accepted(old.shapes, new.shapes, pair.place))
        if all(isinstance(step, _SchemaPair) or step.aspect is Aspect.NOTE for step in steps):
            yield from spelling_difference(old, new, pair.place)
        yield from steps

    def _is_unchanged(self, pair: _SchemaPair) -> bool:
        self._read(pair.old, pair.new)
        old, new = self._documents
        if list(map(old.text, pair.old)) != list(map(new.text, pair.new)):
            return False
        return not self._changed or not any(references(s) & self._changed for s in pair.old)

    def _accepted(self, old: list[Shape], new: list[Shape], place: SchemaPosition) -> _Steps:
        if not place.depth:
            # Arguments and results are objects, whether or not the schema says so.
            old, new = ([s for s in side if s.type == "object"] for side in (old, new))
        steps = self._types(with_values_joined(old), with_values_joined(new), place)
        # Where branches of a `oneOf` overlap, widening one refuses more and narrowing it, less.
        sides, available_side = (old, new), int(self._breaking_effect is AcceptanceEffect.NARROWED)
        if not (overlaps := self._overlaps(sides[available_side], available_side)):
            yield from steps
            return
        found = self.run(steps)
        is_more = overlaps > self._overlaps(sides[1 - available_side], 1 - available_side)
        if is_more or any(~self._breaking_effect in difference.effect for difference in found):
            yield Difference(Aspect.OVERLAP, self._breaking_effect, place, None, None, "oneOf")
        yield from found

    def _types(self, old: list[Shape], new: list[Shape], place: SchemaPosition) -> _Steps:
        before, after = {shape.family for shape in old}, {shape.family for shape in new}
        if effect := AcceptanceEffect.of(narrowed=before - after, widened=after - before):
            words = type_words(old), type_words(new)
            yield Difference(Aspect.TYPE, effect, place, *words, "type")
            if self._breaking_effect in effect and "any" in words:
                return
        for family in sorted(before & after):
            olds, news = ([s for s in side if s.family == family] for side in (old, new))
            if len(olds) == len(news) == 1:
                yield from self._shape(olds[0], news[0], place)
            else:
                yield from self._branches(olds, news, place)

    def _branches(self, old: list[Shape], new: list[Shape], place: SchemaPosition) -> _Steps:
        """Pair the branches of two unions.

        Each old branch of an input, and each new branch of an output, needs a counterpart.
        """
        sides = [self._traits(s, 0) for s in old], [self._traits(s, 1) for s in new]
        self._budget.spend(pairing_steps(*sides))
        required, available = (
            sides if self._breaking_effect is AcceptanceEffect.NARROWED else sides[::-1]
        )
        spellings = {traits.spelling for traits in required}
        unused = dict(enumerate(available))
        for traits in required:
            similarity = [traits.similarity(other) for other in available]
            most_similar = sorted(range(len(available)), key=similarity.__getitem__, reverse=True)
            for index in most_similar[:MAX_TRIALS]:
                if (
                    found := self._compare_if_compatible(traits, available[index], place)
                ) is not None:
                    break
            else:
                index = most_similar[0]
                other = available[index].spelling
                is_taken = other != traits.spelling and other in spellings
                if similarity[index] < 0 or is_taken:
                    yield _unmatched_branch(traits, self._breaking_effect, place)
                    continue
                found = self.run(self._counterparts(traits, available[index], place))
            unused.pop(index, None)
            yield from found
        yield from (
            _unmatched_branch(traits, ~self._breaking_effect, place) for traits in unused.values()
        )

    def _compare_if_compatible(
        self, required: BranchTraits, available: BranchTraits, place: SchemaPosition
    ) -> list[Difference] | None:
        seen = len(self._seen)
        found = self.run(self._counterparts(required, available, place))
        if not any(self._breaking_effect in difference.effect for difference in found):
            return found
        while len(self._seen) > seen:
            self._seen.popitem()
        return None

    def _counterparts(
        self, required: BranchTraits, available: BranchTraits, place: SchemaPosition
    ) -> _Steps:
        old, new = (
            (required, available)
            if self._breaking_effect is AcceptanceEffect.NARROWED
            else (available, required)
        )
        return self._shape(old.shape, new.shape, place)

    def _shape(self, old: Shape, new: Shape, place: SchemaPosition) -> _Steps:
        self._budget.spend(len(old.parts) + len(new.parts))
        self._read(old.parts, new.parts)
        patterns = {as_text(each) for each in old.all("pattern") + new.all("pattern")}
        if len(patterns) > 1:
            self._budget.spend(
                sum(min(len(each), MAX_PATTERN_LENGTH) ** 2 for each in patterns) // 64
            )
        yield from limit_differences(old, new, place)
        yield from condition_differences(old, new, place, self._documents, self._changed)
        if old.type == "object":
            self._budget.spend(len(old.names) * len(old.parts) + len(new.names) * len(new.parts))
            yield from _members(old, new, place)
            yield from _other_members(old, new, place)
        elif old.type == "array":
            fixed = max(old.fixed_items, new.fixed_items)
            for index in range(fixed):
                yield _SchemaPair(old.item(index), new.item(index), place.item(index))
            yield _SchemaPair(old.item(fixed), new.item(fixed), place.item())

    def _expand(self, schemas: Schemas, side: int) -> Expansion:
        return expand(schemas, self._documents[side], self._budget)

    def _traits(self, shape: Shape, side: int) -> BranchTraits:
        return BranchTraits.of(shape, lambda s: self._expand(s, side), self._documents[side].text)

    def _overlaps(self, shapes: list[Shape], side: int) -> int:
        return count_overlaps(shapes, lambda shape: self._traits(shape, side), self._budget)


def _too_complex(place: SchemaPosition) -> Difference:
    return Difference(Aspect.TOO_COMPLEX, AcceptanceEffect.BOTH, place, None, None)


def _members(old: Shape, new: Shape, place: SchemaPosition) -> _Steps:
    old_names, new_names = old.names, new.names
    old_required, new_required = old.required, new.required
    for name in sorted({*old_names, *new_names, *old_required, *new_required}):
        here, was, now = place.member(name), name in old_required, name in new_required
        before, after = old.member(name), new.member(name)
        if name in old_names and name not in new_names:
            yield Difference(
                Aspect.PROPERTY_REMOVED, AcceptanceEffect.BOTH, here, _shown(before), None
            )
        elif name in new_names and name not in old_names and not was:
            effect = AcceptanceEffect.of(narrowed=now, widened=False)
            yield Difference(Aspect.PROPERTY_ADDED, effect, here, None, _shown(after))
        else:
            if was != now:
                effect = AcceptanceEffect.of(narrowed=now, widened=was)
                yield Difference(Aspect.REQUIRED, effect, here, was, now)
            yield _SchemaPair(before, after, here)


def _other_members(old: Shape, new: Shape, place: SchemaPosition) -> _Steps:
    before, after = old.all("additionalProperties"), new.all("additionalProperties")
    was, now = (any(schema is False for schema in side) for side in (before, after))
    # In a map, or a nested object that declares nothing, undeclared properties are the content.
    opened = new if was else old
    is_map = any(map(as_object, opened.all("additionalProperties"))) or place.depth
    if was != now and is_map and not opened.names:
        yield _SchemaPair(before, after, place.other_members())
    elif was != now:
        effect, shown = (
            AcceptanceEffect.of(narrowed=now, widened=was),
            (_shown(before), _shown(after)),
        )
        yield Difference(Aspect.OPENNESS, effect, place, *shown, "additionalProperties")
    elif not now:
        yield _SchemaPair(before, after, place.other_members())


def _unmatched_branch(
    traits: BranchTraits, effect: AcceptanceEffect, place: SchemaPosition
) -> Difference:
    branch = {key: value for part in traits.shape.parts for key, value in part.items()}
    for keyword in ("anyOf", "oneOf", "allOf", "$ref", "$defs", "definitions"):
        branch.pop(keyword, None)
    before, after = (branch, None) if effect is AcceptanceEffect.NARROWED else (None, branch)
    return Difference(Aspect.BRANCH, effect, place, before, after)


def _shown(schemas: Schemas) -> Any:
    return {"allOf": list(schemas)} if len(schemas) > 1 else next(iter(schemas), None)
