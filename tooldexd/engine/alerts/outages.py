"""Tells a server that fails from a laptop that is offline, which fails many at once."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from tooldexd.engine.config.resolve import NetworkUse, ResolvedEntry
from tooldexd.engine.journal import Journal
from tooldexd.model.state import Health
from tooldexd.model.status import ProbeStatus
from tooldexd.store.queries import flags, scans
from tooldexd.store.queries.flags import Flag

MIN_FAILURES = 2
# A server flaps if it fails again before this many probes in a row have worked. That is said once,
# and after it only an outage that lasts gives an alert.
STEADY_SUCCESSES = 5
LASTING_OUTAGE = timedelta(days=1)
FLAPPING_ALERT = (
    "It keeps failing and recovering. Until it is steady, only a day's outage gives another alert."
)
# While nothing shows that the network works, failures that it could explain share one alert.
MUTE_PERIOD = timedelta(hours=12)
# A host that cannot even be reached is most likely this machine's fault, until it has been so long.
UNREACHABLE_GRACE = timedelta(days=1)
_FLAGS = {
    NetworkUse.LOOPBACK: (Flag.HTTP_ANSWERED, Flag.HTTP_OUTAGE_ALERTED),
    NetworkUse.NETWORK: (Flag.NETWORK_ANSWERED, Flag.NETWORK_OUTAGE_ALERTED),
}
# What package runners print when they cannot reach their registry.
_NO_NETWORK = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH|ECONN|network|offline|dns error|no such host"
    r"|name resolution|resolve host|failed to (fetch|lookup|connect)|timed out|proxy",
    re.IGNORECASE,
)


class OutageAction(Enum):
    """Says what to do about a failed probe."""

    NONE = auto()
    ALERT = auto()
    # An outage could explain the failure, so such failures in later scans stay quiet for a while.
    ALERT_AND_MUTE = auto()


@dataclass(frozen=True, slots=True)
class OutageEvidence:
    """Holds what, besides an entry's health, tells its own failure from an outage."""

    now: datetime
    scan_started_at: datetime
    needs: NetworkUse
    is_remote: bool
    # Its host could not be resolved or reached.
    unreachable: bool = False
    # When a server that needs the same network last answered.
    answered_at: datetime | None = None
    # When an alert was last raised that an outage of that network could explain.
    alerted_at: datetime | None = None


def outage_action(health: Health, evidence: OutageEvidence) -> OutageAction:
    """Decide whether a failure gives an alert. This is a pure function."""
    now, since, alerted_at = evidence.now, health.failing_since, evidence.alerted_at
    if health.alerted or not (health.succeeded_at and since):
        return OutageAction.NONE
    if health.failures < MIN_FAILURES:
        return OutageAction.NONE
    if health.outage_alerts > 1 and now - since < LASTING_OUTAGE:
        return OutageAction.NONE
    if evidence.needs is NetworkUse.NOTHING or not (evidence.is_remote or _looks_offline(health)):
        return OutageAction.ALERT
    if evidence.answered_at and evidence.answered_at > since:
        return OutageAction.ALERT
    if evidence.unreachable and now - since < UNREACHABLE_GRACE:
        return OutageAction.NONE
    if alerted_at and alerted_at < evidence.scan_started_at and now - alerted_at < MUTE_PERIOD:
        return OutageAction.NONE
    return OutageAction.ALERT_AND_MUTE


def record_answer(journal: Journal, resolved: ResolvedEntry) -> None:
    """Store that a remote server answered, which proves that its network works."""
    if resolved.is_remote:
        flags.set_flag(journal.db, Flag.HTTP_ANSWERED, journal.now)
    if resolved.is_remote and resolved.needs is NetworkUse.NETWORK:
        flags.set_flag(journal.db, Flag.NETWORK_ANSWERED, journal.now)


def failure_needs_alert(
    journal: Journal, resolved: ResolvedEntry, health: Health, *, unreachable: bool
) -> bool:
    """Apply `outage_action` to the stored evidence, and store the start of a mute period."""
    db, scan = journal.db, scans.get(journal.db, journal.begin_scan())
    answered, alerted = _FLAGS.get(resolved.needs, (None, None))
    evidence = OutageEvidence(
        now=journal.now,
        scan_started_at=scan.started_at if scan else journal.now,
        needs=resolved.needs,
        is_remote=resolved.is_remote,
        unreachable=unreachable,
        answered_at=flags.since(db, answered) if answered else None,
        alerted_at=flags.since(db, alerted) if alerted else None,
    )
    action = outage_action(health, evidence)
    if alerted and action is OutageAction.ALERT_AND_MUTE:
        flags.set_flag(db, alerted, journal.now)
    return action is not OutageAction.NONE


def _looks_offline(health: Health) -> bool:
    return health.status is ProbeStatus.TIMEOUT or bool(
        _NO_NETWORK.search(health.stderr_tail or "")
    )
