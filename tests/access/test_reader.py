import copy
import json
import os
import sys
from dataclasses import asdict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.access.files import CLAUDE, GH, LOCAL, TRUSTED, USER, claude_state, gh, subagent
from tests.access.test_manifest_parsing import BOMB, places
from tooldexd.access.reader import AccessReader
from tooldexd.access.stored import dump_snapshot, parse_snapshot
from tooldexd.access.views import MatrixSelection, agent_findings, agents_view
from tooldexd.clients.registry import CLIENTS
from tooldexd.discovery.discoverer import Discoverer
from tooldexd.files.formats.front_matter import front_matter
from tooldexd.model.source import Roots
from tooldexd.model.surface import Surface

SEEDED = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=120,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
RULES = {
    CLAUDE: claude_state(**TRUSTED, disabledMcpServers=["db"]),
    LOCAL: {
        "permissions": {"allow": ["mcp__gh"], "deny": ["*drop"], "defaultMode": "dontAsk"},
        "allowedMcpServers": [{"serverName": "gh"}, {"serverUrl": "*"}],
        "enabledPlugins": {"a@b": True},
    },
    ".gemini/settings.json": gh(includeTools=["get"], trust=True) | {"mcp": {"allowed": ["gh"]}},
    ".gemini/trustedFolders.json": {"$APP": "TRUST_FOLDER", "/a\0b": "TRUST_PARENT"},
    ".cursor/mcp.json": GH,
    ".cursor/permissions.json": {"mcpAllowlist": ["gh:get"]},
    ".config/opencode/opencode.json": {
        "mcp": {"gh": {"type": "local", "command": ["x"]}},
        "permission": {"gh_*": {"*": "ask"}},
        "agent": {"build": {"tools": {"gh_get": False}}},
    },
    "app/tooldex.yml": {
        "include": ["*.yml"],
        "servers": {"gh": {"name": "n", "command": "x", "args": ["a"], "transport": "stdio"}},
        "agents": {"a": {"servers": [{"ref": "gh", "tools": ["get"]}]}},
    },
}
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("*?[:/_\0\ud800mcpgh", max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("*g", max_size=2), inner),
    max_leaves=4,
)


@SEEDED
@given(st.data())
def test_any_value_in_any_rule_file_gives_a_snapshot_that_can_be_shown(world, data):
    files = copy.deepcopy(RULES)
    holders = list(places(files))
    holder, key = holders[data.draw(st.integers(0, len(holders) - 1))]
    holder[key] = data.draw(ANY_JSON)
    world.read({name: json.dumps(content) for name, content in files.items()})
    assert agents_view(world.snapshot, world.surfaces).model_dump_json()
    assert MatrixSelection(world.snapshot, world.surfaces).view().model_dump_json()
    for finding in agent_findings(world.snapshot, world.surfaces):
        assert json.dumps(asdict(finding), ensure_ascii=False).encode()


@SEEDED
@given(st.lists(st.sampled_from([*"\n:*&[]{}'\"#- |\t", "---\n", "tools", "name", "description"])))
def test_any_front_matter_gives_its_fields_or_a_problem(parts):
    assert isinstance(front_matter("---\n" + "".join(parts) + "\n---\n"), dict | str)


@pytest.mark.slow
def test_an_alias_bomb_is_refused_in_a_manifest_and_harmless_in_a_subagent(world):
    world.read({CLAUDE: GH, "app/tooldex.yml": BOMB, ".claude/agents/a.md": subagent(BOMB)})
    assert "aliases" in world.source("app/tooldex.yml").error
    assert world.agent_ids == ["claude_code", "claude_code:helper"]


def test_pipes_and_folders_in_the_place_of_files_are_reported(world):
    world.write({CLAUDE: GH, f"{USER}/x": ""})
    os.mkfifo(world.app / "tooldex.yml")
    world.read()
    assert "a named pipe" in world.source("app/tooldex.yml").error
    assert "a folder" in world.source(USER).error


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS refuses such names")
def test_a_folder_whose_name_is_not_utf_8_gives_a_steady_snapshot(world):
    name = os.fsdecode(b"caf\xe9")
    world.projects = [world.home / name]
    world.write({f"{name}/.mcp.json": GH, f"{name}/.claude/agents/a.md": subagent("")})
    world.read({f"{name}/tooldex.yml": "include: a.yml", f"{name}/a.yml": "agents: {a: }"})
    first = world.snapshot
    world.read()
    assert (world.snapshot, len(first.agents)) == (first, 3)


def test_the_snapshot_holds_no_secret(world):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    server = f"{{command: x, args: [--key, {token}], env: {{PASSWORD: hunter2hunter2}}}}"
    world.read(
        {
            CLAUDE: gh(env={"TOKEN": token}),
            USER: {
                "env": {"KEY": token},
                "permissions": {"allow": [f"Bash(x {token})", f"mcp__gh {token}"]},
            },
            ".claude/agents/a.md": subagent(
                f"description: {token}\nmcpServers: [{{db: {server}}}]"
            ),
            "app/tooldex.yml": f"servers: {{gh: {server}}}\n"
            f"agents: {{a: {{description: {token}}}}}\n"
            "policy_engines: {e: {engine: o, type: http, "
            "source: 'https://me:hunter2hunter2@a.example'}}",
        }
    )
    stored = dump_snapshot(world.snapshot)
    assert len(world.snapshot.agents) == 3
    assert token not in stored
    assert "hunter2" not in stored


def test_masking_a_rule_does_not_widen_it(world):
    world.read({".kiro/settings/mcp.json": gh(autoApprove=["ghp_" + "a1B2c3D4e5F6" * 3])})
    assert world.access("kiro") == "ask ask ask"


def test_a_long_tool_name_is_not_taken_for_a_secret(world):
    name = "listWorkflowRunsForRepository2024_v3BetaEndpoint"
    world.tools["gh"] = [{"name": name}]
    world.read({".kiro/settings/mcp.json": gh(autoApprove=[name])})
    assert world.tools_of("kiro")[name].effective_access == "allowed"


def test_a_snapshot_of_the_first_format_keeps_its_meaning():
    agent = {
        "id": "c",
        "name": "C",
        "kind": "client",
        "client": "c",
        "servers": [{"id": "c:s", "name": "s", "prefix": "s_"}],
        "rules": [
            {
                "effect": "hide",
                "text": "t",
                "patterns": ["s_g*"],
                "match": "sent_name",
                "inverted": True,
            }
        ],
        "fallback": {"effect": "ask", "text": "asks"},
    }
    snapshot = parse_snapshot(json.dumps({"format": 1, "agents": [agent]}))
    row = (
        MatrixSelection(snapshot, {"c:s": Surface(({"name": "get"}, {"name": "put"}))})
        .view()
        .matrix["c"]
    )
    assert [cell.effective_access for cell in row.tools.values()] == ["ask", "denied"]


def test_agents_are_worked_out_again_only_when_a_file_of_theirs_says_something_new(world):
    discoverer = Discoverer(CLIENTS)
    reader = AccessReader(CLIENTS, discoverer.documents, world.home / "settings")

    def agent_after(files):
        world.write(files)
        found = discoverer.read(world.machine, Roots())
        return reader.read(world.machine, found, None).snapshot.agents[0]

    first = agent_after({CLAUDE: GH})
    assert agent_after({CLAUDE: GH | {"numStartups": 2}}) is first
    assert agent_after({USER: {"permissions": {"deny": ["mcp__gh"]}}}).rules != first.rules
