"""Reads Claude Code's settings files, and what it has on record about a project."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tooldexd.access.rule_files import read_or_skip
from tooldexd.access.spec import UnusedFile
from tooldexd.clients.claude_code.validation import MODES, find_error
from tooldexd.discovery.place import ClientEnvironment
from tooldexd.discovery.projects import from_git_root
from tooldexd.files.disk import Disk
from tooldexd.files.documents import Document
from tooldexd.files.formats.values import KeyPath, table_at
from tooldexd.files.locations import HOME, PROJECT, Location
from tooldexd.model.status import FileStatus

STATE = HOME.moved_by("CLAUDE_CONFIG_DIR") / ".claude.json"
FOLDER = (HOME / ".claude").moved_by("CLAUDE_CONFIG_DIR")
SYSTEM = Location("/etc/claude-code", "/Library/Application Support/ClaudeCode")
MANAGED_SERVERS = SYSTEM / "managed-mcp.json"
USER_SETTINGS = FOLDER / "settings.json"
MANAGED_SETTINGS = SYSTEM / "managed-settings.json"
MANAGED_DROP_INS = SYSTEM / "managed-settings.d"
PROJECT_SETTINGS = PROJECT / ".claude/settings.json"
LOCAL_SETTINGS = PROJECT / ".claude/settings.local.json"

# What is read of ~/.claude.json beside the user's servers.
STATE_KEYS: tuple[KeyPath, ...] = (
    ("env",),
    *(
        ("projects", "*", key)
        for key in ("mcpServers", "disabledMcpServers", "hasTrustDialogAccepted")
    ),
    *(("projects", "*", f"{word}McpjsonServers") for word in ("enabled", "disabled")),
    ("projects", "*", "enableAllProjectMcpServers"),
)
_FILTER_KEYS = ("allowedMcpServers", "deniedMcpServers", "strictPluginOnlyCustomization")


@dataclass(frozen=True, slots=True)
class Layer:
    path: Path
    data: dict[str, Any]
    managed: bool = False
    in_project: bool = False


@dataclass(frozen=True, slots=True)
class ClaudeSettings:
    # Strongest first.
    layers: list[Layer]
    # What ~/.claude.json says of the project.
    record: dict[str, Any]
    trusted: bool
    # managed-mcp.json exists, whatever it holds.
    has_managed_servers: bool
    # Some layer has a key by which servers are ruled out.
    filters_servers: bool
    environment: ClientEnvironment
    skipped: list[UnusedFile]

    def unless_locked(self, lock: str) -> list[Layer]:
        """Return the layers, or only the managed ones if one of those sets this key."""
        managed = [layer for layer in self.layers if layer.managed]
        return managed if any(layer.data.get(lock) is True for layer in managed) else self.layers


def read_state(disk: Disk) -> Document:
    # The file can be huge, and each other choice of keys costs a parse of its own.
    return disk.read(disk.path(STATE), keep=(("mcpServers",), *STATE_KEYS))


def read_settings(disk: Disk, project: Path | None) -> ClaudeSettings:
    return disk.once(_read_settings, project)


def _read_settings(disk: Disk, project: Path | None) -> ClaudeSettings:
    state = read_state(disk).data
    records, own_files = [], []
    if project:
        root = from_git_root(disk, project)[0]
        # Claude Code files a repository's folders under its root.
        records = [table_at(state, "projects", str(folder)) for folder in (project, root)]
        own_files = [disk.path(LOCAL_SETTINGS, folder) for folder in dict.fromkeys([root, project])]
        own_files.append(disk.path(PROJECT_SETTINGS, project))
    layers = list(disk.once(_managed_layers))
    skipped = [
        UnusedFile(each.path, None)
        for each in layers
        if disk.read(each.path).status is FileStatus.EMPTY
    ]
    for path in (*own_files, disk.path(USER_SETTINGS)):
        content = disk.once(read_or_skip, path, find_error)
        if isinstance(content, UnusedFile):
            skipped.append(content)
        else:
            layers.append(Layer(path, content, in_project=path in own_files))
    managed_servers = disk.read(disk.path(MANAGED_SERVERS), keep=(("mcpServers",),))
    return ClaudeSettings(
        layers,
        record=next(filter(None, records), {}),
        trusted=any(record.get("hasTrustDialogAccepted") is True for record in records),
        has_managed_servers=managed_servers.status is not FileStatus.NOT_FOUND,
        filters_servers=any(key in layer.data for layer in layers for key in _FILTER_KEYS),
        environment=_environment([*layers, Layer(disk.path(STATE), table_at(state))]),
        skipped=skipped,
    )


def _managed_layers(disk: Disk) -> list[Layer]:
    drop_ins = disk.children(disk.path(MANAGED_DROP_INS), "*.json")
    paths = [*reversed(drop_ins), disk.path(MANAGED_SETTINGS)]
    return [Layer(path, _failing_closed(disk.table(path)), managed=True) for path in paths]


def _failing_closed(data: dict[str, Any]) -> dict[str, Any]:
    """Put the strictest value in the place of a bad one. A managed file is never skipped."""
    data, permissions = dict(data), dict(table_at(data, "permissions"))
    if any(not isinstance(permissions.get(key, []), list) for key in ("deny", "ask")):
        permissions["allow"] = []
    if permissions.get("defaultMode", "default") not in MODES:
        permissions["defaultMode"] = "default"
    if not isinstance(data.get("allowedMcpServers", []), list | None):
        data["allowedMcpServers"] = []
    if not isinstance(data.get("allowManagedPermissionRulesOnly"), bool | None):
        data["allowManagedPermissionRulesOnly"] = True
    return data | {"permissions": permissions}


def _environment(layers: list[Layer]) -> ClientEnvironment:
    values: dict[str, str] = {}
    from_project: set[str] = set()
    for layer in layers:
        for name, value in table_at(layer.data, "env").items():
            if name in values or not isinstance(value, str | int | float):
                continue
            text = value if isinstance(value, str) else json.dumps(value)
            # No process can be given these, and a name with `=` may hold a secret.
            if name and "=" not in name and "\0" not in name + text:
                values[name] = text
                from_project |= {name} if layer.in_project else set()
    return ClientEnvironment(values, frozenset(from_project))
