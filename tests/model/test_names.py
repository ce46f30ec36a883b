from types import SimpleNamespace

import pytest

from tooldexd.model.names import matching, shortest_names


def entry(client, family, name, project=None):
    suffix = f"@{project.rpartition('/')[2]}-{len(project):06}" if project else ""
    fields = {"name": name, "client": client, "family": family, "project_path": project}
    return SimpleNamespace(id=f"{client}:{name}{suffix}", **fields)


NAMED = [
    (entry("cursor_user", "cursor", "notes"), "notes"),
    (entry("claude_code_user", "claude_code", "git"), "claude:git"),
    (entry("mcp_json_project", "mcp_json", "git", "/code/app"), "git@app"),
    (entry("claude_code_user", "claude_code", "db"), "claude_code:db"),
    (entry("claude_desktop", "claude_desktop", "db"), "claude_desktop:db"),
    (entry("mcp_json_project", "mcp_json", "x", "/code/web"), "x@web"),
    (entry("mcp_json_project", "mcp_json", "x", "/code/app"), "x@app-000009"),
    (entry("mcp_json_project", "mcp_json", "x", "/other/app"), "x@app-000010"),
    (entry("zed", "zed", "--all"), "zed:--all"),
    (entry("zed", "zed", "a.json", "/code/app"), "a.json@app"),
    (entry("roo", "roo", ""), "roo:"),
    # Its name is what another entry could be called.
    (entry("amp", "amp", "cursor:notes"), "amp:cursor:notes"),
]
ENTRIES = [each for each, _ in NAMED]


@pytest.mark.parametrize(("meant", "name"), NAMED, ids=[name for _, name in NAMED])
def test_the_shortest_name_means_that_entry_alone(meant, name):
    assert shortest_names(ENTRIES)[meant.id] == name
    assert matching(ENTRIES, name) == [meant]


def test_claude_stands_for_both_of_its_clients():
    assert [each.family for each in matching(ENTRIES, "claude:db")] == [
        "claude_code",
        "claude_desktop",
    ]
