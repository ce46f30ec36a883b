"""Classifies schema changes.

An input breaks when it takes less; an output, when it can hold more.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tooldexd.analysis.bounds import Budget
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.schema.compare import compare_schemas
from tooldexd.analysis.schema.difference import AcceptanceEffect, Aspect, Difference
from tooldexd.analysis.schema.keywords import COMBINERS
from tooldexd.analysis.schema.validity import first_schema_error
from tooldexd.analysis.values import as_object, canonical, listed, quoted
from tooldexd.analysis.verdicts.notes import note_change
from tooldexd.analysis.verdicts.wording import describe_change
from tooldexd.model.change import Change

# The type of a schema that refuses every value.
_NOTHING = "nothing"


@dataclass(frozen=True, slots=True)
class _SchemaSide:
    field: str
    whole: str
    member: str
    breaking_effect: AcceptanceEffect
    invalid: ChangeRule
    # The rule for each aspect when it has the breaking effect, and when it has not.
    breaking: dict[Aspect, ChangeRule]
    compatible: dict[Aspect, ChangeRule]
    otherwise: ChangeRule


_INPUT = _SchemaSide(
    field="inputSchema",
    whole="the input",
    member="parameter",
    breaking_effect=AcceptanceEffect.NARROWED,
    invalid=ChangeRule.INPUT_SCHEMA_INVALID,
    breaking={
        Aspect.PROPERTY_ADDED: ChangeRule.REQUIRED_PARAMETER_ADDED,
        Aspect.PROPERTY_REMOVED: ChangeRule.PARAMETER_REMOVED,
        Aspect.REQUIRED: ChangeRule.PARAMETER_NOW_REQUIRED,
        Aspect.TYPE: ChangeRule.PARAMETER_RETYPED,
        Aspect.VALUES: ChangeRule.INPUT_ENUM_NARROWED,
        Aspect.BOUND: ChangeRule.INPUT_BOUND_NARROWED,
        Aspect.PATTERN: ChangeRule.INPUT_PATTERN_NARROWED,
        Aspect.BRANCH: ChangeRule.INPUT_UNION_NARROWED,
        Aspect.OVERLAP: ChangeRule.INPUT_UNION_NARROWED,
        Aspect.CONDITION: ChangeRule.INPUT_CONDITION_NARROWED,
    },
    compatible={
        Aspect.PROPERTY_ADDED: ChangeRule.PARAMETER_ADDED,
        Aspect.REQUIRED: ChangeRule.PARAMETER_NOW_OPTIONAL,
    },
    otherwise=ChangeRule.INPUT_WIDENED,
)
_OUTPUT = _SchemaSide(
    field="outputSchema",
    whole="the result",
    member="result field",
    breaking_effect=AcceptanceEffect.WIDENED,
    invalid=ChangeRule.OUTPUT_SCHEMA_INVALID,
    breaking={
        Aspect.PROPERTY_REMOVED: ChangeRule.OUTPUT_FIELD_REMOVED,
        Aspect.REQUIRED: ChangeRule.OUTPUT_FIELD_NOW_OPTIONAL,
        Aspect.TYPE: ChangeRule.OUTPUT_FIELD_RETYPED,
        Aspect.VALUES: ChangeRule.OUTPUT_ENUM_WIDENED,
        Aspect.BOUND: ChangeRule.OUTPUT_BOUND_WIDENED,
        Aspect.PATTERN: ChangeRule.OUTPUT_PATTERN_WIDENED,
        Aspect.BRANCH: ChangeRule.OUTPUT_UNION_WIDENED,
        Aspect.OVERLAP: ChangeRule.OUTPUT_UNION_WIDENED,
        Aspect.CONDITION: ChangeRule.OUTPUT_CONDITION_WIDENED,
    },
    compatible={Aspect.PROPERTY_ADDED: ChangeRule.OUTPUT_FIELD_ADDED},
    otherwise=ChangeRule.OUTPUT_NARROWED,
)
_ON_EITHER_SIDE = {
    Aspect.OPENNESS: ChangeRule.EXTRA_PROPERTIES_CHANGED,
    Aspect.SPELLING: ChangeRule.RESPELLED,
    Aspect.TOO_COMPLEX: ChangeRule.SCHEMA_TOO_COMPLEX,
}


def input_changes(old: Any, new: Any, budget: Budget) -> Iterator[Change]:
    if _has_members(old) and not _has_members(new) and "type" not in as_object(new):
        message = "The input schema collapsed: every parameter is gone."
        yield ChangeRule.INPUT_SCHEMA_COLLAPSED.change(_INPUT.field, old, new, message)
    else:
        yield from _validity_changes(_INPUT, old, new)
        yield from _compared(_INPUT, old, new, budget)


def output_changes(old: Any, new: Any, budget: Budget) -> Iterator[Change]:
    if old is None and new is not None:
        yield ChangeRule.OUTPUT_SCHEMA_ADDED.change(_OUTPUT.field, old, new, "New output schema.")
        yield from _validity_changes(_OUTPUT, {}, new)
    elif old and not new:
        message = "The output schema is gone."
        yield ChangeRule.OUTPUT_SCHEMA_REMOVED.change(_OUTPUT.field, old, new, message)
    elif new is not None:
        yield from _validity_changes(_OUTPUT, old, new)
        yield from _compared(_OUTPUT, old, new, budget)


def _has_members(schema: Any) -> bool:
    return any(as_object(schema).get(keyword) for keyword in ("properties", "$ref", *COMBINERS))


def _validity_changes(side: _SchemaSide, old: Any, new: Any) -> Iterator[Change]:
    was, now = first_schema_error(old, side.field), first_schema_error(new, side.field)
    if now and not was:
        message = f"The schema of {side.whole} turned invalid: {now.reason}."
        yield side.invalid.change(now.path, None, now.value, message)
    elif was and not now:
        message = f"The schema of {side.whole} is now valid."
        yield ChangeRule.SCHEMA_REPAIRED.change(was.path, was.value, None, message)


def _compared(side: _SchemaSide, old: Any, new: Any, budget: Budget) -> Iterator[Change]:
    for found in compare_schemas(old, new, side.field, side.breaking_effect, budget):
        value = f"{side.member} {quoted(found.place.name)}" if found.place.depth else side.whole
        if found.aspect is Aspect.NOTE:
            yield note_change(found, value)
            continue
        rules = side.breaking if side.breaking_effect in found.effect else side.compatible
        rule = _ON_EITHER_SIDE.get(found.aspect) or rules.get(found.aspect, side.otherwise)
        message = _other_keys(side, found) or _sentence(found, value)
        yield rule.change(found.path, found.before, found.after, message[0].upper() + message[1:])


def _other_keys(side: _SchemaSide, found: Difference) -> str | None:
    """Describe an object that was closed or opened to other keys, or else return None."""
    owner = found.place.owner
    if (
        found.aspect is not Aspect.TYPE
        or owner is None
        or _NOTHING not in (found.before, found.after)
    ):
        return None
    subject = f"{side.member} {quoted(owner)}" if owner else side.whole
    keys = "no other keys" if found.after == _NOTHING else "other keys"
    return f"{subject} now accepts {keys}."


def _sentence(found: Difference, value: str) -> str:
    narrowed = AcceptanceEffect.NARROWED in found.effect
    match found.aspect:
        case Aspect.PROPERTY_ADDED:
            return f"new {'required' if narrowed else 'optional'} {value}."
        case Aspect.PROPERTY_REMOVED:
            return f"{value} was removed."
        case Aspect.REQUIRED:
            return f"{value} is now {'required' if narrowed else 'optional'}."
        case Aspect.TYPE if found.after == _NOTHING:
            return f"{value} no longer accepts any value."
        case Aspect.TYPE:
            return f"{value} went from {found.before} to {found.after}."
        case Aspect.VALUES:
            return f"{value} {_values(found.before, found.after)}."
        case Aspect.BRANCH:
            return f"{value} {'lost' if narrowed else 'gained'} one of its forms."
        case Aspect.OVERLAP:
            return f"{value} changed, and has forms that may overlap, which oneOf refuses."
        case Aspect.OPENNESS:
            return f"{value} {'no longer' if narrowed else 'now'} allows undeclared properties."
        case Aspect.SPELLING:
            return f"the schema of {value} is written another way."
        case Aspect.TOO_COMPLEX:
            return f"the schema of {value} changed, and is too complex to compare."
        case _:
            return (
                f"{quoted(found.keyword)} of {value} {describe_change(found.before, found.after)}."
            )


def _values(before: list[Any] | None, after: list[Any] | None) -> str:
    if after is None:
        return "is no longer limited to listed values"
    if before is None:
        return f"is now limited to {listed(after)}"
    old, new = ({canonical(value): value for value in side} for side in (before, after))
    lost = [value for key, value in old.items() if key not in new]
    gained = [value for key, value in new.items() if key not in old]
    parts = (("no longer allows", lost), ("now allows", gained))
    return ", and ".join(f"{verb} {listed(values)}" for verb, values in parts if values)
