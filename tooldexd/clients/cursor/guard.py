"""How the guard works in Cursor, by its users' reports. It was not run.

Its `ask` is reported to go unheeded, so a held call is denied.
"""

import json
from typing import Any

from tooldexd.clients.cursor.permissions import CLI_CONFIG, CLI_PROJECT
from tooldexd.files.formats.values import strings_at, text_at
from tooldexd.files.locations import HOME
from tooldexd.guard.hook_files import JsonHooks
from tooldexd.guard.spec import GuardSpec, HookEvent, OffSwitch, Payload, ToolNames, Unwanted
from tooldexd.model.guard import CalledName

_FOLDER = HOME / ".cursor"


def _items(command: str) -> dict[str, dict[str, Any]]:
    # Accounts differ on the unit of `timeout`, and the hook keeps its own.
    return {
        "beforeMCPExecution": {"command": command, "failClosed": False},
        "sessionStart": {"command": command},
    }


def _read(payload: Payload) -> HookEvent | None:
    event, folders = payload.get("hook_event_name"), strings_at(payload, "workspace_roots")
    if event == "sessionStart":
        return HookEvent(folders)
    if not (tool := text_at(payload, "tool_name").removeprefix("MCP:")):
        return None
    return HookEvent(folders, CalledName(tool, text_at(payload, "mcp_server_name")))


def _answer(decision: str, reason: str) -> Payload:
    return {"permission": decision, "user_message": reason, "agent_message": reason}


def _off_switch(unwanted: Unwanted) -> OffSwitch:
    rules = [f"Mcp({unwanted.server}:{tool})" for tool in unwanted.tools or ["*"]]
    note = "Keep what that key has already. It is for the CLI; the editor has its MCP settings."
    return OffSwitch(f'"permissions": {json.dumps({"deny": rules})}', CLI_CONFIG, CLI_PROJECT, note)


GUARD = GuardSpec(
    JsonHooks(_FOLDER / "hooks.json", _items, required={"version": 1}),
    signs=(_FOLDER,),
    read=_read,
    answer=_answer,
    announce=lambda message: {"user_message": message},
    names=ToolNames(lambda server, tool: tool),
    off_switch=_off_switch,
    is_verified=False,
)
