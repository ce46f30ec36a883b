"""Defines the replies about the guard, blocks and usage."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from tooldexd.guard.status import ClientGuard
from tooldexd.model.guard import GuardHolds, Hold
from tooldexd.reports.views.gaps import Gaps


class HeldTool(BaseModel):
    server_id: str
    name: str
    tool: str | None = Field(description="Null for all of the server's tools.")
    state: Literal["held", "blocked"]
    reason: Hold
    enforced_in: list[str] = Field(description="The agents that load it and have the guard.")
    not_enforced_in: list[str] = Field(description="The agents that load it and can still call it.")
    next_step: str = Field(description="The command that leads to freeing it.")


class GuardStatus(BaseModel):
    guard_holds: GuardHolds
    clients: list[ClientGuard]
    holds: list[HeldTool]
    gaps: Gaps = []


class GuardSummary(BaseModel):
    summary: str
    problems: list[str] = Field(description="Where it was installed, and is not in force.")


class OffSwitchView(BaseModel):
    """Says how a client itself can be made to leave out a server or some of its tools."""

    client: str
    title: str
    file: str
    summary: str = Field(description="Says where the snippet goes, or what to do without one.")
    snippet: str | None


class Choice(BaseModel):
    action: Literal["acknowledge", "block", "pin", "deny"]
    summary: str
    command: str | None = None
    snippet: str | None = Field(None, description="For `deny`, the text to paste.")
    server: str | None = Field(None, description="For `block`, the name to give.")
    tool: str | None = Field(None, description="For `block`, null for the whole server.")
    is_done: bool = Field(False, description="For `block`, it is blocked already.")
    warnings: list[str] = Field([], description="Where a block would enforce nothing.")


class Blocked(BaseModel):
    blocked: list[str] = Field(description="The entries that the name stands for.")
    tool: str | None
    enforced_in: list[str] = Field(description="The clients whose guard refuses its calls.")
    warnings: list[str] = Field(description="Where the block enforces nothing, and why.")
    off_switches: list[OffSwitchView]


class BlockControl(BaseModel):
    """Holds what a page shows beside its button to block a server or a tool."""

    name: str
    entries: int
    holds: list[HeldTool]
    warnings: list[str]
    off_switches: list[OffSwitchView]


class Unblocked(BaseModel):
    unblocked: list[str] = Field(description="The entries that had such a block.")
    tool: str | None
    still_held: bool = Field(description="The guard holds some of it for another reason.")


class _Calls(BaseModel):
    server_id: str
    calls: int | None = Field(description="Null where a log that could show one was not read.")
    last_called: datetime | None
    tokens: int | None = Field(description="Null for what is not listed.")


class ToolUsage(_Calls):
    tool: str


class ServerUsage(_Calls):
    short_name: str
    tool_count: int | None
    unused_tools: int | None = Field(description="Null where that is not known.")
    unused_tokens: int | None
    not_known_in: list[str] = Field(description="Clients that load it, and were not fully counted.")
    on_demand_in: list[str] = Field(description="Clients that send a definition only when needed.")
    off_switches: list[OffSwitchView] = Field(description="For it if unused, or its unused tools.")


class LogCover(BaseModel):
    client: str
    title: str
    path: str
    status: Literal["read", "partial", "unreadable", "missing"]
    files: int = Field(description="The logs that were read in full, or ended before the period.")
    unread: list[str] = Field(description="Some of the logs and folders that were not.")
    broken_lines: int = Field(description="Lines that may be calls, and are cut short.")
    first: datetime | None
    last: datetime | None


class Usage(BaseModel):
    since: datetime | None
    servers: list[ServerUsage]
    tools: list[ToolUsage]
    covers: list[LogCover]
    gaps: Gaps
