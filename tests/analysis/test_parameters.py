from tests.analysis.surfaces import INTEGER, NULL, STRING, obj, tool
from tooldexd.analysis.parameters import parameters
from tooldexd.analysis.search_text import search_text


def test_nested_parameters_are_listed_with_their_types_and_limits():
    schema = obj(
        ["edits"],
        edits={"type": "array", "items": obj(["text"], text=STRING)},
        limit={"anyOf": [INTEGER | {"minimum": 1}, NULL], "default": 10},
        mode={"enum": ["a", "b"]},
    )
    assert [(p.name, p.type, p.required, p.default, p.constraints) for p in parameters(schema)] == [
        ("edits", "array of object", True, None, ""),
        ("edits[].text", "string", True, None, ""),
        ("limit", "integer or null", False, 10, "at least 1"),
        ("mode", "string", False, None, "one of 'a', 'b'"),
    ]


def test_a_recursive_object_is_listed_once():
    schema = obj(name=STRING, child={"$ref": "#"})
    assert [parameter.name for parameter in parameters(schema)] == ["name", "child"]


def test_search_finds_the_definitions_in_use_and_no_others():
    definitions = {"used": obj(Colour=STRING), "spare": obj(weight=STRING)}
    text = search_text(tool(schema=obj(p={"$ref": "#/$defs/used"}) | {"$defs": definitions}))
    assert "colour" in text
    assert "weight" not in text
