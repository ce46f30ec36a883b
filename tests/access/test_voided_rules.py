"""A deny rule that a change of the server's tools leaves without effect."""

import pytest

from tests.access.files import CLAUDE, GH, USER, claude_state, gh, permissions, subagent
from tooldexd.access.changes import reach
from tooldexd.access.dead_rules import server_name
from tooldexd.access.findings import agent_findings, bearing_on
from tooldexd.model.surface import Surface

DROP = {"name": "drop_table", "description": "Drops a table for good."}
RENAMED = DROP | {"name": "remove_table"}
PING = {"name": "ping", "annotations": {"readOnlyHint": True}}
DENIED = {CLAUDE: GH, USER: permissions(deny=["mcp__gh__drop_table"])}
SET_UPS = {
    "alone": {},
    "a sub-agent without the server": {".claude/agents/a.md": subagent("tools: Read")},
    "a project's sub-agent": {"app/.claude/agents/a.md": subagent("tools: Read")},
    "a sub-agent that hides it": {".claude/agents/a.md": subagent("disallowedTools: mcp__gh")},
    "a sub-agent's own server": {".claude/agents/a.md": subagent("mcpServers: [{gh: {url: x}}]")},
    "off in one project": {CLAUDE: claude_state(disabledMcpServers=["gh"])},
    "an unlisted namesake": {"app/.mcp.json": GH},
    "an unlisted local namesake": {CLAUDE: claude_state(**GH)},
}


def voided(world, old, new):
    entry = next(entry for entry in world.discovery.entries if "@" not in entry.id)
    found = reach(world.snapshot, entry.id, Surface(tuple(old)), Surface(tuple(new))).changes
    return [change for change in found if change.rule == "deny-rule-voided"]


@pytest.mark.parametrize("set_up", SET_UPS)
def test_a_rename_gives_the_finding_and_the_change_whoever_else_lacks_the_server(world, set_up):
    world.read(DENIED | SET_UPS[set_up])
    world.surfaces = {"claude_code_user:gh": Surface((DROP, PING))}
    assert world.findings("rule-matches-nothing") == []
    world.surfaces = {"claude_code_user:gh": Surface((RENAMED, PING))}
    (finding,) = world.findings("rule-matches-nothing")
    assert (finding.level, finding.server_id) == ("high", "claude_code_user:gh")
    (change,) = voided(world, [DROP, PING], [RENAMED, PING])
    assert (change.severity, change.tool) == ("security", "drop_table")
    assert f"`deny: mcp__gh__drop_table` in {world.path(USER)}" in change.message
    assert "'remove_table'" in change.message
    assert "claude_code" in change.after
    assert "claude_code:helper" not in change.after


def test_a_rule_that_a_namesake_still_needs_is_no_finding_of_either_server(world):
    world.read(DENIED | {CLAUDE: claude_state(**GH)})
    user, local = sorted(world.surfaces, key=len)
    surfaces = {user: Surface((RENAMED,)), local: Surface((DROP,))}
    needed = bearing_on(world.snapshot, user, {e: s.tool_names for e, s in surfaces.items()})
    found = agent_findings(world.snapshot, {entry: surfaces[entry] for entry in needed})
    assert "rule-matches-nothing" not in [finding.rule for finding in found]


@pytest.mark.parametrize(
    ("deny", "new", "count"),
    [
        (["drop_table"], [RENAMED], 1),
        (["drop_*"], [RENAMED], 1),
        (["drop_table(name:users)"], [RENAMED], 1),
        (["drop_table"], [{"name": "tidy", "description": "Frees space."}], 1),
        (["drop_table"], [RENAMED | PING | {"name": "remove_table"}], 1),
        (["*_table"], [RENAMED], 0),
        (["drop_table", "remove_table"], [RENAMED], 0),
        (["drop_table"], [], 0),
        (["drop_table"], [PING], 0),
        (["drop_table"], [DROP | {"description": "Drops."}, {"name": "tidy"}], 0),
        (["other"], [RENAMED], 0),
    ],
)
def test_a_rule_is_void_only_if_its_tool_may_now_be_called(world, deny, new, count):
    world.read({CLAUDE: GH, USER: permissions(deny=[f"mcp__gh__{name}" for name in deny])})
    assert len(voided(world, [DROP], new)) == count


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({".gemini/settings.json": gh(excludeTools=["drop_table"])}, 1),
        ({".kiro/settings/mcp.json": gh(disabledTools=["drop_table"])}, 1),
        ({".codex/config.toml": '[mcp_servers.gh]\ncommand="x"\ndisabled_tools=["drop_table"]'}, 1),
        ({CLAUDE: GH, ".claude/agents/a.md": subagent("disallowedTools: mcp__gh__drop_table")}, 1),
        ({".gemini/settings.json": gh(includeTools=["ping"])}, 0),
    ],
)
def test_any_clients_way_of_denying_can_be_voided(world, files, count):
    world.read(files)
    assert len(voided(world, [DROP], [RENAMED])) == count


def test_a_rule_on_hints_is_voided_by_dropping_the_hint(world):
    rule = '[[rule]]\ndecision = "deny"\npriority = 900\ntoolName = "mcp_*"\n'
    policy = rule + "toolAnnotations = { destructiveHint = true }"
    world.read({".gemini/settings.json": GH, ".gemini/policies/a.toml": policy})
    assert len(voided(world, [DROP | {"annotations": {"destructiveHint": True}}], [DROP])) == 1


@pytest.mark.parametrize(
    ("server_id", "name"),
    [
        ("cursor_user:notes", "notes"),
        ("mcp_json_project:notes@app-0a1b2c", "notes"),
        ("cursor_project:@acme/mcp@app-0a1b2c", "@acme/mcp"),
        ("claude_code_subagent:scout/acme/mcp@app-0a1b2c", "acme/mcp"),
    ],
)
def test_namesakes_are_told_by_their_whole_name(server_id, name):
    assert server_name(server_id) == name
