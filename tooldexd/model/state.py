"""Defines what is stored about an entry between scans.

These are stored as JSON: a field may be added with a default, and none renamed or retyped.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from tooldexd.model.change import Finding
from tooldexd.model.entry import Blocker
from tooldexd.model.login import LoginCheck, OAuthSummary
from tooldexd.model.package import PackageState
from tooldexd.model.probe import Era
from tooldexd.model.status import Mode, ProbeStatus, Transport
from tooldexd.model.surface import EXTRA_SUBJECTS, Subject, Tool


class Trigger(StrEnum):
    """Says what started a scan."""

    STARTUP = "startup"
    WATCHER = "watcher"
    SCHEDULE = "schedule"
    RESCAN = "rescan"
    # A change of trust, mode or projects.
    COMMAND = "command"


@dataclass(frozen=True, slots=True)
class Digests:
    """Holds keyed digests of an entry's fields, which show only that a secret changed."""

    # Names the key. Digests made with different keys say nothing about each other.
    key: str
    written: Mapping[str, str]
    # After expansion; kept from earlier while a variable is missing.
    expanded: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class LaunchPolicy:
    """Says whether and when an entry may start, and what else the last snapshot said of it."""

    mode: Mode = Mode.SCHEDULED
    mode_reason: str = ""
    # Set while nothing may start it.
    barred: Blocker | None = None
    # An `on_rescan` entry that is probed once, unasked, when first seen.
    probe_when_new: bool = False
    # A keyed digest of what would be started, to compare with `Health.launch`.
    launch: str | None = None
    # A keyed digest of its programs on disk, to compare with `Health.programs`.
    programs: str | None = None
    stale_after: timedelta = timedelta(days=1)
    # A keyed digest of the entry as written, for which the next two hold.
    written: str | None = None
    runs_project_code: bool = False
    needs_trust: bool = False
    trusted: bool = False
    # A keyed digest of the entry with the `env` of its project's settings, while it is started
    # without that. None in a row from a release that did not read that `env`.
    withheld_env: str | None = None
    client_approval: str | None = None
    same_as: str | None = None
    warnings: tuple[str, ...] = ()
    missing_variables: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    catalog_tools: tuple[Tool, ...] = ()
    # The files that decided it. While one is broken, the entry is kept as it was.
    files: tuple[str, ...] = ()
    # None for a stdio entry.
    oauth: OAuthSummary | None = None
    # Its command calls a package runner, and unattended probes are to call that too.
    uses_runner: bool = False
    follow_latest: bool = False
    # A keyed digest of the runner's spec, or else of the command. A new secret leaves it as it is.
    source: str = ""
    # At the last reading, its source had led to known malware or its spec named such a release.
    names_malware: bool = False
    # The entry's `ignore` setting.
    ignore: tuple[str, ...] = ()

    def runs_malware(self, health: "Health | None") -> bool:
        state = self.package_state(health)
        return state.malware if state else self.names_malware

    def installed_program(self, health: "Health | None") -> str | None:
        """Return the program that an unattended probe starts in its runner's place, if any."""
        state = self.package_state(health)
        return state.install.program if state and state.install and not self.follow_latest else None

    def package_state(self, health: "Health | None") -> PackageState | None:
        """Return what is known of the package, unless the entry has been edited since."""
        return health.package if health and health.launch == self.launch else None


@dataclass(frozen=True, slots=True)
class Health:
    """Records how the latest probe went."""

    status: ProbeStatus
    probed_at: datetime
    duration_ms: int
    # Keyed digests of what was started, and of the state on disk of the programs it names.
    launch: str
    programs: str
    # Those programs changed while it ran.
    rebuilt: bool = False
    # An upgrade of tooldexd has since corrected what is started.
    corrected: bool = False
    succeeded_at: datetime | None = None
    failing_since: datetime | None = None
    failures: int = 0
    # An alert was raised for this run of failures.
    alerted: bool = False
    # The successful probes in a row, and the outages alerted since it last worked steadily.
    successes: int = 0
    outage_alerts: int = 0
    error: str | None = None
    # It can hold `hints.ENTRY_ID`.
    hint: str | None = None
    login: LoginCheck | None = None
    exit_code: int | None = None
    stderr_tail: str | None = None
    warnings: tuple[str, ...] = ()
    retry_after: float | None = None
    era: Era | None = None
    transport: Transport | None = None
    # None while the launch's package is not known.
    package: PackageState | None = None
    unlisted: tuple[Subject, ...] = ()
    # The probe was by a release that declared no capability, and listed only tools.
    is_bare: bool = True


@dataclass(frozen=True, slots=True)
class Handshake:
    """Records what a successful probe learned besides the surface."""

    transport: Transport
    protocol_version: str | None = None
    server_info: dict[str, Any] | None = None
    page_count: int = 1
    signed_in: bool = False
    client_capabilities: tuple[str, ...] = ()
    # A keyed digest of the listing before it was masked, or "" if nothing was masked. None in a
    # row from a release that also masked names.
    unmasked: str | None = None
    # The lists that the server failed to give. The surface has them as they were before.
    unlisted: tuple[Subject, ...] = ()

    @property
    def is_bare(self) -> bool:
        """Say whether it is from a release that declared no capability, and listed only tools."""
        return not self.client_capabilities

    @property
    def unknown_lists(self) -> tuple[Subject, ...]:
        return EXTRA_SUBJECTS if self.is_bare else self.unlisted


@dataclass(frozen=True, slots=True)
class Mute:
    """Records that an entry is to give no alert but `security` ones."""

    # None until the user ends it.
    until: datetime | None = None
    reason: str | None = None

    def holds_at(self, now: datetime) -> bool:
        return self.until is None or now < self.until


@dataclass(frozen=True, slots=True)
class Signature:
    """Says when and by whom something is acknowledged."""

    at: datetime
    # The account and the means, such as "ann, in the dashboard".
    by: str

    @property
    def columns(self) -> dict[str, Any]:
        return {"unreviewed": False, "reviewed_at": self.at, "reviewed_by": self.by}


@dataclass(frozen=True, slots=True)
class Circumstances:
    """Records what a version's verdict depends on besides its surface and the agents' rules."""

    # It was listed by the same published code, from the same entry, as the version before it.
    in_place: bool = False
    # The lists that this code had not given before, and so are new only to tooldexd.
    recovered: tuple[Subject, ...] = ()
    # The entry's `ignore` setting at the time.
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ClientView:
    """Records what the client's own status command said of an entry."""

    connection_status: str
    # Names only, where just the client can reach the server. They never make a version.
    tool_names: tuple[str, ...] = ()
