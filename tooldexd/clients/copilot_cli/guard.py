"""How the guard works in Copilot CLI."""

import json
import re
from typing import Any

from tooldexd.clients.copilot_cli.settings import (
    FOLDER,
    MANAGED_SETTINGS,
    REPOSITORY_SETTINGS,
    SETTINGS,
    STATE,
    read_settings,
)
from tooldexd.discovery.loading import ClientContext
from tooldexd.files.formats.values import text_at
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

# It cuts a name at 64 characters, and ends those that then collide with a number.
_KEPT_LENGTH = 61


def _items(command: str) -> dict[str, dict[str, Any]]:
    hook = {"type": "command", "bash": command, "timeoutSec": HOOK_TIMEOUT_SECONDS}
    return {"preToolUse": hook, "sessionStart": hook}


def _read(payload: Payload) -> HookEvent | None:
    """Tell the two events apart by their fields, since a payload does not name its own."""
    folders = [text_at(payload, "cwd")]
    if sent := text_at(payload, "toolName"):
        return HookEvent(folders, CalledName(sent))
    return HookEvent(folders) if text_at(payload, "source") else None


def _join(server: str, tool: str) -> str:
    parts = (p if p.isascii() else f"xn--{p.encode('punycode').decode()}" for p in (server, tool))
    return re.sub(r"[^A-Za-z0-9_-]", "-", "-".join(parts))


def _obstacle(context: ClientContext, installed: InstalledHooks) -> str | None:
    disk, paths = context.disk, context.paths(MANAGED_SETTINGS, SETTINGS, STATE)
    for root in read_settings(disk, context.project).folders[:1]:
        paths += [disk.path(location, root) for location in REPOSITORY_SETTINGS]
    for path in (installed.path, *paths):
        if disk.table(path).get("disableAllHooks") is True:
            return switched_off("disableAllHooks", path)
    return None


def _off_switch(unwanted: Unwanted) -> OffSwitch:
    if unwanted.tools:
        return OffSwitch(
            f'"tools": {json.dumps(list(unwanted.other_tools))}', note="It replaces that list."
        )
    return OffSwitch(
        f'"disabledMcpServers": {json.dumps([unwanted.server])}', SETTINGS, REPOSITORY_SETTINGS[1]
    )


GUARD = GuardSpec(
    JsonHooks(FOLDER / "hooks/tooldexd.json", _items, required={"version": 1}),
    signs=(FOLDER,),
    read=_read,
    answer=lambda word, reason: {"permissionDecision": word, "permissionDecisionReason": reason},
    # It shows a line of progress, and no `systemMessage`.
    announce=lambda message: {"type": "progress", "message": message},
    names=ToolNames(_join, lambda sent: sent[:_KEPT_LENGTH]),
    off_switch=_off_switch,
    asks=True,
    obstacle=_obstacle,
)
