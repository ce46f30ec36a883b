import json

import pytest

from tests.analysis.surfaces import surface, tool
from tooldexd.analysis.profile import (
    ProfileError,
    comparability_warnings,
    parse_profile,
    profile_surface,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_file_with_a_tools_array_is_a_profile(encoding):
    data = json.dumps({"tools": [tool()], "instructions": "Hi."}).encode(encoding)
    assert profile_surface(parse_profile(data, "a.json")) == surface(tool(), instructions="Hi.")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" ", "empty"),
        (b"\x80abc", "not text"),
        (b'{"tools": [', "line 1"),
        (b"[]", "not an object"),
        (b"{}", 'no "tools"'),
        (b'{"tools": {}}', "not an array"),
        (b'{"tools": [1]}', "tools[0]"),
        (b"[" * 300 + b"]" * 300, "200 deep"),
    ],
)
def test_a_malformed_profile_is_named_with_its_fault_and_the_accepted_form(data, cause):
    with pytest.raises(ProfileError, match=r'^a\.json is not a profile: .*"tools" array') as error:
        parse_profile(data, "a.json")
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("field", "before", "after", "named"),
    [
        ("launchCommand", "notes", "notes --all", "launch"),
        ("transport", "stdio", "http", "transport"),
        ("protocolVersion", "2025-06-18", "2025-11-25", "protocol version"),
        ("accessContext", {"signedIn": False}, {"signedIn": True}, "access context"),
    ],
)
def test_sides_taken_under_other_conditions_get_a_warning(field, before, after, named):
    (warning,) = comparability_warnings({field: before}, {field: after})
    assert f"differ in {named}" in warning
    assert comparability_warnings({field: before}, {}) == []
