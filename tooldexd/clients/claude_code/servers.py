"""Decides which of the servers in its files Claude Code loads."""

from collections.abc import Sequence
from typing import Any

from tooldexd.access.precedence import strongest
from tooldexd.clients.claude_code.filters import passes_filters
from tooldexd.clients.claude_code.settings import ClaudeSettings, read_settings
from tooldexd.discovery.loading import LOADED, SWITCHED_OFF, ClientContext, LoadDecision, not_strict
from tooldexd.files.formats.values import FormatQuirk, dig, strings_at
from tooldexd.model.entry import Entry, LoadStatus, Scope

_APPROVED = LoadDecision(LoadStatus.APPROVED, "approved in Claude Code")
_NOT_APPROVED = LoadDecision(LoadStatus.NOT_APPROVED, "not approved in Claude Code")
_REJECTED = LoadDecision(LoadStatus.REJECTED, "rejected in Claude Code")
_NOT_MANAGED = LoadDecision(
    LoadStatus.BLOCKED, "Claude Code loads only the servers of managed-mcp.json."
)
_FILTERED_OUT = LoadDecision(
    LoadStatus.BLOCKED,
    "`allowedMcpServers`, `deniedMcpServers` or `strictPluginOnlyCustomization` rules it out.",
)


def is_shared(entry: Entry) -> bool:
    """Say whether it is from a .mcp.json, which several clients read."""
    return entry.family == "mcp_json" and entry.source_path.name == ".mcp.json"


def is_shared_in_a_project(entry: Entry) -> bool:
    """Say whether it is from a project's .mcp.json. Only Claude Code reads the one at home."""
    return is_shared(entry) and entry.project_path is not None


def takes(entry: Entry) -> bool:
    """Say whether Claude Code reads the entry. Of a project's files, it reads only .mcp.json."""
    return is_shared(entry) or (entry.family == "claude_code" and entry.scope is not Scope.PROJECT)


def load_decision(entry: Entry, context: ClientContext) -> LoadDecision:
    settings = read_settings(context.disk, context.project)
    approval = _approval(entry.name, settings) if is_shared(entry) else LOADED
    if approval is _REJECTED:
        return approval
    if entry.name in strings_at(settings.record, "disabledMcpServers"):
        return SWITCHED_OFF
    if entry.plugin and not _is_enabled(entry.plugin, settings):
        return SWITCHED_OFF
    if settings.has_managed_servers and entry.scope is not Scope.MANAGED:
        return _NOT_MANAGED
    if is_shared(entry) and context.quirks(entry) - {FormatQuirk.BOM}:
        return not_strict("Claude Code")
    if approval is not _NOT_APPROVED and _is_filtered_out(entry, settings):
        return _FILTERED_OUT
    return approval


def precedence(entries: Sequence[Entry]) -> list[Entry]:
    """Pick one entry of each name, and no plugin's server that another entry already starts."""
    # ~/.mcp.json is read as the file of the outermost project.
    chosen = strongest(entries, scope=lambda e: Scope.PROJECT if is_shared(e) else e.scope)
    taken = {_target(entry) for entry in chosen if not entry.plugin}
    return [entry for entry in chosen if not (entry.plugin and _target(entry) in taken)]


def _is_filtered_out(entry: Entry, settings: ClaudeSettings) -> bool:
    if not settings.filters_servers:
        return False
    locks = (
        layer.data.get("strictPluginOnlyCustomization")
        for layer in settings.layers
        if layer.managed
    )
    only_plugins = any(lock is True or "mcp" in strings_at(lock) for lock in locks)
    if only_plugins and entry.scope not in (Scope.PLUGIN, Scope.MANAGED):
        return True
    allowing = [layer.data for layer in settings.unless_locked("allowManagedMcpServersOnly")]
    if entry.scope is not Scope.MANAGED:
        return not passes_filters(entry, [layer.data for layer in settings.layers], allowing)
    # No project can deny an administrator's server. Without a variable it needs no allowing.
    denying = [layer.data for layer in settings.layers if not layer.in_project]
    return not passes_filters(entry, denying, allowing if "${" in str(entry.raw) else [])


def _is_enabled(plugin: str, settings: ClaudeSettings) -> bool:
    switches = (dig(layer.data, "enabledPlugins", plugin) for layer in settings.layers)
    return bool(next((is_on for is_on in switches if is_on is not None), False))


def _approval(name: str, settings: ClaudeSettings) -> LoadDecision:
    everywhere = [settings.record, *(layer.data for layer in settings.layers)]
    if any(_names(data, "disabledMcpjsonServers", name) for data in everywhere):
        return _REJECTED
    # A project's own settings count only once its folder is trusted.
    outside = [layer.data for layer in settings.layers if not layer.in_project]
    approved = any(
        data.get("enableAllProjectMcpServers") is True
        or _names(data, "enabledMcpjsonServers", name)
        for data in (everywhere if settings.trusted else outside)
    )
    return _APPROVED if approved else _NOT_APPROVED


def _names(data: dict[str, Any], key: str, name: str) -> bool:
    """Say whether a list has the name. A lone string counts as a list of one."""
    return data.get(key) == name or name in strings_at(data, key)


def _target(entry: Entry) -> str | tuple[str, ...]:
    """Return its URL, or its command line."""
    spec = entry.launch or entry.declared
    return spec.url or (spec.command or "", *spec.args)
