"""Defines the replies to commands: rescans, trust, modes and projects."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from tooldexd.model.change import Severity
from tooldexd.model.status import Mode, ProbeStatus
from tooldexd.reports.views.gaps import Gaps


class RescanResult(BaseModel):
    status: Literal["ok", "already_scanning"]
    servers: int | None = None
    tools: int | None = None
    scan_id: int | None = None
    gaps: Gaps = []


class ServerRescanResult(BaseModel):
    server_id: str
    short_name: str
    status: ProbeStatus
    tool_count: int
    error: str | None
    hint: str | None
    duration_ms: int | None
    version: int | None
    changed: bool = Field(description="This scan made the version.")


class Progress(BaseModel):
    scanning: bool
    probing: list[str]
    waiting: list[str]
    revision: int = Field(description="Grows whenever anything that is served may have changed.")


class Trusted(BaseModel):
    trusted: list[str]
    results: list[ServerRescanResult] = Field(description="The probe that trust allows.")


class Untrusted(BaseModel):
    untrusted: list[str]


class ModeResult(BaseModel):
    server_id: str
    mode: Mode
    mode_reason: str
    twins: list[str] = Field(
        [], description="Entries of a less strict mode that start the same server."
    )


class PauseResult(BaseModel):
    paused: bool


class LockedVersion(BaseModel):
    server_id: str
    version: int
    severity: Severity | None
    objection: str | None = Field(description="Why it still waits. Null if it was acknowledged.")


class Acknowledged(BaseModel):
    acknowledged: int
    versions: list[LockedVersion] | None = Field(
        None,
        exclude_if=lambda versions: versions is None,
        description="Only for `lock`: the repository's versions that waited.",
    )


class Muted(BaseModel):
    muted: list[str]
    until: datetime | None = Field(description="Null for a mute that only `unmute` ends.")


class Unmuted(BaseModel):
    unmuted: list[str] = Field(description="The entries that were muted.")


class Dismissed(BaseModel):
    id: str
    rule: str
    places: int = Field(description="How many findings have this id.")


class Undismissed(BaseModel):
    id: str


class Forgotten(BaseModel):
    server_id: str
    versions: int
    still_configured: bool = Field(description="It is in its file, so a new history begins.")


class ProjectView(BaseModel):
    path: str
    origin: str = Field(description="`added`, `start_folder`, or the client that lists it.")
    exists: bool
    server_count: int


class ProjectList(BaseModel):
    projects: list[ProjectView]
    start_folders: list[str]
    config_files: list[str]


class ClientAnswers(BaseModel):
    asked: list[str]
    needs_confirmation: dict[str, list[str]] = Field(
        description="Clients not asked, each with the `manual` or `off` entries it would start."
    )
    connection_status: dict[str, str]
    notes: list[str]


class LoggedOut(BaseModel):
    server_id: str
    had_login: bool
