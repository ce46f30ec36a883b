"""`codex mcp list --json` knows nothing of health, and prints `env` values in clear."""

import json
from collections.abc import Collection

from tooldexd.client_status.spec import StatusCommand
from tooldexd.files.formats.values import dig, list_at
from tooldexd.model.status import Transport


def _statuses(output: str, names: Collection[str]) -> dict[str, str]:
    try:
        servers = json.loads(output)
    except (ValueError, RecursionError):
        return {}
    return {
        server["name"]: _word(server)
        for server in list_at(servers)
        if isinstance(dig(server, "name"), str) and server["name"] in names
    }


def _word(server: dict[str, object]) -> str:
    if server.get("enabled") is False:
        return "disabled"
    return "not_logged_in" if server.get("auth_status") == "not_logged_in" else "enabled"


STATUS = StatusCommand(
    argv=("codex", "mcp", "list", "--json"),
    project_file=".codex/config.toml",
    # It starts no program, but asks each URL how to sign in.
    starts=lambda entry: not entry.load.is_off and entry.declared.transport is not Transport.STDIO,
    statuses=_statuses,
)
