"""Defines a surface: all that a server advertises to a model or its user."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, TypeAlias

# A definition, exactly as the server sent it. Any field can be missing or of any type.
Definition: TypeAlias = dict[str, Any]
Tool: TypeAlias = Definition


class Subject(StrEnum):
    """Says what a change or a finding is about."""

    TOOL = "tool"
    PROMPT = "prompt"
    RESOURCE_TEMPLATE = "resource_template"
    SERVER = "server"

    @property
    def noun(self) -> str:
        return self.replace("_", " ")

    @property
    def field(self) -> str:
        """Return the name of its list in a surface, a profile and a reply."""
        return f"{self}s"


# What a server can list besides its tools.
EXTRA_SUBJECTS = (Subject.PROMPT, Subject.RESOURCE_TEMPLATE)
LISTED_SUBJECTS = (Subject.TOOL, *EXTRA_SUBJECTS)


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Surface:
    # Each list is in the server's order. Names can repeat.
    tools: tuple[Tool, ...] = ()
    instructions: str | None = None
    prompts: tuple[Definition, ...] = ()
    resource_templates: tuple[Definition, ...] = ()

    @property
    def tool_names(self) -> frozenset[str]:
        return self.names(Subject.TOOL)

    @property
    def definitions(self) -> list[tuple[Subject, Definition]]:
        return [(subject, each) for subject in LISTED_SUBJECTS for each in self.listed(subject)]

    @property
    def has_extras(self) -> bool:
        return bool(self.prompts or self.resource_templates)

    def listed(self, subject: Subject) -> tuple[Definition, ...]:
        return tuple(getattr(self, subject.field, ()))

    def names(self, subject: Subject) -> frozenset[str]:
        return frozenset(map(tool_name, self.listed(subject)))

    def with_lists(self, lists: Mapping[Subject, tuple[Definition, ...]]) -> "Surface":
        fields: dict[str, Any] = {subject.field: each for subject, each in lists.items()}
        return replace(self, **fields)


def tool_name(tool: Definition) -> str:
    name = tool.get("name")
    return name if isinstance(name, str) else ""


def tool_description(tool: Definition) -> str | None:
    description = tool.get("description")
    return description if isinstance(description, str) else None


def arguments_schema(prompt: Mapping[str, Any]) -> dict[str, Any]:
    """Write a prompt's arguments as an input schema, so that they are shown as parameters are."""
    listed = prompt.get("arguments")
    named = (
        {tool_name(a): a for a in listed if isinstance(a, dict)} if isinstance(listed, list) else {}
    )
    return {
        "properties": {
            name: {"type": "string", "description": tool_description(each) or ""}
            for name, each in named.items()
        },
        "required": [name for name, each in named.items() if each.get("required") is True],
    }
