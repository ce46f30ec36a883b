"""What the guard must be told of a client."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tooldexd.discovery.loading import ClientContext
from tooldexd.files.locations import Location
from tooldexd.guard.hook_files import HookFile, InstalledHooks
from tooldexd.model.guard import CalledName

Payload = dict[str, Any]


class HookEvent(NamedTuple):
    # Where the client runs. An editor can have several folders open.
    folders: Sequence[str]
    # None when a session starts.
    call: CalledName | None = None


class Unwanted(NamedTuple):
    """Names what the user wants a client to stop using."""

    server: str
    # Empty for the whole server.
    tools: Sequence[str]
    # Those that the client offers now, and is to go on offering.
    other_tools: Sequence[str]


class OffSwitch(NamedTuple):
    snippet: str
    # None for the entry's own file, where the snippet goes into the entry.
    file: Location | None = None
    # The file for a project's entry. The user's would also stop its namesakes elsewhere.
    project_file: Location | None = None
    note: str = "Keep what that key has already."


@dataclass(frozen=True, slots=True)
class ToolNames:
    """Says how a client turns a server's and a tool's name into one.

    Clients also shorten names and number those that collide. `normalize` drops such marks, so a
    name may fit several tools, but never misses its own.
    """

    join: Callable[[str, str], str]
    normalize: Callable[[str], str] = field(default=str)

    def sent(self, server: str, tool: str) -> str:
        return self.normalize(self.join(server, tool))

    def fitting_servers(self, call: CalledName, names: Mapping[str, str]) -> list[str]:
        """Return the ids of the servers that a call may be for. `names` has each one's name."""
        sent = self.normalize(call.sent)
        named = [key for key, name in names.items() if name == call.server]
        return named or [key for key, name in names.items() if sent.startswith(self.sent(name, ""))]

    def fits_tool(self, call: CalledName, server: str, tool: str) -> bool:
        if call.tool:
            return call.tool == tool
        return self.normalize(call.sent) == self.sent(server, tool)


@dataclass(frozen=True, slots=True)
class GuardSpec:
    hooks: HookFile
    # The client is in use if one of these exists.
    signs: tuple[Location, ...]
    # Gives None for a payload that is malformed, or about something else.
    read: Callable[[Payload], HookEvent | None]
    # Writes the answer for "ask" or "deny" and a reason.
    answer: Callable[[str, str], Payload]
    # Writes a line for the user at the start of a session.
    announce: Callable[[str], Payload]
    names: ToolNames
    off_switch: Callable[[Unwanted], OffSwitch]
    # Its `ask` always reaches the user or refuses the call. Otherwise a held call is denied.
    asks: bool = False
    # Says why the client would not run hooks that are installed, and what to do.
    obstacle: Callable[[ClientContext, InstalledHooks], str | None] = field(default=lambda *_: None)
    # It was run against the real client.
    is_verified: bool = True


class ClientWithGuard(Protocol):
    """An item of the registry, as the guard sees it."""

    @property
    def id(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def guard(self) -> GuardSpec | None: ...


def switched_off(key: str, path: Path) -> str:
    return f"`{key}` in {path} keeps it from running. Remove that."
