"""Defines the replies about the daemon's state, and what needs the user's attention."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from tooldexd.model.change import Severity
from tooldexd.model.status import ProbeStatus
from tooldexd.model.summary import MaskedLaunch
from tooldexd.reports.views.gaps import Gaps
from tooldexd.reports.views.guard import GuardSummary

AttentionKind = Literal[
    "change",
    "access",
    "package",
    "launch_changed",
    "new_server",
    "failing",
    "needs_auth",
    "not_trusted",
    "needs_input",
    "invalid",
    "broken_file",
    "overdue",
]


class Attention(BaseModel):
    kind: AttentionKind
    server_id: str | None = None
    path: str | None = None
    severity: Severity | None = None
    summary: str
    details: list[str] = Field([], description="Every tool that moved, or package that changed.")
    next_step: str | None
    since: datetime | None = Field(None, description="For a `change`, the worst version's date.")
    # For a `change`: the unreviewed versions are those after the one, up to the other.
    from_version: int | None = None
    to_version: int | None = None
    worst_version: int | None = None
    # For an `access`, a `package`, a `launch_changed` or a `new_server`: the event to acknowledge.
    event_id: int | None = None
    # For a `launch_changed`, both. For a `new_server`, only the new one.
    old_launch: MaskedLaunch | None = None
    new_launch: MaskedLaunch | None = None


class QueueItem(Attention):
    """Stands for items of `attention` that are one change, one fault or one kind of chore."""

    section: Literal["attention", "read", "chore"] = Field(
        description="Security, breaks and failures; other changes; or what is left to set up."
    )
    server_ids: list[str] = Field(description="The first is the one that the other fields are of.")
    names: list[str] = Field(description="Their names in their files, each once.")
    event_ids: list[int] = Field([], description="For `events` in `/api/ack`.")


class DaemonState(BaseModel):
    version: str
    pid: int
    url: str
    started_at: datetime
    uptime_seconds: float
    paused: bool
    scanning: bool
    demo: bool = False
    database: str
    search_path: str = Field(description="The PATH on which programs are looked for.")
    problems: list[str] = Field(description="What keeps the daemon itself from working well.")


class Overview(BaseModel):
    servers: int
    tools: int
    tokens: int
    by_status: dict[ProbeStatus, int]
    unreviewed: int = Field(description="Changes that nobody has acknowledged.")
    scanned_at: datetime | None
    attention: list[Attention] = Field(description="One for each entry, the most pressing first.")
    queue: list[QueueItem] = Field(description="The same, grouped.")
    muted: list[str] = Field(description="The entries that give only `security` alerts.")
    gaps: Gaps


class Status(Overview):
    high_findings: int | None = Field(description="Null while the tools are being checked.")
    daemon: DaemonState
    guard: GuardSummary | None = Field(None, description="Null unless the guard was installed.")


class Liveness(BaseModel):
    status: Literal["ok"] = "ok"
    timestamp: datetime
    uptime_seconds: float
    version: str
