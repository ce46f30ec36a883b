"""Cursor's editor and its command-line agent, which load the same servers under separate rules."""

import re
from collections.abc import Iterator
from pathlib import Path

from tooldexd.access.patterns import glob_matches
from tooldexd.access.rules import ASKS, hide_unlisted, rule_from_file
from tooldexd.access.snapshot import Effect, Match, Rule
from tooldexd.access.spec import AgentContext, Permissions, PermissionSpec
from tooldexd.files.formats.values import strings_at, text_at
from tooldexd.files.locations import HOME, PROJECT, Location, Override

_IN_THE_APP = Rule(effect=Effect.UNKNOWN, text="Cursor's run mode is set in the app, not in a file")
_ALLOW_LISTS = (HOME / ".cursor/permissions.json", PROJECT / ".cursor/permissions.json")
CLI_CONFIG = (
    Location(
        "~/.cursor",
        overrides=(Override("CURSOR_CONFIG_DIR"), Override("XDG_CONFIG_HOME", "cursor")),
    )
    / "cli-config.json"
)
CLI_PROJECT = PROJECT / ".cursor/cli.json"
_CLI_KEYS = (("permissions",), ("approvalMode",))
_MCP = re.compile(r"Mcp\((.*)\)")


def _read_editor(context: AgentContext) -> Permissions:
    rules = _tool_lists(context)
    for path in context.paths(*_ALLOW_LISTS):
        for text in strings_at(context.disk.table(path), "mcpAllowlist"):
            rules += _rules(Effect.ALLOW, f"mcpAllowlist: {text}", text, path, context)
    return Permissions(rules, _IN_THE_APP)


def _read_cli(context: AgentContext) -> Permissions:
    rules = _tool_lists(context)
    paths = context.paths(CLI_CONFIG, CLI_PROJECT)
    tables = {path: context.disk.table(path, *_CLI_KEYS) for path in paths}
    for key, effect in (("deny", Effect.DENY), ("allow", Effect.ALLOW)):
        for path, table in tables.items():
            for found in filter(None, map(_MCP.fullmatch, strings_at(table, "permissions", key))):
                rules += _rules(effect, f"{key}: {found[0]}", found[1], path, context)
    mode = text_at(tables[paths[0]], "approvalMode")
    if mode in ("", "allowlist"):
        return Permissions(rules, ASKS)
    effect = Effect.ALLOW if mode == "unrestricted" else Effect.UNKNOWN
    return Permissions(rules, rule_from_file(effect, f"approvalMode: {mode}", paths[0]))


def _tool_lists(context: AgentContext) -> list[Rule]:
    return [rule for entry in context.loaded for rule in hide_unlisted(entry, "enabledTools")]


def _rules(
    effect: Effect, text: str, target: str, path: Path, context: AgentContext
) -> Iterator[Rule]:
    """Build the rules for a `target` of the form `server:tool`, with `*` in either part."""
    server, colon, tool = (part.strip() for part in target.partition(":"))
    ids = [e.id for e in context.entries if glob_matches(server.lower(), e.name.lower())]
    for each in (ids or [server]) if colon else ():
        yield rule_from_file(effect, text, path, [tool], server=each, match=Match.GLOB)


EDITOR = PermissionSpec(_read_editor, keeps_apart=True)
CLI = PermissionSpec(
    _read_cli, id="cursor_cli", title="Cursor CLI", keeps_apart=True, signs=(CLI_CONFIG,)
)
