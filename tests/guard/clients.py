"""Writes each guarded client's config and payloads, and reads its answers, as real ones do."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.daemons import BIN, write_config
from tests.support.waiting import WAIT_TIMEOUT

ARGUMENTS = {"note": "an-argument"}


@dataclass(frozen=True)
class Client:
    id: str
    config: str
    project_config: str
    hooks: str
    name_form: str
    # What it answers to a call that is held.
    holds_by: str = "deny"

    def configure(self, servers, project=None, **more):
        path = project / self.project_config if project else Path.home() / self.config
        entries = {name: server.entry for name, server in servers.items()}
        if self.id == "codex":
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(
                "".join(
                    f"[mcp_servers.{json.dumps(name)}]\n"
                    + "".join(f"{key} = {json.dumps(value)}\n" for key, value in entry.items())
                    for name, entry in entries.items()
                )
            )
        elif self.id == "opencode":
            local = {
                name: {"type": "local", "command": [entry["command"], *entry["args"]]}
                for name, entry in entries.items()
            }
            write_config(path, local, "mcp")
        else:
            write_config(path, entries, **more)

    def call(self, server, tool, folder=None, sent=None):
        cwd, name = str(folder or Path.home()), sent or self.name_form.format(server, tool)
        common = {"cwd": cwd, "tool_name": name, "tool_input": ARGUMENTS}
        return {
            "claude_code": common
            | {"hook_event_name": "PreToolUse", "mcp_server": {"name": server}},
            "codex": common | {"hook_event_name": "PreToolUse"},
            "gemini": common
            | {
                "hook_event_name": "BeforeTool",
                "mcp_context": {"server_name": server, "tool_name": tool, "args": [ARGUMENTS]},
            },
            "copilot_cli": {"cwd": cwd, "toolName": name, "toolArgs": ARGUMENTS},
            "opencode": {"directory": cwd, "tool": name},
            "cursor": {
                "hook_event_name": "beforeMCPExecution",
                "workspace_roots": [cwd],
                "tool_name": tool,
                "tool_input": json.dumps(ARGUMENTS),
            },
        }[self.id]

    def start(self):
        cwd = str(Path.home())
        return {
            "copilot_cli": {"cwd": cwd, "source": "new", "initialPrompt": "an-argument"},
            "opencode": {"directory": cwd, "hook_event_name": "session.created"},
            "cursor": {"workspace_roots": [cwd], "hook_event_name": "sessionStart"},
        }.get(self.id, {"cwd": cwd, "hook_event_name": "SessionStart", "source": "startup"})

    def run(self, payload, command=None, **options):
        """Run the hook, and return its answer or None."""
        done = subprocess.run(
            ["/bin/sh", "-c", command]
            if command
            else [BIN / "tooldexctl", "guard", "hook", self.id],
            input=payload if isinstance(payload, bytes) else json.dumps(payload).encode(),
            capture_output=True,
            timeout=WAIT_TIMEOUT,
            **options,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout) if done.stdout else None

    def decision(self, *call, **more):
        return decision_in(self.run(self.call(*call, **more)))


def decision_in(answer):
    if answer is None:
        return None
    fields = answer.get("hookSpecificOutput", answer)
    return next(fields[k] for k in ("permissionDecision", "decision", "permission") if k in fields)


CLAUDE, CODEX, GEMINI, COPILOT, OPENCODE, CURSOR = EVERY = (
    Client(
        "claude_code", ".claude.json", ".mcp.json", ".claude/settings.json", "mcp__{}__{}", "ask"
    ),
    Client("codex", ".codex/config.toml", ".codex/config.toml", ".codex/hooks.json", "mcp__{}__{}"),
    Client("gemini", *[".gemini/settings.json"] * 3, "mcp_{}_{}"),
    Client(
        "copilot_cli",
        ".copilot/mcp-config.json",
        ".mcp.json",
        ".copilot/hooks/tooldexd.json",
        "{}-{}",
        "ask",
    ),
    Client(
        "opencode",
        ".config/opencode/opencode.json",
        "opencode.json",
        ".config/opencode/plugins/tooldexd.js",
        "{}_{}",
    ),
    Client("cursor", ".cursor/mcp.json", ".cursor/mcp.json", ".cursor/hooks.json", "{1}"),
)
