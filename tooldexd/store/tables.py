"""Defines the tables. A change here needs a new migration, which `alembic check` detects."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import Column, Index, LargeBinary, MetaData, Text
from sqlalchemy.types import TypeEngine
from sqlmodel import Field, SQLModel

from tooldexd.model.advisory import Advisory
from tooldexd.model.alert import Alert
from tooldexd.model.change import Severity
from tooldexd.model.entry import Scope
from tooldexd.model.entry_state import EntryState
from tooldexd.model.guard import Block
from tooldexd.model.log_record import LogBatch
from tooldexd.model.package import Ecosystem, Package
from tooldexd.model.state import (
    Circumstances,
    ClientView,
    Digests,
    Handshake,
    Health,
    LaunchPolicy,
    Mute,
    Trigger,
)
from tooldexd.model.status import Cause, EventKind, Mode, ProbeStatus
from tooldexd.model.summary import MaskedLaunch
from tooldexd.model.surface import Subject
from tooldexd.store.columns import EnumText, EpochMillis, JsonText

# Ids order the history and serve as cursors, so a deleted one must not be used again.
_NEVER_REUSED = {"sqlite_autoincrement": True}


def _required(kind: TypeEngine[Any], **default: Any) -> Any:
    return Field(sa_column=Column(kind, nullable=False), **default)


def _optional(kind: TypeEngine[Any]) -> Any:
    return Field(default=None, sa_column=Column(kind))


def _part_of(table: str, **options: Any) -> Any:
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", **options)


class Table(SQLModel):
    # SQLite alters a table by copying it, which needs every constraint to have a name.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )


class TableWithId(Table):
    id: int = Field(default=None, primary_key=True)


class ServerRow(Table, table=True):
    """Stores an entry that is or once was configured."""

    __tablename__ = "servers"
    __table_args__ = _NEVER_REUSED

    # What other tables refer to, since an entry id would be most of a probe row.
    key: int = Field(default=None, primary_key=True)
    id: str = Field(unique=True)
    name: str
    client: str
    family: str
    scope: Scope = _required(EnumText(Scope))
    project_path: str | None = None
    present: bool = True
    # The latest of each. No foreign keys, as these tables refer back to this one.
    revision_id: int | None = None
    version_id: int | None = None
    policy: LaunchPolicy = Field(
        default=LaunchPolicy(), sa_column=Column("standing", JsonText(LaunchPolicy), nullable=False)
    )
    health: Health | None = _optional(JsonText(Health))
    client_view: ClientView | None = _optional(JsonText(ClientView))
    chosen_mode: Mode | None = _optional(EnumText(Mode))
    trusted_digest: str | None = None
    mute: Mute | None = _optional(JsonText(Mute))
    block: Block | None = _optional(JsonText(Block))

    def is_muted(self, now: datetime) -> bool:
        return self.mute is not None and self.mute.holds_at(now)


def _server(**options: Any) -> Any:
    return Field(foreign_key="servers.key", ondelete="CASCADE", index=True, **options)


class ScanRow(TableWithId, table=True):
    __tablename__ = "scans"
    __table_args__ = _NEVER_REUSED

    trigger: Trigger = _required(EnumText(Trigger))
    started_at: datetime = _required(EpochMillis())
    # None while it runs.
    finished_at: datetime | None = _optional(EpochMillis())
    # The daemon ended before the scan did.
    interrupted: bool = False


class RevisionRow(TableWithId, table=True):
    """Stores an entry's config from `at` until the next revision. Rows are only appended."""

    __tablename__ = "revisions"
    __table_args__ = _NEVER_REUSED

    server_key: int = _server()
    at: datetime = _required(EpochMillis())
    present: bool
    # It left along with its project's folder, which may only be unmounted.
    away: bool = False
    disabled: bool
    source_path: str
    summary: MaskedLaunch = _required(JsonText(MaskedLaunch))
    digests: Digests = _required(JsonText(Digests))


class StatusRow(TableWithId, table=True):
    """Stores an entry's status from `at` until the next row."""

    __tablename__ = "statuses"
    __table_args__ = _NEVER_REUSED

    server_key: int = _server()
    at: datetime = _required(EpochMillis())
    # Its last successful listing before the next row. One that was overdue starts a new row.
    listed_at: datetime | None = _optional(EpochMillis())
    state: EntryState = _required(JsonText(EntryState))


class DefinitionRow(TableWithId, table=True):
    """Stores a tool, prompt or template as it was sent, once however many surfaces have it."""

    __tablename__ = "definitions"

    digest: bytes = _required(LargeBinary())
    name: str
    tokens: int
    search_text: str
    # Last, so that a search reads no further than it must.
    raw: str

    __table_args__ = (Index(None, "digest", unique=True),)


class SurfaceRow(TableWithId, table=True):
    __tablename__ = "surfaces"

    # Of the raw content, in the server's order.
    digest: bytes = _required(LargeBinary())
    # Finds the versions that are alike. Whether a surface changed is always worked out anew.
    fingerprint: str = Field(index=True)
    tool_count: int
    tokens: int
    instructions: str | None = None

    __table_args__ = (Index(None, "digest", unique=True),)


class SurfaceToolRow(Table, table=True):
    __tablename__ = "surface_tools"
    __table_args__ = ({"sqlite_with_rowid": False},)

    surface_id: int = _part_of("surfaces", primary_key=True)
    position: int = Field(primary_key=True)
    definition_id: int = Field(foreign_key="definitions.id", index=True)
    subject: Subject = Field(
        sa_column=Column(EnumText(Subject), nullable=False, server_default="tool")
    )


class HandshakeRow(TableWithId, table=True):
    __tablename__ = "handshakes"

    value: Handshake = _required(JsonText(Handshake))

    __table_args__ = (Index(None, "value", unique=True),)


class AccessRow(TableWithId, table=True):
    """Stores the agents' rules from `at` until the next row, as compressed JSON."""

    __tablename__ = "access_snapshots"
    __table_args__ = _NEVER_REUSED

    at: datetime = _required(EpochMillis())
    snapshot: bytes = _required(LargeBinary())


class VersionRow(TableWithId, table=True):
    """Records that an entry showed a surface from `first_seen` to `last_seen`."""

    __tablename__ = "versions"
    __table_args__ = (Index(None, "server_key", "number", unique=True), _NEVER_REUSED)

    server_key: int = _server()
    number: int
    surface_id: int = Field(foreign_key="surfaces.id", index=True)
    first_seen: datetime = _required(EpochMillis())
    last_seen: datetime = _required(EpochMillis())
    cause: Cause = _required(EnumText(Cause))
    # The verdict and headline as given at the time. Diffs are worked out on read.
    severity: Severity | None = _optional(EnumText(Severity))
    summary: str
    config_fields: tuple[str, ...] = _required(JsonText(tuple[str, ...]), default=())
    # An earlier version of the entry that had the same surface.
    same_as: int | None = None
    # A change that the user has yet to acknowledge.
    unreviewed: bool = Field(default=False, index=True)
    # Set by an acknowledgement, from format 0007 on.
    reviewed_at: datetime | None = _optional(EpochMillis())
    reviewed_by: str | None = _optional(Text())
    # It gave an alert of its own.
    alerted: bool = False
    # The entry left it while a `security` change waited, so a later `ack` did not accept it.
    left_unaccepted: bool = False
    # What held at `first_seen` and at `last_seen`. Rows of these tables outlive the version.
    revision_id: int
    last_revision_id: int
    handshake_id: int
    last_handshake_id: int
    access_id: int | None = None
    # None where the package was not known.
    code_id: int | None = None
    last_code_id: int | None = None
    # None where there was nothing to note.
    circumstances: Circumstances | None = _optional(JsonText(Circumstances))


class ChangedToolRow(Table, table=True):
    """Records that a version changed a tool of that name."""

    __tablename__ = "changed_tools"
    __table_args__ = ({"sqlite_with_rowid": False},)

    name: str = Field(primary_key=True)
    version_id: int = _part_of("versions", primary_key=True, index=True)
    # The worst of its changes. None for a baseline, and from before format 0006.
    severity: Severity | None = _optional(EnumText(Severity))


class PackageRow(TableWithId, table=True):
    """Stores one release with its hash, once however many servers run it."""

    __tablename__ = "packages"

    ecosystem: Ecosystem = _required(EnumText(Ecosystem))
    name: str = Field(index=True)
    version: str
    integrity: str | None = None
    published: bool

    @classmethod
    def of(cls, package: Package, published: bool) -> "PackageRow":
        return cls(**asdict(package), published=published)

    @property
    def package(self) -> Package:
        return Package(self.ecosystem, self.name, self.version, self.integrity)


class CodeRow(TableWithId, table=True):
    """Stores a package with all its dependencies, once by content."""

    __tablename__ = "codes"
    __table_args__ = (Index(None, "digest", unique=True), _NEVER_REUSED)

    digest: bytes = _required(LargeBinary())
    runtime: str


class ComponentRow(Table, table=True):
    __tablename__ = "components"
    __table_args__ = ({"sqlite_with_rowid": False},)

    code_id: int = _part_of("codes", primary_key=True)
    position: int = Field(primary_key=True)
    package_id: int = Field(foreign_key="packages.id", index=True)
    parent: int | None = None


class InstalledRow(TableWithId, table=True):
    """Records that an entry had a code from `first_seen` until its next row."""

    __tablename__ = "installed"
    __table_args__ = _NEVER_REUSED

    server_key: int = _server()
    # None once its package is no longer known.
    code_id: int | None = Field(default=None, foreign_key="codes.id", index=True)
    first_seen: datetime = _required(EpochMillis())
    last_seen: datetime = _required(EpochMillis())
    # It came while the daemon was down, so other code may have come and gone before it.
    after_downtime: bool = False


class SourceRow(Table, table=True):
    """Stores the code to which a `LaunchPolicy.source` last led, in whichever entry."""

    __tablename__ = "sources"

    source: str = Field(primary_key=True)
    code_id: int = _part_of("codes")


class AnswerRow(Table, table=True):
    """Stores what OSV last said of a release."""

    __tablename__ = "answers"
    __table_args__ = ({"sqlite_with_rowid": False},)

    ecosystem: Ecosystem = Field(sa_column=Column(EnumText(Ecosystem), primary_key=True))
    name: str = Field(primary_key=True)
    version: str = Field(primary_key=True)
    checked_at: datetime = _required(EpochMillis())
    advisory_ids: tuple[str, ...] = _required(JsonText(tuple[str, ...]))


class AdvisoryRow(Table, table=True):
    __tablename__ = "advisories"

    id: str = Field(primary_key=True)
    value: Advisory = _required(JsonText(Advisory))


class MalwareReportRow(Table, table=True):
    """Records that the user was told of malware in an entry's code."""

    __tablename__ = "malware_reports"

    server_key: int = Field(foreign_key="servers.key", ondelete="CASCADE", primary_key=True)
    package_id: int = _part_of("packages", primary_key=True)


class ProbeRow(TableWithId, table=True):
    __tablename__ = "probes"
    __table_args__ = (Index(None, "server_key", "at"), _NEVER_REUSED)

    server_key: int = _server()
    scan_id: int = Field(foreign_key="scans.id", index=True)
    at: datetime = _required(EpochMillis())
    status: ProbeStatus = _required(EnumText(ProbeStatus))
    duration_ms: int
    handshake_id: int | None = None
    # It made a version.
    changed: bool = False
    # Successful and unchanged, as was the one before. Retention may drop it.
    routine: bool = False
    error: str | None = None


class EventRow(TableWithId, table=True):
    __tablename__ = "events"
    __table_args__ = _NEVER_REUSED

    at: datetime = _required(EpochMillis())
    kind: EventKind = _required(EnumText(EventKind))
    server_key: int | None = _server(default=None)
    scan_id: int | None = Field(default=None, foreign_key="scans.id", index=True)
    severity: Severity | None = _optional(EnumText(Severity))
    summary: str
    version: int | None = None
    path: str | None = None
    # What the summary is too short for.
    details: tuple[str, ...] | None = _optional(JsonText(tuple[str, ...]))
    # Wider access, a new server, a new launch or suspect code that the user has yet to acknowledge.
    # Nothing changes here but this and the next two, which are as a version's.
    unreviewed: bool = Field(default=False, index=True)
    reviewed_at: datetime | None = _optional(EpochMillis())
    reviewed_by: str | None = _optional(Text())


class NoticeRow(TableWithId, table=True):
    """Stores a notice until its scan ends, so that one alert can hold them all."""

    __tablename__ = "notices"

    scan_id: int = _part_of("scans")
    server_key: int | None = _server(default=None)
    kind: EventKind = _required(EnumText(EventKind))
    severity: Severity | None = _optional(EnumText(Severity))
    summary: str
    version: int | None = None


class OutboxRow(TableWithId, table=True):
    """Stores an alert, or a batch of log records, that one channel has yet to take."""

    __tablename__ = "outbox"
    __table_args__ = _NEVER_REUSED

    # A keyed digest, since a channel's URL is a credential.
    channel: str
    message: Alert | LogBatch = Field(
        sa_column=Column("alert", JsonText(Alert | LogBatch), nullable=False)
    )
    created_at: datetime = _required(EpochMillis())
    due_at: datetime = _required(EpochMillis())
    attempts: int = 0
    error: str | None = None


class ExportRow(Table, table=True):
    """Records how much of the history has been put in the outbox for a collector."""

    __tablename__ = "exports"

    channel: str = Field(sa_column=Column(Text(), primary_key=True))
    last_event_id: int
    inventory_at: datetime | None = _optional(EpochMillis())


class DismissalRow(Table, table=True):
    """Records that the user judged a finding to be false or acceptable."""

    __tablename__ = "dismissals"

    finding_id: str = Field(primary_key=True)
    reason: str
    # The names of the servers that had it then. In any other, the same text is news.
    server_names: tuple[str, ...] = _required(JsonText(tuple[str, ...]))
    at: datetime = _required(EpochMillis())


class RootRow(TableWithId, table=True):
    """Stores a start folder, project or config file that the user named."""

    __tablename__ = "roots"

    kind: str
    path: bytes = _required(LargeBinary())


class BrokenFileRow(Table, table=True):
    __tablename__ = "broken_files"

    path: str = Field(primary_key=True)
    since: datetime = _required(EpochMillis())
    error: str


class FlagRow(Table, table=True):
    """Records since when something holds for the whole daemon, such as a pause."""

    __tablename__ = "flags"

    name: str = Field(sa_column=Column(Text(), primary_key=True))
    since: datetime = _required(EpochMillis())
