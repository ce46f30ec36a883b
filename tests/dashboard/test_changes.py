import json

from hypothesis import given
from hypothesis import strategies as st

from tooldexd.analysis.rules import ChangeRule
from tooldexd.dashboard.changes import cards, grouped
from tooldexd.model.change import Change

WORDS = st.lists(st.text('ab", ', max_size=3), max_size=5)


def item_of(rule, before, after, path="inputSchema.properties.state"):
    fields = {"tool": "search", "path": path, "before": before, "after": after, "message": ""}
    changes = [Change(rule=rule.id, severity=rule.severity, **fields)]
    return cards(grouped(changes), changes)[rule.severity][0].items[0].views[0]


@given(WORDS, WORDS)
def test_the_marks_in_json_leave_both_sides_as_they_are(before, after):
    pieces = item_of(ChangeRule.INPUT_ENUM_NARROWED, before, after).pieces
    for value, other_side in [(before, "added"), (after, "removed")]:
        assert json.loads("".join(p.text for p in pieces if p.kind != other_side)) == value


def test_an_enum_shows_only_the_values_that_came_and_went():
    path = "inputSchema.properties.state.enum"
    view = item_of(ChangeRule.INPUT_ENUM_NARROWED, ["kept", "lost"], ["kept"], path)
    assert [(piece.kind, piece.text) for piece in view.pieces] == [("removed", '["lost"]')]


def test_a_new_tool_shows_unfolded_the_text_that_its_table_has_no_place_for():
    member = {"type": "string", "description": "Which one.", "enum": ["a"], "examples": ["Send it"]}
    definition = {"name": "n", "inputSchema": {"type": "object", "properties": {"p": member}}}
    view = item_of(ChangeRule.TOOL_ADDED, None, definition, "")
    assert view.rest == {"inputSchema": {"properties": {"p": {"examples": ["Send it"]}}}}


def test_a_parameter_that_refers_elsewhere_is_shown_as_json_and_not_as_any_type():
    item = item_of(ChangeRule.PARAMETER_ADDED, None, {"$ref": "#/$defs/State"})
    assert not item.parameters
    assert "#/$defs/State" in item.pieces[0].text
