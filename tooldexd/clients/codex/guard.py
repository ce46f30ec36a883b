"""How the guard works in Codex, which lets a call run if a hook answers `ask`."""

import hashlib
import json
import os
import re
from typing import Any

from tooldexd.access.rules import setting
from tooldexd.clients.claude_code.hook_format import announce, answer, hook_items, read_event
from tooldexd.clients.codex.settings import (
    FOLDER,
    REQUIREMENTS,
    USER_CONFIG,
    read_requirements,
    read_settings,
)
from tooldexd.discovery.loading import ClientContext
from tooldexd.files.formats.values import table_at, text_at
from tooldexd.guard.hook_files import InstalledHooks, JsonHooks, PlacedHook
from tooldexd.guard.spec import GuardSpec, OffSwitch, ToolNames, Unwanted, switched_off

# Codex cuts a name of more than 128 characters, and adds a hash to it or to those that collide.
_HASH = re.compile(r"(?:_[0-9a-f]{12})+(?=__|$)")
_KEPT_LENGTH = 100


def _join(server: str, tool: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", f"mcp__{server}__{tool}")


def _normalize(sent: str) -> str:
    return re.sub("_{3,}", "__", _HASH.sub("", sent.replace("-", "_")))[:_KEPT_LENGTH]


def _obstacle(context: ClientContext, installed: InstalledHooks) -> str | None:
    disk = context.disk
    if read_requirements(disk).get("allow_managed_hooks_only") is True:
        return switched_off("allow_managed_hooks_only", disk.path(REQUIREMENTS))
    paths = [path for path, _ in read_settings(disk, context.project).layers]
    layers = [(path, disk.table(path)) for path in (disk.path(REQUIREMENTS), *paths)]
    for key in ("hooks", "codex_hooks"):
        if (found := setting(layers, bool, "features", key)) and not found[1]:
            return switched_off(f"features.{key}", found[0])
    states = table_at(disk.table(disk.path(USER_CONFIG)), "hooks", "state")
    for hook in installed.hooks:
        place = f"{_label(hook)}:{hook.position}:{hook.position_in_group}"
        files = (installed.path, os.path.realpath(installed.path.parent) + "/hooks.json")
        state = next(filter(None, (table_at(states, f"{file}:{place}") for file in files)), {})
        if state.get("enabled") is False:
            return f"Its {hook.event} hook is switched off. Switch it on with `/hooks` in Codex."
        if state.get("trusted_hash") != _trust_hash(hook, installed.data):
            return "Codex runs a hook only once you trust it. Start Codex, and enter `/hooks`."
    return None


def _label(hook: PlacedHook) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", hook.event).lower()


def _trust_hash(hook: PlacedHook, data: dict[str, Any]) -> str:
    """Work out what Codex records of a hook that the user has trusted."""
    group = data["hooks"][hook.event][hook.position]
    handler = {} if hook.position_in_group is None else group["hooks"][hook.position_in_group]
    identity = group | {"event_name": _label(hook), "hooks": [{"async": False, **handler}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _off_switch(unwanted: Unwanted) -> OffSwitch:
    # JSON's strings are TOML's too.
    tools = json.dumps(list(unwanted.tools), ensure_ascii=False)
    return (
        OffSwitch(f"disabled_tools = {tools}")
        if unwanted.tools
        else OffSwitch("enabled = false", note="")
    )


GUARD = GuardSpec(
    JsonHooks(FOLDER / "hooks.json", hook_items, keeps_positions=True),
    signs=(FOLDER,),
    read=lambda payload: read_event(payload, text_at(payload, "cwd")),
    answer=answer,
    announce=announce,
    names=ToolNames(_join, _normalize),
    off_switch=_off_switch,
    obstacle=_obstacle,
)
