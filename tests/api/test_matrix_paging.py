"""Pages through the matrix."""

import pytest

from tests.support.daemons import write_config
from tests.support.mocks import tool

MATRIX = "/api/policy/matrix"


@pytest.fixture
def daemon(mock, home, start_daemon):
    tools = [tool(name) for name in ("read", "delete_all", "write")]
    write_config(home / ".claude.json", {"one": mock("one", tools)})
    write_config(home / ".cursor/mcp.json", {"two": mock("two", tools)})
    return start_daemon()


def test_the_pages_add_up_to_the_unpaged_reply_which_has_no_paging_fields(daemon):
    whole = daemon.get(MATRIX)
    assert whole.keys().isdisjoint({"total", "next_cursor"})
    first = daemon.get(MATRIX, limit=4)
    last = daemon.get(MATRIX, limit=4, cursor=first["next_cursor"])
    assert [(len(p["tools"]), p["total"]) for p in (first, last)] == [(4, 6), (2, 6)]
    assert last["next_cursor"] is None
    assert first["tools"] + last["tools"] == whole["tools"]
    assert first["destructive"] | last["destructive"] == whole["destructive"] != {}
    for agent, row in whole["matrix"].items():
        assert first["matrix"][agent]["tools"] | last["matrix"][agent]["tools"] == row["tools"]
    assert (last["agents"], last["gaps"]) == (whole["agents"], whole["gaps"])


def test_filters_apply_before_paging(daemon):
    page = daemon.get(MATRIX, destructive=True, limit=1, cursor=1)
    assert (page["tools"], page["total"]) == (["cursor_user:two/delete_all"], 2)
    assert daemon.get(MATRIX, cursor=99)["tools"] == []
    assert daemon.http.get(MATRIX, params={"limit": 0}).status_code in (400, 422)


def test_a_tool_with_slashes_in_its_name_is_marked_as_blocked(mock, home, start_daemon):
    name = "a/" * 2000
    write_config(home / ".claude.json", {"one": mock("one", [tool(name)])})
    daemon = start_daemon()
    daemon.post("/api/servers/one/block")
    assert list(daemon.get(MATRIX, limit=1)["holds"]) == [f"claude_code_user:one/{name}"]
