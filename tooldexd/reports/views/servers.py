"""Defines the replies about servers, their tools and the files that they come from."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from tooldexd.model.change import Finding
from tooldexd.model.entry import Scope
from tooldexd.model.entry_state import UnattendedStart
from tooldexd.model.guard import Block
from tooldexd.model.login import LoginNeed
from tooldexd.model.package import Package
from tooldexd.model.state import Mute
from tooldexd.model.status import FileStatus, Mode, ProbeStatus, Transport
from tooldexd.model.summary import MaskedLaunch
from tooldexd.reports.views.gaps import Gaps
from tooldexd.schema_name import SchemaName


class ToolView(BaseModel):
    name: str
    description: str | None
    input_schema: Any
    tokens: int = Field(description="An estimate.")
    definition: dict[str, Any] = Field(description="The tool as the server sent it.")


class ServerView(BaseModel):
    id: str
    name: str
    short_name: str = Field(description="The shortest name that means only this entry today.")
    client: str
    family: str = Field(description="The program behind the client id, such as `cursor`.")
    scope: Scope
    present: bool = Field(description="False once the entry has left its file.")
    transport: Transport
    command: str | None
    args: list[str]
    env: dict[str, str]
    cwd: str | None
    url: str | None
    headers: dict[str, str]
    extras: dict[str, str] = Field(description="Other fields that shape the launch.")
    source_path: str
    source_file: str
    project_path: str | None

    probe_status: ProbeStatus
    status_recorded: bool = Field(
        True, description="False for a time before statuses, modes and trust were stored."
    )
    overdue: bool = Field(
        False,
        description="Not `off`, and not listed for twice its stale time or since its code changed.",
    )
    probe_error: str | None = None
    probe_hint: str | None = Field(None, description="The next step.")
    login_needs: LoginNeed | None = Field(None, description="What a refused probe lacks.")
    login_command: str | None = Field(None, description="The command to sign in, if one can work.")
    exit_code: int | None = None
    stderr_tail: str | None = Field(None, description="Only for a caller who is signed in.")
    duration_ms: int | None = None
    probed_at: datetime | None = None
    failing_since: datetime | None = None
    connection_status: str | None = Field(None, description="As the client itself reports it.")
    warnings: list[str] = []
    missing_variables: list[str] = []

    mode: Mode
    mode_reason: str
    needs_trust: bool
    trusted: bool
    client_approval: str | None = None
    same_as: str | None = Field(None, description="The entry under which totals count this one.")

    block: Block | None = Field(None, description="What the guard refuses, by the user's choice.")
    mute: Mute | None = Field(None, description="Set while it gives only `security` alerts.")
    ignore: list[str] = Field([], description="Its setting. Neither is kept for the past.")

    package: Package | None = Field(None, description="Null where it is not known.")
    malware: bool = Field(False, description="Its package or a dependency is known malware.")
    unattended_start: UnattendedStart | None = Field(
        None, description="What an unattended probe starts, if its command can fetch a package."
    )

    version: int | None = None
    stale: bool = Field(False, description="The tools shown are not those of the latest probe.")
    changed_at: datetime | None = Field(None, description="When this version was first seen.")
    last_seen: datetime | None = Field(None, description="When this version was last seen.")
    protocol_version: str | None = None
    server_info: dict[str, Any] | None = None
    instructions: str | None = None
    tool_count: int = 0
    tokens: int = Field(0, description="An estimate.")
    tools_from: Literal["probe", "catalog", "client"] | None = Field(
        None, description="Tools from a `catalog` or a `client` are partial, and no version."
    )
    discovered_tools: list[ToolView] = []
    prompts: list[dict[str, Any]] | None = Field(
        None, description="As the server sent them, as are its templates. Null if not recorded."
    )
    resource_templates: list[dict[str, Any]] | None = None
    gaps: Gaps = []

    @property
    def launch(self) -> str:
        """Return its masked command line or URL."""
        masked = MaskedLaunch(self.transport, self.command, tuple(self.args))
        return masked.command_line or self.url or ""


class ServerList(BaseModel):
    servers: list[ServerView]
    total: int
    total_servers: int
    total_tools: int
    total_tokens: int
    scanned_at: datetime | None
    at: datetime | None = Field(description="The past moment that is shown, if any.")
    gaps: Gaps


class FoundTool(ToolView):
    server_id: str
    probe_status: ProbeStatus = Field(description="Of its server, as is `overdue`.")
    overdue: bool


class ToolPage(BaseModel):
    tools: list[FoundTool]
    total: int
    next_cursor: int | None
    prompts: list[FoundTool] = Field(
        [], description="All that match a query, on its first page. So are the templates."
    )
    resource_templates: list[FoundTool] = []
    gaps: Gaps = []


class FindingList(BaseModel):
    findings: list[Annotated[Finding, SchemaName("FindingView")]]
    total: int
    dismissed: int = Field(0, description="How many are dismissed. Only `all` lists them.")
    gaps: Gaps = []


class SourceView(BaseModel):
    client: str
    path: str
    status: FileStatus
    error: str | None
    server_ids: list[str]
    server_count: int
    in_file_duplicates: list[str]
    warnings: list[str]
    project_path: str | None
    # Its client goes on without it, whatever `status` says. `error` has the cause.
    skipped: bool = False


class FileList(BaseModel):
    files: list[SourceView]
    total: int
    found: int
    not_found: int
    errors: int
    duplicates: list[str]
