"""Defines the replies about versions, diffs, events and scans."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from tooldexd.model.change import Change, Severity
from tooldexd.model.package import Package
from tooldexd.model.state import Trigger
from tooldexd.model.status import Cause, EventKind, ProbeStatus
from tooldexd.reports.views.gaps import Gaps
from tooldexd.reports.views.guard import Choice


class VersionView(BaseModel):
    server_id: str
    version: int
    first_seen: datetime
    last_seen: datetime
    cause: Cause
    config_fields: list[str] = Field(description="What changed in the entry, for cause `config`.")
    severity: Severity | None
    summary: str
    same_as: int | None = Field(description="An earlier version that this one goes back to.")
    reviewed: bool
    tool_count: int
    tokens: int
    server_version: str | None = Field(description="As the server claims; it proves nothing.")
    package: Package | None = Field(description="What ran when it was first seen, if known.")
    last_package: Package | None = Field(description="What ran when it was last seen.")
    changes: list[Change] | None = Field(None, description="Given in the history of one tool.")
    tool: str | None = Field(None, description="That tool's name as of this version.")


class VersionPage(BaseModel):
    versions: list[VersionView]
    next_cursor: int | None
    gaps: Gaps = []


class DiffSide(BaseModel):
    label: str = Field(description="An entry's id, or a file's name.")
    version: int | None = None
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    server_version: str | None = None
    package: Package | None = None
    tool_count: int
    tokens: int


class SharedChange(BaseModel):
    """Names another entry that went through the same change, or through some steps of it."""

    server_id: str
    versions: list[int] = Field(description="Its own numbers for those steps.")
    reviewed: bool
    agents: list[str]
    changes: list[Change] = Field(description="What only it has, as by its own client's rules.")


class LockMatch(BaseModel):
    """Names a lock that has the same tools. It is a file in a checkout, and proves no review."""

    path: str
    ack_command: str | None = Field(description="Set if it would acknowledge that version.")
    objection: str | None = Field(description="Why it would not, though the version waits.")


class Diff(BaseModel):
    server_id: str | None = None
    name: str | None = Field(None, description="The entry's name in its file.")
    status: Literal["changed", "unchanged", "appeared", "left", "unchecked"]
    severity: Severity | None = None
    warnings: list[str] = []
    changes: list[Change] = []
    old: DiffSide | None = None
    new: DiffSide | None = None
    tokens_delta: int = 0
    cause: Cause | None = Field(
        None,
        description="`upstream` if any step between the sides was. Null if `old` is the newer.",
    )
    config_fields: list[str] = []
    changed_after: datetime | None = Field(None, description="The old side was last seen then.")
    changed_before: datetime | None = Field(None, description="The new side was first seen then.")
    agents: list[str] = Field([], description="The agents that the change reaches.")
    reviewed: bool = True
    ack_command: str | None = Field(
        None, description="Acknowledges the waiting versions that this shows in full, and no other."
    )
    change_ids: list[int] = Field([], description="Those versions, as `/api/ack` takes them.")
    shared: list[SharedChange] = []
    same_as: str | None = Field(
        None, description="In a period, the entry that has this one in its `shared`."
    )
    lock: LockMatch | None = Field(None, description="Set if `new` matches a repository's lock.")
    ignore_hint: str | None = Field(None, description="What to set, if its text holds live data.")
    choices: list[Choice] = Field([], description="What can be done about a `security` change.")
    removed_at: datetime | None = Field(None, description="Set if the entry is gone from its file.")
    package_changes: list[str] = Field(
        [], description="Changes of its code in the period or since `new`, whatever its tools did."
    )
    gaps: Gaps = []

    def changes_with_shared(self) -> list[Change]:
        """Return its changes, and then those that only an entry in `shared` has."""
        return [*self.changes, *(change for each in self.shared for change in each.changes)]


class PeriodDiff(BaseModel):
    since: datetime
    until: datetime
    severity: Severity | None
    servers: list[Diff]
    edits: int = Field(description="The `config_changed` events, which need change no tool.")
    access_changes: int = Field(description="The `access_changed` events.")
    package_changes: int = Field(description="The `package_changed` events.")
    unchecked: list[str] = Field(description="The entries that were not listed in the period.")
    gaps: Gaps


class EventView(BaseModel):
    id: int
    at: datetime
    kind: EventKind
    server_id: str | None
    severity: Severity | None
    summary: str
    details: list[str] = Field([], description="Every tool that moved, or dependency that changed.")
    version: int | None
    path: str | None
    scan_id: int | None


class EventPage(BaseModel):
    events: list[EventView]
    next_cursor: int | None


class ProbeView(BaseModel):
    server_id: str
    scan_id: int
    at: datetime
    status: ProbeStatus
    duration_ms: int
    changed: bool
    error: str | None
    protocol_version: str | None
    server_version: str | None


class ProbePage(BaseModel):
    probes: list[ProbeView]
    next_cursor: int | None


class ScanView(BaseModel):
    id: int
    trigger: Trigger
    status: Literal["running", "finished", "interrupted"]
    started_at: datetime
    finished_at: datetime | None
    probed: int
    failed: int
    changed: int


class ScanDetail(ScanView):
    probes: list[ProbeView]
    events: list[EventView]


class ScanPage(BaseModel):
    scans: list[ScanView]
    next_cursor: int | None
