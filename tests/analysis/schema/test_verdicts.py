import pytest

from tests.analysis.surfaces import INTEGER, NULL, NUMBER, STRING, changes, obj, rules, tool
from tooldexd.analysis.schema.patterns import is_within

PAGE = obj(["kind"], kind={"const": "page"}, title=STRING)
TABLE = obj(["kind"], kind={"const": "table"}, rows=INTEGER)

# Each is a wider schema, a narrower one, and the rules for an input and for an output.
NARROWINGS = [
    (NUMBER, INTEGER, "parameter-retyped", "output-field-retyped"),
    ({"anyOf": [STRING, NULL]}, STRING, "parameter-retyped", "output-field-retyped"),
    (True, STRING, "parameter-retyped", "output-field-retyped"),
    ({"enum": ["a", "b"]}, {"const": "a"}, "input-enum-narrowed", "output-enum-widened"),
    (STRING, STRING | {"enum": ["a"]}, "input-enum-narrowed", "output-enum-widened"),
    (NUMBER, NUMBER | {"maximum": 9}, "input-bound-narrowed", "output-bound-widened"),
    (STRING, STRING | {"minLength": 1}, "input-bound-narrowed", "output-bound-widened"),
    (STRING, STRING | {"format": "uuid"}, "input-pattern-narrowed", "output-pattern-widened"),
    (
        STRING | {"pattern": "^[a-z_]+$"},
        STRING | {"pattern": "^[a-z]+$"},
        "input-pattern-narrowed",
        "output-pattern-widened",
    ),
    ({"oneOf": [TABLE, PAGE]}, {"oneOf": [PAGE]}, "input-union-narrowed", "output-union-widened"),
    (obj(a=STRING), obj(["a"], a=STRING), "parameter-now-required", "output-field-now-optional"),
    (
        STRING,
        STRING | {"not": {"const": "a"}},
        "input-condition-narrowed",
        "output-condition-widened",
    ),
    (obj(), obj() | {"additionalProperties": False}, "parameter-retyped", "output-field-retyped"),
]
PLACES = {
    "top": lambda s: obj(p=s),
    "items": lambda s: obj(p={"type": "array", "items": obj(q=s)}),
    "union": lambda s: obj(p={"anyOf": [NULL, obj(q=s)]}),
    "map": lambda s: obj(p={"type": "object", "additionalProperties": obj(q=s)}),
    "recursive": lambda s: (
        obj(p={"$ref": "#/$defs/n"}) | {"$defs": {"n": obj(next={"$ref": "#/$defs/n"}, q=s)}}
    ),
}
RESPELLINGS = [
    ({"anyOf": [STRING, NULL]}, {"type": ["string", "null"]}),
    ({"anyOf": [STRING, NULL]}, STRING | {"nullable": True}),
    ({"anyOf": [STRING, NULL]}, {"anyOf": [NULL, STRING], "default": None, "title": "P"}),
    ({"const": "a"}, STRING | {"enum": ["a"]}),
    ({"enum": ["a", "b"]}, {"anyOf": [{"const": "b"}, {"const": "a"}]}),
    ({"oneOf": [PAGE, TABLE]}, {"anyOf": [TABLE, PAGE]}),
    (PAGE, {"allOf": [PAGE]}),
    (INTEGER, INTEGER | {"minimum": 1 - 2**53, "maximum": 2**53 - 1}),
    (INTEGER | {"exclusiveMinimum": 0}, INTEGER | {"minimum": 1}),
    ({"type": "object"}, obj() | {"required": [], "additionalProperties": {}}),
    ({"type": "object"}, {"type": "object", "propertyNames": STRING, "additionalProperties": True}),
    ({"type": "array"}, {"type": "array", "items": {}, "minItems": 0}),
    (True, {}),
    (NUMBER | {"default": 1}, NUMBER | {"default": 1.0}),
    (STRING | {"default": "id,name"}, STRING | {"default": "name,id"}),
    (STRING | {"description": "A\n    note."}, STRING | {"description": "A note."}),
]


def severities(old, new):
    return {str(change.severity) for change in changes(old, new)}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(("wide", "narrow", "for_input", "for_output"), NARROWINGS)
def test_inputs_break_by_narrowing_and_outputs_by_widening(
    place, wide, narrow, for_input, for_output
):
    wide, narrow = PLACES[place](wide), PLACES[place](narrow)
    assert rules(tool(schema=wide), tool(schema=narrow)) == [for_input]
    assert rules(tool(outputSchema=narrow), tool(outputSchema=wide)) == [for_output]
    assert "breaking" not in severities(tool(schema=narrow), tool(schema=wide))
    assert "breaking" not in severities(tool(outputSchema=wide), tool(outputSchema=narrow))


@pytest.mark.parametrize("field", ["inputSchema", "outputSchema"])
@pytest.mark.parametrize(("one", "other"), RESPELLINGS)
def test_a_respelling_is_cosmetic_both_ways(field, one, other):
    old, new = (tool(**{field: obj(p=schema)}) for schema in (one, other))
    assert severities(old, new) == severities(new, old) == {"cosmetic"}


def test_a_branch_that_comes_to_overlap_another_is_breaking():
    apart, overlapping = (obj(p={"oneOf": [INTEGER, other]}) for other in (STRING, {}))
    assert "input-union-narrowed" in rules(tool(schema=apart), tool(schema=overlapping))
    assert "output-union-widened" in rules(tool(outputSchema=overlapping), tool(outputSchema=apart))


def test_inlining_a_definition_is_cosmetic():
    shared = obj(p={"$ref": "#/$defs/page"}) | {"$defs": {"page": PAGE, "unused": TABLE}}
    assert severities(tool(schema=shared), tool(schema=obj(p=PAGE))) == {"cosmetic"}


def test_parameters_that_come_and_go_are_named_with_their_paths():
    old, new = obj(ref=STRING), obj(["target"], target=STRING, limit=INTEGER)
    assert [(c.rule, c.path) for c in changes(tool(schema=old), tool(schema=new))] == [
        ("parameter-removed", "inputSchema.properties.ref"),
        ("required-parameter-added", "inputSchema.properties.target"),
        ("parameter-added", "inputSchema.properties.limit"),
    ]


def test_a_result_may_gain_a_field_or_a_schema_but_not_lose_one():
    small, large = tool(outputSchema=obj(a=STRING)), tool(outputSchema=obj(a=STRING, b=STRING))
    assert rules(small, large) == ["output-field-added"]
    assert rules(large, small) == ["output-field-removed"]
    assert rules(tool(), small) == ["output-schema-added"]
    assert rules(small, tool()) == ["output-schema-removed"]


def test_allowing_or_refusing_undeclared_parameters_is_compatible():
    opened = tool(schema=obj(a=STRING))
    closed = tool(schema=obj(a=STRING) | {"additionalProperties": False})
    assert rules(closed, opened) == rules(opened, closed) == ["extra-properties-changed"]


@pytest.mark.parametrize("empty", [{}, None, True, {"$schema": "draft-07"}])
def test_a_schema_that_collapses_is_one_breaking_change(empty):
    old = tool(schema=obj(a=STRING, b=STRING))
    assert rules(old, tool(inputSchema=empty)) == ["input-schema-collapsed"]


@pytest.mark.parametrize("bad", [{"type": "text"}, {"$ref": "#/$defs/gone"}, {"required": True}])
def test_a_schema_that_turns_invalid_is_breaking(bad):
    assert "input-schema-invalid" in rules(tool(schema=obj(a={})), tool(schema=obj(a=bad)))
    assert "schema-repaired" in rules(tool(schema=obj(a=bad)), tool(schema=obj(a={})))
    assert "output-schema-invalid" in rules(tool(), tool(outputSchema=obj(a=bad)))


def test_order_counts_in_a_tuple_and_in_a_default():
    def pair(*items):
        return tool(schema=obj(p={"type": "array", "prefixItems": list(items)}))

    assert rules(pair(STRING, NUMBER), pair(NUMBER, STRING)) == ["parameter-retyped"] * 2
    old, new = (tool(schema=obj(p={"default": order})) for order in ([1, 2], [2, 1]))
    assert rules(old, new) == ["default-changed"]


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        (r"^\w+-\d+$", r"^\w+-\d+(?:-\d+)*$"),
        ("^(red|green)$", "^(green|blue|red)$"),
        (r"^\d{4}$", "^[0-9a-f]{2,8}$"),
    ],
)
def test_a_plainly_wider_pattern_is_proved_so(narrow, wide):
    assert is_within(narrow, wide)
    assert not is_within(wide, narrow)


@pytest.mark.parametrize(
    ("one", "other"), [("^[^a]$", "^[^ab]$"), (r"(a)\1", r"(b)?(a)\1"), ("a", "(a"), ("ab", "a|")]
)
def test_a_pattern_that_cannot_be_proved_wider_is_not(one, other):
    assert not is_within(one, other)
