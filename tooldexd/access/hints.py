"""What a tool's definition claims about its effects."""

from enum import StrEnum
from typing import Any

from tooldexd.analysis.words import DESTRUCTIVE_VERBS, words_of
from tooldexd.model.surface import Tool


class Destructive(StrEnum):
    """Why a tool counts as destructive."""

    MARKED = "marked"
    BY_NAME = "by_name"


def _member(tool: Tool, section: str, key: str) -> Any:
    members = tool.get(section)
    return members.get(key) if isinstance(members, dict) else None


def hint(tool: Tool, name: str) -> bool | None:
    value = _member(tool, "annotations", name)
    return value if isinstance(value, bool) else None


def has_meta_flag(tool: Tool, key: str) -> bool:
    return _member(tool, "_meta", key) is True


def is_read_only(tool: Tool) -> bool:
    """Say whether it is marked read-only, and not destructive as well."""
    return hint(tool, "readOnlyHint") is True and hint(tool, "destructiveHint") is not True


def destructive(name: str, tool: Tool | None) -> Destructive | None:
    """Say why a tool counts as destructive, if it does. Its name counts only if no hint says."""
    marked = hint(tool or {}, "destructiveHint")
    if marked is not None or hint(tool or {}, "readOnlyHint"):
        return Destructive.MARKED if marked else None
    return None if DESTRUCTIVE_VERBS.isdisjoint(words_of(name)) else Destructive.BY_NAME


def claims_no_harm(tool: Tool) -> bool:
    """Say whether it claims to be read-only, or neither destructive nor open to the world.

    This takes the tool at its word, as clients do. To judge a risk, use `is_read_only`.
    """
    return hint(tool, "readOnlyHint") is True or (
        hint(tool, "destructiveHint") is False and hint(tool, "openWorldHint") is False
    )
