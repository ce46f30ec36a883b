"""Decides whether a server may be started or contacted. Every probe passes this gate."""

from dataclasses import replace
from enum import IntEnum

from tooldexd.engine.config.resolve import ResolvedEntry
from tooldexd.model.entry import Blocker
from tooldexd.model.hints import ENTRY_ID
from tooldexd.model.state import Health, LaunchPolicy
from tooldexd.model.status import Mode, ProbeStatus

NOT_TRUSTED = Blocker(
    ProbeStatus.NOT_TRUSTED,
    "It comes from a project's file, and tooldexd does not start it until you trust it.",
    f"Run `tooldexctl trust {ENTRY_ID}` to see what it would run.",
)
_DISABLED = Blocker(ProbeStatus.DISABLED, "It is switched off in its client.")
_TURNED_OFF = Blocker(
    ProbeStatus.SKIPPED,
    "Its mode is off.",
    f"Run `tooldexctl mode {ENTRY_ID} default` to undo that.",
)
_CHOSEN_REASON = "You chose this mode."


class ProbeReason(IntEnum):
    """Says who wants a probe. Each may start all that the one before it may."""

    UNATTENDED = 0
    # A rescan by anyone on loopback.
    ANONYMOUS = 1
    RESCAN = 2
    JUST_TRUSTED = 3
    # The user named the entry in a rescan.
    NAMED = 4


_MIN_REASON = {
    Mode.SCHEDULED: ProbeReason.UNATTENDED,
    Mode.ON_CHANGE: ProbeReason.UNATTENDED,
    Mode.ON_RESCAN: ProbeReason.RESCAN,
    Mode.MANUAL: ProbeReason.JUST_TRUSTED,
}


def may_start(policy: LaunchPolicy, health: Health | None, reason: ProbeReason) -> bool:
    if policy.barred or policy.mode is Mode.OFF:
        return False
    if reason < ProbeReason.NAMED and policy.runs_malware(health):
        return False
    package = policy.package_state(health)
    # With its install in doubt, only the runner could start it, and might fetch a new release.
    if package and package.problem and policy.installed_program(health):
        return reason >= max(_MIN_REASON[policy.mode], ProbeReason.ANONYMOUS)
    is_first_probe = policy.probe_when_new and health is None
    return is_first_probe or reason >= _MIN_REASON[policy.mode]


def launch_policy(
    resolved: ResolvedEntry, chosen: Mode | None, trusted_digest: str | None
) -> LaunchPolicy:
    entry, default = resolved.entry, resolved.default
    trusted = not entry.needs_trust or trusted_digest == resolved.trust_digest
    policy = LaunchPolicy(
        mode=default.mode,
        mode_reason=default.reason,
        barred=_find_blocker(resolved, trusted=trusted),
        probe_when_new=default.probe_when_new,
        launch=resolved.launch_digest,
        programs=resolved.programs_digest,
        stale_after=resolved.stale_after,
        written=resolved.trust_digest,
        runs_project_code=resolved.runs_project_code,
        needs_trust=entry.needs_trust,
        trusted=trusted,
        withheld_env=resolved.withheld_env,
        client_approval=entry.client_approval,
        same_as=entry.same_as,
        warnings=entry.warnings,
        missing_variables=entry.missing_variables,
        findings=resolved.findings,
        catalog_tools=entry.catalog_tools,
        files=resolved.files,
        oauth=entry.oauth.summary if resolved.is_remote else None,
        uses_runner=resolved.uses_runner,
        follow_latest=resolved.follow_latest,
        source=resolved.source,
        ignore=resolved.ignore,
    )
    return with_mode(policy, chosen)


def with_mode(policy: LaunchPolicy, chosen: Mode | None) -> LaunchPolicy:
    """Apply the user's mode, unless the client or the settings have the entry switched off."""
    if policy.barred and (policy.barred == _DISABLED or policy.barred.by_setting):
        return replace(policy, mode=Mode.OFF, mode_reason=policy.barred.message)
    if chosen is None:
        return policy
    barred = policy.barred or (_TURNED_OFF if chosen is Mode.OFF else None)
    return replace(
        policy, mode=chosen, mode_reason=_CHOSEN_REASON, barred=barred, probe_when_new=False
    )


def _find_blocker(resolved: ResolvedEntry, *, trusted: bool) -> Blocker | None:
    entry = resolved.entry
    if entry.disabled:
        return _DISABLED
    # A missing variable can wait until the entry is trusted; a malformed entry cannot be judged.
    if entry.blocker and entry.blocker.status is not ProbeStatus.NEEDS_INPUT:
        return entry.blocker
    return resolved.no_probe or (entry.blocker if trusted else NOT_TRUSTED)
