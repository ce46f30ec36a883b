"""Defines an entry's status, and works it out from what the engine keeps of the entry."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from tooldexd.model.hints import ENTRY_ID
from tooldexd.model.login import LoginCheck, OAuthSummary
from tooldexd.model.package import InstallProblem
from tooldexd.model.state import ClientView, Health, LaunchPolicy
from tooldexd.model.status import Mode, ProbeStatus
from tooldexd.model.surface import Subject, Tool

# An entry is overdue after this many of its stale times, so one late probe is no gap.
STALE_TIMES_UNTIL_OVERDUE = 2

# What an unattended probe starts: the installed program, or the command as written, by the user's
# choice or because there is no other way.
UnattendedStart = Literal["installed", "follow_latest", "as_written"]


@dataclass(frozen=True, slots=True)
class EntryState:
    """Holds all that is shown of an entry besides its config, its versions and its probes.

    It is stored as JSON: a field may be added with a default, and none renamed or retyped.
    """

    status: ProbeStatus
    mode: Mode
    mode_reason: str
    stale_after: timedelta
    needs_trust: bool
    trusted: bool
    error: str | None = None
    # It can hold `hints.ENTRY_ID`.
    hint: str | None = None
    # Nothing may start it, and `error` says why.
    barred: bool = False
    # The status is the result of the latest probe.
    probed: bool = False
    # A program that it runs has changed on disk since that probe.
    program_changed: bool = False
    # Its package has changed since its last listing.
    package_changed: bool = False
    install_problem: InstallProblem | None = None
    has_malware: bool = False
    # Its package is not all that it runs.
    runs_other_code: bool = False
    # None unless its command can fetch a package.
    unattended_start: UnattendedStart | None = None
    failing_since: datetime | None = None
    exit_code: int | None = None
    login: LoginCheck | None = None
    oauth: OAuthSummary | None = None
    same_as: str | None = None
    client_approval: str | None = None
    connection_status: str | None = None
    warnings: tuple[str, ...] = ()
    missing_variables: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    # What a catalog or the client names, while the entry has never been listed.
    named_tools: tuple[Tool, ...] = ()
    named_by: Literal["catalog", "client"] | None = None
    # The lists that the latest probe failed to get.
    unlisted: tuple[Subject, ...] = ()
    # As `Health.is_bare`.
    is_bare: bool = False

    def is_overdue(self, unlisted_for: timedelta) -> bool:
        limit = self.stale_after * STALE_TIMES_UNTIL_OVERDUE
        is_in_doubt = self.package_changed or self.install_problem is not None
        return self.mode is not Mode.OFF and (unlisted_for > limit or is_in_doubt)


def entry_state(
    policy: LaunchPolicy, health: Health | None, view: ClientView | None, *, present: bool
) -> EntryState:
    state = EntryState(
        status=ProbeStatus.SKIPPED,
        mode=policy.mode,
        mode_reason=policy.mode_reason,
        stale_after=policy.stale_after,
        needs_trust=policy.needs_trust,
        trusted=policy.trusted,
        same_as=policy.same_as,
        client_approval=policy.client_approval,
        connection_status=view.connection_status if view else None,
        warnings=policy.warnings,
        missing_variables=policy.missing_variables,
        files=policy.files,
        has_malware=policy.runs_malware(health),
    )
    if not (health and health.succeeded_at):
        state = _with_named_tools(state, policy, view)
    if not present:
        return replace(state, error="It is no longer in its config file.")
    if barred := policy.barred:
        return replace(
            state, status=barred.status, error=barred.message, hint=barred.hint, barred=True
        )
    if health and health.launch == policy.launch:
        return _with_package(_with_probe(state, policy, health), policy, health)
    if state.has_malware:
        return replace(
            state,
            error="It is not started, since what it names was last found to hold malware.",
            hint=f"Pin a clean release: `tooldexctl pin {ENTRY_ID} --to RELEASE`. If you are sure "
            f"that the malware is gone, run `tooldexctl rescan {ENTRY_ID}`.",
        )
    unasked = policy.mode in (Mode.SCHEDULED, Mode.ON_CHANGE)
    if unasked or (policy.probe_when_new and health is None):
        return replace(state, status=ProbeStatus.PENDING)
    return replace(
        state,
        error=f"Its mode is {policy.mode}. {policy.mode_reason}",
        hint=f"Run `tooldexctl rescan {ENTRY_ID}` to start it once.",
    )


def _with_named_tools(
    state: EntryState, policy: LaunchPolicy, view: ClientView | None
) -> EntryState:
    if policy.catalog_tools:
        return replace(state, named_tools=policy.catalog_tools, named_by="catalog")
    if view and view.tool_names:
        tools = tuple({"name": name} for name in view.tool_names)
        return replace(state, named_tools=tools, named_by="client")
    return state


def _with_probe(state: EntryState, policy: LaunchPolicy, health: Health) -> EntryState:
    return replace(
        state,
        status=health.status,
        error=health.error,
        hint=health.hint,
        probed=True,
        program_changed=policy.programs not in (None, health.programs),
        failing_since=health.failing_since,
        exit_code=health.exit_code,
        login=health.login,
        unlisted=health.unlisted,
        is_bare=health.is_bare,
        oauth=policy.oauth if health.login else None,
        warnings=(*state.warnings, *health.warnings),
    )


def _with_package(state: EntryState, policy: LaunchPolicy, health: Health) -> EntryState:
    package = health.package
    install = package.install if package else None
    can_fetch = policy.uses_runner or (install and (install.cached or install.program))
    start: UnattendedStart | None = None
    if can_fetch and policy.mode in (Mode.SCHEDULED, Mode.ON_CHANGE) and not state.has_malware:
        start = "follow_latest" if policy.follow_latest else "as_written"
        start = "installed" if policy.installed_program(health) else start
    return replace(
        state,
        package_changed=bool(package and package.unlisted),
        install_problem=package.problem if package else None,
        runs_other_code=bool(install and install.is_partial),
        unattended_start=start,
    )
