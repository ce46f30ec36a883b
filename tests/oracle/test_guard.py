"""In each real client the guard stops a changed or blocked tool, and `usage` counts the rest."""

import shutil

import pytest

from tests.discovery import real_clients
from tests.oracle import sandbox
from tests.oracle.test_real_clients import PROGRAMS, cache, needs_sandbox

__all__ = ["cache", "needs_sandbox"]
pytestmark = pytest.mark.optin

EVERY = ["drop", "get", "put"]
ENTRY = {"command": "$SERVER", "args": ["gh"]}
# Each client would run all three tools unasked.
FILES = {
    "claude_code": {
        ".claude.json": {"hasCompletedOnboarding": True, "mcpServers": {"gh": ENTRY}},
        ".claude/settings.json": {"permissions": {"defaultMode": "default", "allow": ["mcp__gh"]}},
    },
    "codex": {
        ".codex/config.toml": '[mcp_servers.gh]\ncommand = "$SERVER"\nargs = ["gh"]\n'
        'default_tools_approval_mode = "approve"\n'
    },
    "gemini": {
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "mcpServers": {"gh": ENTRY | {"trust": True}},
        },
        ".gemini/trustedFolders.json": {"$PROJECT": "TRUST_FOLDER"},
    },
    "copilot_cli": {
        ".copilot/mcp-config.json": {"mcpServers": {"gh": ENTRY}},
        ".copilot/config.json": {"trustedFolders": ["$PROJECT"]},
        ".copilot/settings.json": {"defaultPermissionMode": "allow-all"},
    },
    "opencode": {
        ".config/opencode/opencode.json": {
            "mcp": {"gh": {"type": "local", "command": ["$SERVER", "gh"]}}
        }
    },
}


@pytest.mark.parametrize("client", FILES)
def test_a_changed_tool_never_reaches_its_server_until_it_is_acknowledged(client, cache, tmp_path):
    case = {
        "client": client,
        "files": {"home": FILES[client]},
        "start": ".",
        "tools": {"gh": [{"name": name} for name in EVERY]},
        "drive": {"refuses": True, "screen": client in ("copilot_cli", "opencode")},
    }
    folder, command = tmp_path.resolve() / "case", real_clients.command(PROGRAMS[client])
    assert sandbox.observe(case, command, folder, cache, "tests.oracle.guarded", 200) == {
        "changed": ["get"],
        "acknowledged": ["get", "put"],
        "suspended": EVERY,
        "stopped": EVERY,
        "told": True,
        "told_off_duty": True,
        "miscounted": {},
    }, f"see {folder}/logs"
    shutil.rmtree(folder)
