"""Decides which entries a scan probes, and when the next one is due. It does no I/O."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from tooldexd.engine.config.resolve import ResolvedEntry
from tooldexd.engine.probing.gate import ProbeReason, may_start
from tooldexd.model.state import Health, LaunchPolicy
from tooldexd.model.status import Mode, ProbeStatus

FIRST_RETRY_DELAY = timedelta(minutes=2)
# Retries back off to the stale time, or to this where that is very short.
MIN_BACKOFF_CAP = timedelta(minutes=10)
MAX_RETRY_AFTER = timedelta(days=1)
MAX_WAIT_ON_BATTERY = timedelta(days=3)
# The share of an interval by which probes are spread, so that they do not all fall together.
JITTER_FRACTION = 0.05
# A probe dated further ahead than this was made before the clock was set back.
MAX_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Candidate:
    """Pairs a configured entry with its stored policy and health."""

    resolved: ResolvedEntry
    policy: LaunchPolicy
    health: Health | None

    @property
    def id(self) -> str:
        return self.resolved.entry.id

    @property
    def launch(self) -> str:
        """Return the launch's digest, which is empty for an entry that cannot be started."""
        return self.policy.launch or ""


@dataclass(frozen=True, slots=True)
class PlanConditions:
    now: datetime
    paused: bool = False
    on_battery: bool = False
    # Launches that are waiting for a probe or being probed.
    busy: Collection[str] = ()
    # Entries whose install is changing on disk.
    installing: Collection[str] = ()
    # Entries that a client is starting. They are due as soon as they are stale, even on battery.
    in_use: Collection[str] = ()


def plan(
    candidates: Iterable[Candidate],
    reason_for: Callable[[str], ProbeReason | None],
    conditions: PlanConditions,
) -> list[Candidate]:
    def is_wanted(candidate: Candidate) -> bool:
        reason = reason_for(candidate.id)
        if reason is None:
            return False
        if reason is not ProbeReason.UNATTENDED:
            return may_start(candidate.policy, candidate.health, reason)
        due = due_at(candidate, conditions)
        return due is not None and due <= conditions.now

    return list(filter(is_wanted, candidates))


def earliest_due(candidates: Iterable[Candidate], conditions: PlanConditions) -> datetime | None:
    return min(filter(None, (due_at(each, conditions) for each in candidates)), default=None)


def due_at(candidate: Candidate, conditions: PlanConditions) -> datetime | None:
    """Return when an entry is due for an unattended probe, or None for never."""
    resolved, policy, health = candidate.resolved, candidate.policy, candidate.health
    if (
        conditions.paused
        or policy.launch in conditions.busy
        or candidate.id in conditions.installing
    ):
        return None
    if not may_start(policy, health, ProbeReason.UNATTENDED):
        return None
    current = (policy.launch, resolved.programs_digest)
    if health is None or (health.launch, health.programs) != current:
        return conditions.now
    if health.package and health.package.unprobed:
        return conditions.now
    if policy.mode is not Mode.SCHEDULED:
        return None
    if health.probed_at > conditions.now + MAX_CLOCK_SKEW:
        return conditions.now
    if candidate.id in conditions.in_use:
        return health.probed_at + _interval(health, policy.stale_after)
    # By launch, so that entries which share a probe stay together.
    spread = 1 + JITTER_FRACTION * int(health.launch[:4], 16) / 0xFFFF
    due = health.probed_at + _interval(health, policy.stale_after) * spread
    waits = conditions.on_battery and not resolved.is_remote
    return due + MAX_WAIT_ON_BATTERY if waits else due


def _interval(health: Health, stale_after: timedelta) -> timedelta:
    if not health.failures:
        return stale_after
    # Asking again soon cannot help a server that wants a login.
    first = (
        stale_after
        if health.status is ProbeStatus.NEEDS_AUTH
        else min(FIRST_RETRY_DELAY, stale_after)
    )
    cap = max(stale_after, MIN_BACKOFF_CAP)
    backed_off = cap * min(1.0, first / cap * 2 ** min(health.failures - 1, 32))
    asked = min(health.retry_after or 0, MAX_RETRY_AFTER.total_seconds())
    return max(backed_off, timedelta(seconds=asked))
