"""The hooks and payloads of Claude Code, which Codex shares."""

from typing import Any

from tooldexd.files.formats.values import text_at
from tooldexd.guard.command import HOOK_TIMEOUT_SECONDS
from tooldexd.guard.spec import HookEvent, Payload
from tooldexd.model.guard import CalledName


def hook_items(command: str) -> dict[str, dict[str, Any]]:
    hooks = [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS}]
    return {"PreToolUse": {"matcher": "mcp__.*", "hooks": hooks}, "SessionStart": {"hooks": hooks}}


def read_event(payload: Payload, folder: str) -> HookEvent | None:
    event, sent = payload.get("hook_event_name"), text_at(payload, "tool_name")
    if event == "PreToolUse" and sent:
        return HookEvent([folder], CalledName(sent, text_at(payload, "mcp_server", "name")))
    return HookEvent([folder]) if event == "SessionStart" else None


def answer(decision: str, reason: str) -> Payload:
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


def announce(message: str) -> Payload:
    return {"systemMessage": message}
