"""Loads every entry's status, now or as it was."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session

from tooldexd.model.entry_state import EntryState
from tooldexd.model.status import EventKind, ProbeStatus
from tooldexd.store.queries import scans, servers, statuses
from tooldexd.store.queries.servers import EntrySnapshot
from tooldexd.store.queries.statuses import StoredStatus
from tooldexd.store.tables import EventRow, ProbeRow

# Old probes are thinned to one a day, so they cannot show a shorter lapse.
_THINNED_INTERVAL = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class EntryStatus:
    key: int
    id: str
    present: bool
    # It left along with its project's folder.
    away: bool
    source_path: str
    state: EntryState
    # False before statuses were stored. The state then has only what probes and events show.
    recorded: bool
    # Its last successful listing.
    listed_at: datetime | None
    overdue: bool

    @property
    def runs_malware(self) -> bool:
        """Say whether its client would start known malware."""
        is_on = self.present and self.state.status is not ProbeStatus.DISABLED
        return is_on and self.state.has_malware


def entry_statuses(
    db: Session, at: datetime | None, time: datetime, ids: Collection[str] | None = None
) -> dict[str, EntryStatus]:
    """Return the statuses as of `at`, or the latest, and say which are overdue by `time`."""
    stored = statuses.as_of(db, at, ids)
    unrecorded = [row for row in stored if row.state is None]
    from_probes = _from_probes(db, unrecorded, at, time) if unrecorded else {}
    # A row has its last listing, which may have come after that time.
    later = [row.key for row in stored if at and row.listed_at and row.listed_at > at]
    listings = scans.probes_as_of(db, time, later, successful=True) if later else {}
    found = {}
    for row in stored:
        state, listed_at = (row.state, row.listed_at) if row.state else from_probes[row.key]
        found[row.id] = EntryStatus(
            key=row.key,
            id=row.id,
            present=row.present,
            away=row.away,
            source_path=row.source_path,
            state=state,
            recorded=row.state is not None,
            listed_at=listings[row.key].at if row.key in listings else listed_at,
            overdue=row.present and state.is_overdue(time - (listed_at or row.added_at)),
        )
    return found


def _from_probes(
    db: Session, rows: Sequence[StoredStatus], at: datetime | None, time: datetime
) -> dict[int, tuple[EntryState, datetime | None]]:
    """Return what is known of entries with no stored status: a state and the last listing."""
    keys = [row.key for row in rows]
    probes, trust = scans.probes_as_of(db, time, keys), statuses.trust_events(db, time)
    listed = {key: p.at for key, p in scans.probes_as_of(db, time, keys, successful=True).items()}
    return {
        key: (_unrecorded_state(entry, probes.get(key), trust.get(key)), listed.get(key))
        for entry in servers.snapshots(db, at, keys=keys, absent_too=True)
        for key in [entry.server.key]
    }


def _unrecorded_state(
    entry: EntrySnapshot, probe: ProbeRow | None, trust: EventRow | None
) -> EntryState:
    """Take the status from a probe, unless an edit or a change of trust came after it."""
    revision, policy = entry.revision, entry.server.policy
    changed_at = max(revision.at, trust.at) if trust else revision.at
    status = ProbeStatus.NOT_RECORDED
    if revision.disabled or (probe and probe.at < changed_at):
        probe = None
    if revision.disabled:
        status = ProbeStatus.DISABLED
    elif probe:
        status = probe.status
    elif trust and trust.kind is EventKind.TRUST_NEEDED and trust.at >= revision.at:
        status = ProbeStatus.NOT_TRUSTED
    # Replies must have a mode and trust, so these are today's.
    return EntryState(
        status=status,
        error=probe.error if probe else None,
        probed=probe is not None,
        mode=policy.mode,
        mode_reason=policy.mode_reason,
        stale_after=max(policy.stale_after, _THINNED_INTERVAL),
        needs_trust=policy.needs_trust,
        trusted=policy.trusted,
        same_as=policy.same_as,
    )
