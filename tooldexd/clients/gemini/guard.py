"""How the guard works in Gemini CLI.

Its `ask` lets the call run if the server has `trust`, or the user has allowed it for the session.
No file shows the latter, so a held call is always denied.
"""

import json
from typing import Any

from tooldexd.access.patterns import cleaned
from tooldexd.access.rules import setting
from tooldexd.clients.gemini.settings import FOLDER, PROJECT_SETTINGS, USER_SETTINGS, read_settings
from tooldexd.discovery.loading import ClientContext
from tooldexd.files.formats.values import strings_at, text_at
from tooldexd.guard.command import HOOK_TIMEOUT_SECONDS
from tooldexd.guard.hook_files import InstalledHooks, JsonHooks
from tooldexd.guard.spec import (
    GuardSpec,
    HookEvent,
    OffSwitch,
    Payload,
    ToolNames,
    Unwanted,
    switched_off,
)
from tooldexd.model.guard import CalledName

_HOOK_NAME = "tooldexd"


def _items(command: str) -> dict[str, dict[str, Any]]:
    timeout = HOOK_TIMEOUT_SECONDS * 1000
    hooks = [{"name": _HOOK_NAME, "type": "command", "command": command, "timeout": timeout}]
    return {"BeforeTool": {"matcher": "mcp_.*", "hooks": hooks}, "SessionStart": {"hooks": hooks}}


def _read(payload: Payload) -> HookEvent | None:
    event, folders = payload.get("hook_event_name"), [text_at(payload, "cwd")]
    if event == "BeforeTool" and (sent := text_at(payload, "tool_name")):
        own = (text_at(payload, "mcp_context", key) for key in ("server_name", "tool_name"))
        return HookEvent(folders, CalledName(sent, *own))
    return HookEvent(folders) if event == "SessionStart" else None


def _obstacle(context: ClientContext, installed: InstalledHooks) -> str | None:
    paths = [path for path, _ in read_settings(context).layers]
    layers = [(path, context.disk.table(path)) for path in paths]
    if (found := setting(layers, bool, "hooksConfig", "enabled")) and not found[1]:
        return switched_off("hooksConfig.enabled", found[0])
    for path, data in layers:
        if _HOOK_NAME in strings_at(data, "hooksConfig", "disabled"):
            return switched_off("hooksConfig.disabled", path)
    return None


def _off_switch(unwanted: Unwanted) -> OffSwitch:
    if unwanted.tools:
        return OffSwitch(f'"excludeTools": {json.dumps(list(unwanted.tools))}')
    return OffSwitch(
        f'"mcp": {json.dumps({"excluded": [unwanted.server]})}', USER_SETTINGS, PROJECT_SETTINGS
    )


GUARD = GuardSpec(
    JsonHooks(USER_SETTINGS, _items),
    signs=(FOLDER,),
    read=_read,
    answer=lambda decision, reason: {"decision": decision, "reason": reason},
    announce=lambda message: {"systemMessage": message},
    names=ToolNames(lambda server, tool: cleaned(f"mcp_{server}_{tool}", ".:")),
    off_switch=_off_switch,
    obstacle=_obstacle,
)
