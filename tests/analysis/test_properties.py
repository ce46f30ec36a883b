"""Promises that hold for any schema. A general validator says which calls are valid."""

import random
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from tests.analysis.surfaces import changes, obj, surface, tool
from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.findings import surface_findings
from tooldexd.analysis.fingerprint import fingerprint
from tooldexd.analysis.grouping import headline
from tooldexd.analysis.parameters import parameters
from tooldexd.analysis.schema.keywords import CONSTRAINTS, TYPES, walk
from tooldexd.analysis.schema.validity import first_schema_error
from tooldexd.analysis.search_text import search_text
from tooldexd.analysis.undone import mark_undone
from tooldexd.analysis.words import word_diff

SEEDS = range(4)
ROUNDS = 150
SCALARS = [None, True, False, -1, 0, 1, 2, 3, 6, 1.5, "", "a", "b", "ab", "abc", "A1"]
NAMES = "pqr"
LIMITS = {
    "string": {"minLength": [1, 2], "maxLength": [1, 2], "pattern": ["^a", "^[a-z]+$", "^[ab]?$"]},
    "number": {"minimum": [0, 1.5], "exclusiveMaximum": [2, 3], "multipleOf": [2, 3]},
    "integer": {"exclusiveMinimum": [0, 1], "maximum": [1, 2.5], "multipleOf": [1, 2]},
    "array": {"minItems": [1, 2], "maxItems": [1, 2], "uniqueItems": [True]},
    "object": {"additionalProperties": [False, True], "minProperties": [1]},
}


def random_schema(rng, depth=2, kind=None):
    kinds = [*TYPES, "enum", "const", "types", "any"]
    kinds += ["object", "array", "anyOf", "oneOf", "allOf", "not"] * bool(depth)
    kind = kind or rng.choice(kinds)
    if kind in ("anyOf", "oneOf", "allOf"):
        return {kind: [random_schema(rng, depth - 1) for _ in range(rng.randint(1, 3))]}
    if kind not in TYPES:
        return {
            "enum": {"enum": rng.sample(SCALARS, 3)},
            "const": {"const": rng.choice(SCALARS)},
            "types": {"type": rng.sample(TYPES, 2)},
            "not": {"not": {"type": rng.choice(TYPES)}},
            "any": {},
        }[kind]
    schema = {"type": kind}
    schema |= {k: rng.choice(v) for k, v in LIMITS.get(kind, {}).items() if rng.random() < 0.25}
    if kind == "array" and depth:
        schema["items"] = random_member(rng, depth)
    if kind == "object" and depth:
        names = rng.sample(NAMES, rng.randint(1, 3))
        schema["properties"] = {name: random_member(rng, depth) for name in names}
        schema["required"] = [name for name in names if rng.random() < 0.3]
    return schema


def random_member(rng, depth):
    return {"$ref": "#/$defs/shared"} if rng.random() < 0.15 else random_schema(rng, depth - 1)


def random_input(rng):
    return random_schema(rng, 3, "object") | {"$defs": {"shared": random_schema(rng, 1, "object")}}


def mutated(rng, schema):
    schema = deepcopy(schema)
    node = rng.choice([node for _, node in walk(schema) if isinstance(node, dict)])
    keys = sorted(node.keys() - {"$defs"} - ({"type"} if node is schema else set()))
    lists = [node[key] for key in keys if isinstance(node[key], list) and len(node[key]) > 1]
    choice = rng.randrange(4)
    if choice == 0 and keys:
        del node[rng.choice(keys)]
    elif choice == 1 and lists:
        rng.choice(lists).pop()
    elif choice == 2 and node is not schema:
        node.clear()
        node.update(random_schema(rng, 1))
    else:
        kind = node.get("type") if node.get("type") in TYPES else None
        node.update(random_schema(rng, 1, kind))
    return schema


def random_value(rng, schema, root, depth=4):
    """Often valid, and made of declared properties only."""
    if "$ref" in schema:
        schema = root["$defs"]["shared"]
    for keyword in ("anyOf", "oneOf", "allOf"):
        if keyword in schema:
            return random_value(rng, rng.choice(schema[keyword]), root, depth)
    if "enum" in schema or "const" in schema:
        return rng.choice(schema.get("enum") or [schema["const"]])
    if schema.get("type") == "object" and depth:
        return {
            name: random_value(rng, member, root, depth - 1)
            for name, member in schema.get("properties", {}).items()
            if name in schema.get("required", ()) or rng.random() < 0.5
        }
    if schema.get("type") == "array" and depth:
        items = schema.get("items", {})
        return [random_value(rng, items, root, depth - 1) for _ in range(rng.randrange(4))]
    return rng.choice([*SCALARS, [], {}])


def witness(rng, valid_in, invalid_in):
    accepts, refuses = Draft202012Validator(valid_in), Draft202012Validator(invalid_in)
    values = (random_value(rng, valid_in, valid_in) for _ in range(25))
    return next(([v] for v in values if accepts.is_valid(v) and not refuses.is_valid(v)), None)


def shuffled(rng, value, key=None):
    if isinstance(value, dict):
        return {k: shuffled(rng, value[k], k) for k in rng.sample(list(value), len(value))}
    if isinstance(value, list):
        items = [shuffled(rng, item) for item in value]
        return rng.sample(items, len(items)) if key in ("required", "enum", "type") else items
    return value


@pytest.mark.parametrize("seed", SEEDS)
def test_a_call_that_stops_being_valid_is_always_breaking(seed):
    rng, shown = random.Random(seed), 0
    for _ in range(ROUNDS):
        old = random_input(rng)
        new = mutated(rng, old)
        if call := witness(rng, old, new):
            shown += 1
            found = changes(tool(schema=old), tool(schema=new))
            assert "breaking" in [change.severity for change in found], (old, new, call)
    assert shown >= 10


@pytest.mark.parametrize("seed", SEEDS)
def test_a_result_that_the_old_schema_refused_is_always_breaking(seed):
    rng, shown = random.Random(seed), 0
    for _ in range(ROUNDS):
        new = random_input(rng)
        old = mutated(rng, new)
        # A new field is compatible even where the old schema listed every field.
        if "'additionalProperties': False" not in str(old) and (result := witness(rng, new, old)):
            shown += 1
            found = changes(tool(outputSchema=old), tool(outputSchema=new))
            assert "breaking" in [change.severity for change in found], (old, new, result)
    assert shown >= 5


@pytest.mark.parametrize("seed", SEEDS)
def test_a_surface_against_any_reordering_of_itself_has_no_changes(seed):
    rng = random.Random(seed)
    for _ in range(25):
        tools = [tool(rng.choice("abcd"), schema=random_input(rng)) for _ in range(4)]
        old, new = surface(*tools), surface(*(shuffled(rng, t) for t in rng.sample(tools, 4)))
        assert fingerprint(old) == fingerprint(new)
        assert diff_surfaces(old, old) == diff_surfaces(old, new) == []


KEYS = st.sampled_from(sorted({*CONSTRAINTS, "default", "description", "title", "ui", "p"}))
LEAVES = st.sampled_from([*SCALARS, *TYPES, 1.0, 10**400, "#", "#/properties/p", "\ud800", " "])
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3)
)
FIELDS = ["name", "description", "title", "inputSchema", "outputSchema", "annotations", "execution"]
TOOLS = st.dictionaries(st.sampled_from([*FIELDS, "_meta", "icons", "x"]), JSON, max_size=3) | (
    st.dictionaries(KEYS, JSON, max_size=3).map(lambda member: tool(schema=obj(p=member)))
)
SURFACES = st.builds(
    lambda tools, text: surface(*tools, instructions=text),
    st.lists(TOOLS, max_size=2),
    st.sampled_from([None, "", " ", "a"]),
)
QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@QUICK
@given(SURFACES, SURFACES)
def test_any_json_gives_a_change_exactly_when_the_fingerprints_differ(old, new):
    found = diff_surfaces(old, new)
    assert bool(found) == (fingerprint(old) != fingerprint(new))
    assert all(change.undone for change in mark_undone(found, old, old))
    assert headline(found).isprintable()
    assert all(finding.excerpt.isprintable() for finding in surface_findings(new, None))
    for each in new.tools:
        assert all(p.name or p.path for p in parameters(each.get("inputSchema")))
        assert search_text(each) == search_text(each).lower()


NAMED_SURFACES = st.lists(
    st.builds(lambda each, name: each | {"name": name}, TOOLS, st.sampled_from(NAMES)), max_size=4
).map(lambda tools: surface(*tools))


@QUICK
@given(NAMED_SURFACES, NAMED_SURFACES)
def test_a_diff_for_one_tool_says_all_that_the_whole_diff_says_of_it(old, new):
    narrow, whole = diff_surfaces(old, new, only={"p"}), diff_surfaces(old, new)
    assert [c for c in narrow if c.tool == "p"] == [c for c in whole if c.tool == "p"]


@pytest.mark.parametrize("seed", SEEDS)
def test_one_edit_anywhere_in_a_schema_gives_a_change(seed):
    rng = random.Random(seed)
    for _ in range(50):
        old = tool(schema=random_input(rng))
        new = tool(schema=mutated(rng, old["inputSchema"]))
        assert bool(changes(old, new)) == (fingerprint(surface(old)) != fingerprint(surface(new)))


@QUICK
@given(st.dictionaries(KEYS.filter(lambda key: "ref" not in key.lower()), JSON, max_size=2))
def test_a_schema_is_called_invalid_only_if_the_metaschema_agrees(member):
    schema = obj(p=member)
    if (fault := first_schema_error(schema, "inputSchema")) and "ref" not in str(member).lower():
        metaschema = Draft202012Validator(Draft202012Validator.META_SCHEMA)
        assert not metaschema.is_valid(schema) or "additionalItems" in fault.path


@QUICK
@given(st.text("ab .\n", max_size=40), st.text("ab .\n", max_size=40), st.sampled_from([1, 200]))
def test_the_pieces_of_a_word_diff_add_up_to_both_texts(before, after, times):
    pieces = word_diff(before * times, after * times)
    assert "".join(p.text for p in pieces if p.kind != "added") == before * times
    assert "".join(p.text for p in pieces if p.kind != "removed") == after * times
