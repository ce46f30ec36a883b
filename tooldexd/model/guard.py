"""Defines what the guard holds, and how a client names a tool."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

GuardHolds = Literal["changed", "security"]


class Hold(StrEnum):
    """Says why the guard stops a call. The strictest comes first."""

    BLOCKED = "blocked"
    MALWARE = "malware"
    SECURITY = "security"
    NOT_LISTED = "not_listed"
    CHANGED = "changed"

    @property
    def rank(self) -> int:
        return list(Hold).index(self)

    @property
    def state(self) -> Literal["blocked", "held"]:
        return "blocked" if self is Hold.BLOCKED else "held"

    @property
    def cause(self) -> str:
        """Return a clause about the tool. A model reads it, so it holds no text from a server."""
        return _CAUSES[self]

    @property
    def explanation(self) -> str:
        """Return a sentence for the user."""
        return "You blocked it." if self is Hold.BLOCKED else f"Held, because {self.cause}."


_CAUSES = {
    Hold.BLOCKED: "the user has blocked it",
    Hold.MALWARE: "its server runs known malware",
    Hold.SECURITY: "it has a security change that has not been reviewed",
    Hold.NOT_LISTED: "its server has new code whose tools have not been checked yet",
    Hold.CHANGED: "it is new or has changed, and has not been reviewed",
}


@dataclass(frozen=True, slots=True)
class Block:
    """Records what the user has blocked of an entry. It is stored as JSON."""

    # All of its tools, future ones too.
    server: bool = False
    tools: tuple[str, ...] = ()

    def covers(self, tool: str | None) -> bool:
        return self.server or tool in self.tools


@dataclass(frozen=True, slots=True)
class EntryHolds:
    server: Hold | None = None
    tools: Mapping[str, Hold] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.server or self.tools)

    def of(self, tool: str | None) -> Hold | None:
        """Return the strictest hold on a tool. None stands for one that was never listed."""
        own = None if tool is None else self.tools.get(tool)
        return min(filter(None, [self.server, own]), key=lambda hold: hold.rank, default=None)


class CalledName(NamedTuple):
    """Holds what a client says of the tool that it calls."""

    # The one name by which its model knows the tool.
    sent: str = ""
    # As the entry and the server spell them, where the client gives those.
    server: str = ""
    tool: str = ""
