"""How the guard works in Claude Code."""

import json

from tooldexd.access.patterns import cleaned
from tooldexd.clients.claude_code.hook_format import announce, answer, hook_items, read_event
from tooldexd.clients.claude_code.settings import (
    FOLDER,
    LOCAL_SETTINGS,
    STATE,
    USER_SETTINGS,
    read_settings,
)
from tooldexd.discovery.loading import ClientContext
from tooldexd.files.formats.values import text_at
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


def _read(payload: Payload) -> HookEvent | None:
    # `cwd` follows the agent's `cd`, and the servers are those of the folder that it started in.
    return read_event(payload, text_at(payload, "CLAUDE_PROJECT_DIR") or text_at(payload, "cwd"))


def _join(server: str, tool: str) -> str:
    return f"mcp__{cleaned(server)}__{cleaned(tool)}"


def _obstacle(context: ClientContext, installed: InstalledHooks) -> str | None:
    settings = read_settings(context.disk, context.project)
    for file in settings.skipped:
        if file.path == installed.path:
            return f"Claude Code skips {file.path}, because {file.reason}. Fix that."
    for layer in settings.layers:
        if layer.managed and layer.data.get("allowManagedHooksOnly") is True:
            return switched_off("allowManagedHooksOnly", layer.path)
        # A project's `false` does not undo the user's `true`.
        if layer.data.get("disableAllHooks") is True:
            return switched_off("disableAllHooks", layer.path)
    return None


def _off_switch(unwanted: Unwanted) -> OffSwitch:
    server = unwanted.server
    rules = [_join(server, tool) for tool in unwanted.tools] or [f"mcp__{cleaned(server)}"]
    return OffSwitch(f'"permissions": {json.dumps({"deny": rules})}', USER_SETTINGS, LOCAL_SETTINGS)


GUARD = GuardSpec(
    JsonHooks(USER_SETTINGS, hook_items),
    signs=(FOLDER, STATE),
    read=_read,
    answer=answer,
    announce=announce,
    names=ToolNames(_join),
    off_switch=_off_switch,
    asks=True,
    obstacle=_obstacle,
)
