import json

import pytest

from tests.cli.conftest import ctl, on_terminal
from tests.engine.conftest import configure, notes
from tests.support.daemons import write_config

__all__ = ["configure", "ctl", "notes", "on_terminal"]


@pytest.fixture
def three_clients(home):
    """Writes the same servers for Cursor, Claude Code and Codex, each with its own launch."""

    def entries(servers, client):
        return {
            name: {**server.entry, "args": [*server.entry["args"], client]}
            for name, server in servers.items()
        }

    def write(**servers):
        write_config(home / ".cursor/mcp.json", entries(servers, "one"))
        write_config(home / ".claude.json", entries(servers, "two"))
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex/config.toml").write_text(
            "".join(
                f"[mcp_servers.{name}]\n"
                + "".join(f"{key} = {json.dumps(value)}\n" for key, value in entry.items())
                for name, entry in entries(servers, "three").items()
            )
        )

    return write
