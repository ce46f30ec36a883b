import pytest

from tests.analysis.surfaces import STRING, obj, surface, tool
from tooldexd.analysis.fingerprint import fingerprint


def test_the_order_of_keys_tools_and_sets_does_not_count():
    one = tool("a", schema=obj("xy", x={"enum": [1, 2]}, y={"type": ["string", "null"]}))
    other = tool("a", schema=obj("yx", y={"type": ["null", "string"]}, x={"enum": [2, 1]}))
    reversed_keys = dict(reversed(other.items()))
    assert fingerprint(surface(one, tool())) == fingerprint(surface(tool(), reversed_keys))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"prefixItems": [STRING, {}]}, {"prefixItems": [{}, STRING]}),
        ({"default": {"enum": [1, 2]}}, {"default": {"enum": [2, 1]}}),
        ({"default": 1}, {"default": True}),
        ({"description": "a b"}, {"description": "a  b"}),
    ],
)
def test_all_else_does(one, other):
    assert len({fingerprint(surface(tool(schema=obj(p=p)))) for p in (one, other)}) == 2


def test_instructions_hints_and_repeats_count():
    surfaces = [
        surface(tool()),
        surface(tool(), tool()),
        surface(tool(), instructions=""),
        surface(tool(annotations={"destructiveHint": False})),
    ]
    assert len(set(map(fingerprint, surfaces))) == len(surfaces)
