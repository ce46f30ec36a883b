"""Describes the daemon's replies to the type checker.

Each `XJson` has the fields of the OpenAPI schema `X` that the CLI reads, and a test compares the
two. Import these only under `TYPE_CHECKING`: replies stay the plain dicts that `--json` prints,
and no command pays for this module at start-up.
"""

from typing import Any, TypedDict


class Paginated(TypedDict):
    next_cursor: int | None


class GapJson(TypedDict):
    kind: str
    summary: str
    next_step: str
    server_id: str | None
    short_name: str | None
    path: str | None
    since: str | None


class GapListJson(TypedDict):
    gaps: list[GapJson]


class ProblemJson(TypedDict):
    error: str
    candidates: list[str] | None


# The daemon


class LivenessJson(TypedDict):
    version: str


class DaemonStateJson(TypedDict):
    version: str
    pid: int
    url: str
    uptime_seconds: float
    paused: bool
    scanning: bool
    search_path: str
    problems: list[str]


class MaskedLaunchJson(TypedDict):
    transport: str
    command: str | None
    args: list[str]
    env: dict[str, str]
    cwd: str | None
    url: str | None
    headers: dict[str, str]
    extras: dict[str, str]


class AttentionJson(TypedDict):
    kind: str
    server_id: str | None
    path: str | None
    severity: str | None
    summary: str
    next_step: str | None
    since: str | None
    details: list[str]
    event_id: int | None
    old_launch: MaskedLaunchJson | None
    new_launch: MaskedLaunchJson | None


class QueueItemJson(AttentionJson):
    section: str
    server_ids: list[str]
    names: list[str]


class GuardSummaryJson(TypedDict):
    summary: str
    problems: list[str]


class StatusJson(GapListJson):
    guard: GuardSummaryJson | None
    servers: int
    tools: int
    tokens: int
    by_status: dict[str, int]
    unreviewed: int
    scanned_at: str | None
    attention: list[AttentionJson]
    queue: list[QueueItemJson]
    muted: list[str]
    high_findings: int | None
    daemon: DaemonStateJson


class SignInLinkJson(TypedDict):
    url: str


# Servers, tools, files and findings


class PackageJson(TypedDict):
    ecosystem: str
    name: str
    version: str
    integrity: str | None


class ToolViewJson(TypedDict):
    name: str
    description: str | None
    input_schema: Any
    tokens: int
    definition: dict[str, Any]


class FoundToolJson(ToolViewJson):
    server_id: str
    probe_status: str
    overdue: bool


class ToolPageJson(Paginated, GapListJson):
    tools: list[FoundToolJson]
    prompts: list[FoundToolJson]
    resource_templates: list[FoundToolJson]


class BlockJson(TypedDict):
    server: bool
    tools: list[str]


class MuteJson(TypedDict):
    until: str | None
    reason: str | None


class ServerViewJson(MaskedLaunchJson, GapListJson):
    id: str
    name: str
    present: bool
    source_path: str
    project_path: str | None
    probe_status: str
    probe_error: str | None
    probe_hint: str | None
    stderr_tail: str | None
    duration_ms: int | None
    probed_at: str | None
    failing_since: str | None
    connection_status: str | None
    warnings: list[str]
    missing_variables: list[str]
    mode: str
    mode_reason: str
    needs_trust: bool
    trusted: bool
    client_approval: str | None
    same_as: str | None
    version: int | None
    stale: bool
    changed_at: str | None
    protocol_version: str | None
    server_info: dict[str, Any] | None
    instructions: str | None
    tool_count: int
    tokens: int
    tools_from: str | None
    discovered_tools: list[ToolViewJson]
    prompts: list[dict[str, Any]] | None
    resource_templates: list[dict[str, Any]] | None
    mute: MuteJson | None
    block: BlockJson | None
    ignore: list[str]
    short_name: str
    overdue: bool
    status_recorded: bool
    family: str
    exit_code: int | None
    last_seen: str | None
    package: PackageJson | None
    malware: bool
    unattended_start: str | None


class ServerListJson(GapListJson):
    servers: list[ServerViewJson]
    total: int
    total_tools: int
    total_tokens: int
    at: str | None


class SourceViewJson(TypedDict):
    client: str
    path: str
    status: str
    error: str | None
    server_count: int
    in_file_duplicates: list[str]
    warnings: list[str]
    skipped: bool


class FileListJson(TypedDict):
    files: list[SourceViewJson]
    total: int
    duplicates: list[str]


class FindingJson(TypedDict):
    rule: str
    level: str
    server_id: str | None
    tool: str | None
    path: str
    excerpt: str
    message: str
    agent_ids: list[str]
    also_in: list[str]
    subject: str
    id: str
    dismissed: str | None


class FindingListJson(GapListJson):
    findings: list[FindingJson]
    total: int
    dismissed: int


class ProjectViewJson(TypedDict):
    path: str
    origin: str
    exists: bool
    server_count: int


class ProjectListJson(TypedDict):
    projects: list[ProjectViewJson]
    start_folders: list[str]
    config_files: list[str]


# Packages


class PackageUseJson(PackageJson):
    server_id: str
    direct: bool
    via: list[str]
    first_seen: str
    until: str | None
    advisories: list[str]
    audited: bool
    malware: bool
    malware_in_dependencies: bool


class PackagePageJson(Paginated, GapListJson):
    packages: list[PackageUseJson]
    total: int
    earlier: int
    similar: list[str]


class AuditJson(GapListJson):
    checked: bool
    checked_at: str | None
    releases: int
    skipped: int
    dismissed: int
    findings: list[FindingJson]


class PinEditJson(TypedDict):
    path: str
    server_ids: list[str]
    names: list[str]
    needs_trust: bool
    refusal: str | None


class PinPlanJson(TypedDict):
    server_id: str
    name: str
    version: str
    old_spec: str
    new_words: list[str]
    command_digest: str
    argument: int
    offset: int
    edits: list[PinEditJson]
    dependency_note: str | None
    warnings: list[str]


# History


class ChangeJson(TypedDict):
    rule: str
    severity: str
    tool: str | None
    path: str
    before: Any
    after: Any
    message: str
    undone: bool
    also_new: Any
    subject: str


class SharedChangeJson(TypedDict):
    server_id: str
    versions: list[int]
    agents: list[str]
    changes: list[ChangeJson]


class DiffSideJson(TypedDict):
    label: str
    version: int | None
    server_version: str | None
    package: PackageJson | None
    tool_count: int
    tokens: int


class ChoiceJson(TypedDict):
    action: str
    summary: str
    command: str | None
    snippet: str | None
    warnings: list[str]


class LockMatchJson(TypedDict):
    path: str
    ack_command: str | None
    objection: str | None


class DiffJson(GapListJson):
    server_id: str | None
    name: str | None
    status: str
    severity: str | None
    warnings: list[str]
    changes: list[ChangeJson]
    old: DiffSideJson | None
    new: DiffSideJson | None
    tokens_delta: int
    cause: str | None
    config_fields: list[str]
    changed_after: str | None
    changed_before: str | None
    agents: list[str]
    reviewed: bool
    ack_command: str | None
    shared: list[SharedChangeJson]
    same_as: str | None
    lock: LockMatchJson | None
    ignore_hint: str | None
    choices: list[ChoiceJson]
    removed_at: str | None
    package_changes: list[str]


class PeriodDiffJson(GapListJson):
    since: str
    until: str
    severity: str | None
    servers: list[DiffJson]
    edits: int
    access_changes: int
    package_changes: int


class VersionViewJson(TypedDict):
    server_id: str
    version: int
    first_seen: str
    cause: str
    severity: str | None
    summary: str
    same_as: int | None
    reviewed: bool
    tool_count: int
    package: PackageJson | None
    last_package: PackageJson | None
    changes: list[ChangeJson] | None


class VersionPageJson(Paginated, GapListJson):
    versions: list[VersionViewJson]


class EventViewJson(TypedDict):
    id: int
    at: str
    kind: str
    server_id: str | None
    severity: str | None
    summary: str
    path: str | None


class EventPageJson(Paginated):
    events: list[EventViewJson]


class ProbeViewJson(TypedDict):
    server_id: str
    status: str
    duration_ms: int
    changed: bool
    error: str | None


class ScanViewJson(TypedDict):
    id: int
    trigger: str
    status: str
    started_at: str
    finished_at: str | None
    probed: int
    failed: int
    changed: int


class ScanDetailJson(ScanViewJson):
    probes: list[ProbeViewJson]
    events: list[EventViewJson]


class ScanPageJson(Paginated):
    scans: list[ScanViewJson]


# Actions


class RescanResultJson(GapListJson):
    servers: int | None
    tools: int | None
    scan_id: int | None


class ServerRescanResultJson(TypedDict):
    server_id: str
    status: str
    tool_count: int
    error: str | None
    hint: str | None
    duration_ms: int | None
    version: int | None
    changed: bool
    short_name: str


class ClientAnswersJson(TypedDict):
    needs_confirmation: dict[str, list[str]]
    connection_status: dict[str, str]
    notes: list[str]


class TrustItemJson(MaskedLaunchJson):
    server_id: str
    name: str
    digest: str
    trusted: bool
    source_path: str
    mode: str
    client_approval: str | None
    findings: list[FindingJson]


class TrustPreviewJson(TypedDict):
    entries: list[TrustItemJson]


class TrustedJson(TypedDict):
    trusted: list[str]
    results: list[ServerRescanResultJson]


class UntrustedJson(TypedDict):
    untrusted: list[str]


class ModeResultJson(TypedDict):
    server_id: str
    mode: str
    mode_reason: str
    twins: list[str]


class LockedVersionJson(TypedDict):
    server_id: str
    version: int
    severity: str | None
    objection: str | None


class AcknowledgedJson(TypedDict):
    acknowledged: int
    versions: list[LockedVersionJson] | None


class MutedJson(TypedDict):
    muted: list[str]
    until: str | None


class UnmutedJson(TypedDict):
    unmuted: list[str]


class DismissedJson(TypedDict):
    id: str
    rule: str
    places: int


class ForgottenJson(TypedDict):
    server_id: str
    versions: int
    still_configured: bool


class LoggedOutJson(TypedDict):
    server_id: str
    had_login: bool


# Agents and access


class DecidedByJson(TypedDict):
    file: str | None
    rule: str


class DelegationJson(TypedDict):
    can_delegate_to: list[str]


class AgentToolJson(TypedDict):
    name: str
    effective_access: str
    decided_by: DecidedByJson
    destructive: str | None


class AgentServerJson(TypedDict):
    id: str
    name: str
    tool_count: int
    tokens: int
    listed: bool


class AgentServerDetailJson(AgentServerJson):
    tools: list[AgentToolJson]


class _AgentJson(TypedDict):
    id: str
    name: str
    kind: str
    project_path: str | None
    conflicted: bool
    total_tools: int
    loads_on_demand: bool
    tokens: int
    description: str | None
    status: str
    owner: str | None
    orchestration: DelegationJson | None


class AgentSummaryJson(_AgentJson):
    servers: list[AgentServerJson]


class AgentDetailJson(_AgentJson, GapListJson):
    servers: list[AgentServerDetailJson]
    findings: list[FindingJson]


class AgentListJson(GapListJson):
    agents: list[AgentSummaryJson]
    conflict_errors: int
    conflict_warnings: int


class AgentNameJson(TypedDict):
    id: str


class CellJson(TypedDict):
    effective_access: str
    decided_by: DecidedByJson | None
    guard: str | None


class MatrixHoldJson(TypedDict):
    state: str
    enforced: bool


class MatrixRowJson(TypedDict):
    tools: dict[str, CellJson]


class MatrixJson(GapListJson):
    agents: list[AgentNameJson]
    tools: list[str]
    matrix: dict[str, MatrixRowJson]
    destructive: dict[str, str]
    holds: dict[str, MatrixHoldJson]


class ConflictErrorJson(TypedDict):
    entity_type: str
    id: str
    files: list[str]
    message: str


class ConflictWarningJson(TypedDict):
    entity_type: str
    id: str
    winner_file: str
    loser_file: str
    message: str


class ConflictsJson(GapListJson):
    errors: list[ConflictErrorJson]
    warnings: list[ConflictWarningJson]
    has_issues: bool


# The guard and usage


class HeldToolJson(TypedDict):
    name: str
    server_id: str
    tool: str | None
    reason: str
    not_enforced_in: list[str]
    next_step: str


class ClientGuardJson(TypedDict):
    title: str
    found: bool


class GuardStatusJson(GapListJson):
    guard_holds: str
    clients: list[ClientGuardJson]
    holds: list[HeldToolJson]


class OffSwitchViewJson(TypedDict):
    summary: str
    snippet: str | None


class BlockedJson(TypedDict):
    blocked: list[str]
    tool: str | None
    enforced_in: list[str]
    warnings: list[str]
    off_switches: list[OffSwitchViewJson]


class UnblockedJson(TypedDict):
    unblocked: list[str]
    tool: str | None
    still_held: bool


class _CallsJson(TypedDict):
    server_id: str
    calls: int | None
    last_called: str | None
    tokens: int | None


class ToolUsageJson(_CallsJson):
    tool: str


class ServerUsageJson(_CallsJson):
    tool_count: int | None
    unused_tools: int | None
    unused_tokens: int | None
    not_known_in: list[str]
    on_demand_in: list[str]
    off_switches: list[OffSwitchViewJson]


class LogCoverJson(TypedDict):
    title: str
    path: str
    status: str
    files: int
    unread: list[str]
    broken_lines: int
    first: str | None
    last: str | None


class UsageJson(GapListJson):
    since: str | None
    servers: list[ServerUsageJson]
    tools: list[ToolUsageJson]
    covers: list[LogCoverJson]


# Server-sent events that have no schema in the OpenAPI document


class PlannedEvent(TypedDict):
    server_ids: list[str]


class OpenEvent(TypedDict):
    url: str
    issuer: str
    client_id: str | None
    redirect_uri: str


class LoginErrorEvent(ProblemJson):
    needs: str | None
    shown: dict[str, str]
    digest: str
