"""Provides helpers to define the invented servers' tools."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from tooldexd.model.surface import Tool


@dataclass(frozen=True, slots=True)
class Release:
    name: str
    version: str
    tools: tuple[Tool, ...]
    instructions: str | None = None
    # The version of each dependency.
    requires: Mapping[str, str] = field(default_factory=lambda: {"example-mcp-sdk": "1.8.0"})

    def next_release(self, version: str, *tools: Tool, without: str | None = None) -> "Release":
        """Return a later release. Each tool replaces the one of the same name, or else is new."""
        by_name = {each["name"]: each for each in (*self.tools, *tools) if each["name"] != without}
        return replace(self, version=version, tools=tuple(by_name.values()))

    def requiring(self, name: str, version: str) -> "Release":
        return replace(self, requires={**self.requires, name: version})


def _tool(
    hints: dict[str, bool], name: str, description: str, /, **members: dict[str, Any]
) -> Tool:
    """Build a tool definition. A parameter is required unless it has a default."""
    required = [key for key, schema in members.items() if "default" not in schema]
    schema = {"type": "object", "properties": members, "required": required}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


read_tool = partial(_tool, {"readOnlyHint": True})
write_tool = partial(_tool, {"readOnlyHint": False, "destructiveHint": False})
destructive_tool = partial(_tool, {"readOnlyHint": False, "destructiveHint": True})


def text(description: str, **more: Any) -> dict[str, Any]:
    return {"type": "string", "description": description, **more}


def number(description: str, **more: Any) -> dict[str, Any]:
    return {"type": "integer", "description": description, **more}


def boolean(description: str, *, default: bool = False) -> dict[str, Any]:
    return {"type": "boolean", "description": description, "default": default}
