import pytest

from tests.access.files import CLAUDE, GH, SHARED, USER, permissions, subagent
from tooldexd.access.views import MatrixSelection, agents_view, match_agents


def test_each_tool_server_and_agent_has_its_cost_and_hidden_tools_cost_nothing(world):
    world.tools["gh"] = [
        {"name": "short", "description": "word " * 8},
        {"name": "long", "description": "word " * 800},
    ]
    world.read({CLAUDE: GH, SHARED: permissions(deny=["mcp__gh__long"])})
    tools = world.tools_of("claude_code")
    everywhere, in_app = agents_view(world.snapshot, world.surfaces).agents
    assert tools["long"].tokens > 20 * tools["short"].tokens > 0
    assert everywhere.tokens == everywhere.servers[0].tokens
    assert everywhere.tokens == tools["long"].tokens + tools["short"].tokens
    assert (in_app.total_tools, in_app.tokens) == (1, tools["short"].tokens)


def test_the_matrix_has_a_cell_for_every_agent_and_tool(world):
    world.read({CLAUDE: GH, ".cursor/mcp.json": GH, USER: permissions(allow=["mcp__gh__get"])})
    view = MatrixSelection(
        world.snapshot, world.surfaces, keep_tool=lambda key: key.endswith("/get")
    ).view()
    assert view.tools == ["claude_code_user:gh/get", "cursor_user:gh/get"]
    assert view.matrix["claude_code"].model_dump()["tools"] == {
        "claude_code_user:gh/get": {
            "effective_access": "allowed",
            "decided_by": {"file": str(world.path(USER)), "rule": "allow: mcp__gh__get"},
        },
        "cursor_user:gh/get": {"effective_access": "not_configured", "decided_by": None},
    }
    assert list(
        MatrixSelection(world.snapshot, world.surfaces, agents=["cursor"]).view().matrix
    ) == ["cursor"]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("claude_code", ["client"]),
        ("claude-code@app", ["client"]),
        ("helper", ["subagent", "subagent"]),
        ("helper@app", ["subagent"]),
        ("nobody", []),
    ],
)
def test_an_agent_answers_to_short_names(world, text, kinds):
    helpers = {".claude/agents/a.md": subagent(""), "app/.claude/agents/a.md": subagent("")}
    world.read({CLAUDE: GH, SHARED: permissions(deny=["mcp__gh"]), **helpers})
    found = match_agents(world.snapshot, text)
    assert [agent.kind for agent in world.snapshot.agents if agent.id in found] == kinds
