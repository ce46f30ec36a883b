"""What a tool's definition claims about its effects."""

from typing import Any

from tooldexd.model.surface import Tool


def _member(tool: Tool, section: str, key: str) -> Any:
    members = tool.get(section)
    return members.get(key) if isinstance(members, dict) else None


def hint(tool: Tool, name: str) -> bool | None:
    value = _member(tool, "annotations", name)
    return value if isinstance(value, bool) else None


def has_meta_flag(tool: Tool, key: str) -> bool:
    return _member(tool, "_meta", key) is True


def is_read_only(tool: Tool) -> bool:
    """A tool that claims to be both read-only and destructive is not believed."""
    return hint(tool, "readOnlyHint") is True and hint(tool, "destructiveHint") is not True


def is_harmless(tool: Tool) -> bool:
    """Read-only, or neither destructive nor in touch with the outside world."""
    return is_read_only(tool) or (
        hint(tool, "destructiveHint") is False and hint(tool, "openWorldHint") is False
    )
