import pytest

from tooldexd.access.hints import destructive


@pytest.mark.parametrize(
    ("name", "hints", "reason"),
    [
        ("search", {}, None),
        ("search", {"destructiveHint": True}, "marked"),
        ("search", {"destructiveHint": True, "readOnlyHint": True}, "marked"),
        ("deleteFile", {}, "by_name"),
        ("delete_file", {"destructiveHint": "no"}, "by_name"),
        ("delete_file", {"destructiveHint": False}, None),
        ("delete_file", {"readOnlyHint": True}, None),
    ],
)
def test_a_hint_decides_and_else_the_name(name, hints, reason):
    assert destructive(name, {"name": name, "annotations": hints}) == reason


def test_a_tool_that_is_only_declared_goes_by_its_name():
    assert destructive("delete_file", None) == "by_name"
