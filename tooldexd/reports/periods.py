"""Builds diffs over a period, which say what was not checked in it."""

from dataclasses import replace
from datetime import datetime

from sqlmodel import Session

from tooldexd.model.change import rank_of, worst
from tooldexd.model.errors import BadInput
from tooldexd.model.status import EventKind
from tooldexd.reports import gaps
from tooldexd.reports.diffs import diff_between, diff_versions, time_of
from tooldexd.reports.moment import Moment
from tooldexd.reports.profiles import latest_version
from tooldexd.reports.views.history import Diff, PeriodDiff
from tooldexd.store.columns import TIME_STEP
from tooldexd.store.queries import events, scans, servers, versions
from tooldexd.store.queries.events import EventFilter
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.queries.servers import EntrySnapshot
from tooldexd.store.tables import ServerRow


def diff_period(moment: Moment, since: datetime, until: datetime) -> PeriodDiff:
    """Return a diff for every entry that changed, appeared or left, the worst first."""
    diffs, end = _diffs(moment.db, since, until), moment.earlier(until)
    listed, period = _listed(end, since), EventFilter(since=since, until=until)
    unchecked = [e.id for e in end.statuses.values() if e.present and e.key not in listed]
    return PeriodDiff(
        since=since,
        until=until,
        severity=worst(diff.severity for diff in diffs),
        servers=sorted(diffs, key=lambda diff: rank_of(diff.severity)),
        edits=events.count(moment.db, replace(period, kinds=[EventKind.CONFIG_CHANGED])),
        access_changes=events.count(moment.db, replace(period, kinds=[EventKind.ACCESS_CHANGED])),
        package_changes=events.count(moment.db, replace(period, kinds=[EventKind.PACKAGE_CHANGED])),
        unchecked=unchecked,
        gaps=gaps.of_period(end, since, unchecked, None),
    )


def diff_server_since(moment: Moment, text: str, since: datetime) -> Diff:
    server = find_server(moment.db, text)
    found = _diffs(moment.db, since, max(since, moment.now), server.key)
    diff = found[0] if found else Diff(server_id=server.id, status="unchanged")
    return _with_gaps(diff, moment, server, since)


def diff_server(moment: Moment, text: str, start: str | None, end: str | None) -> Diff:
    """Compare two versions. Unless it ends at an old version, it is also about a period."""
    db, now = moment.db, moment.now
    diff, server = diff_versions(db, text, now, start, end), find_server(db, text)
    until = time_of(end, now, end_of_day=True)
    if not until and diff.new and diff.new.version != latest_version(db, server).number:
        return diff
    return _with_gaps(diff, moment.earlier(until or now), server, time_of(start, now))


def _with_gaps(diff: Diff, end: Moment, server: ServerRow, since: datetime | None) -> Diff:
    is_unchecked = since and since <= end.time and not _listed(end, since, [server.key])
    diff.gaps = gaps.of_period(end, since, [server.id] if is_unchecked else [], server.id)
    if is_unchecked and diff.status == "unchanged":
        diff.status = "unchecked"
    if start := since or (diff.new and diff.new.first_seen and diff.new.first_seen + TIME_STEP):
        only = EventFilter(server.key, [EventKind.PACKAGE_CHANGED], since=start, until=end.time)
        found = events.page(end.db, only, cursor=None, newest_first=False, limit=None)
        diff.package_changes = [event.summary for event, _ in found]
    return diff


def _listed(end: Moment, since: datetime, keys: list[int] | None = None) -> set[int]:
    """Return the keys of the entries that had a successful probe in the period."""
    latest = scans.probes_as_of(end.db, end.time, keys, successful=True)
    return {key for key, probe in latest.items() if probe.at >= since}


def _diffs(db: Session, since: datetime, until: datetime, only: int | None = None) -> list[Diff]:
    if since > until:
        raise BadInput("The period ends before it starts. Swap its two ends.")
    keys = versions.changed_between(db, since, until) | servers.configured_between(db, since, until)
    if only:
        keys &= {only}
    before = {found.server.key: found for found in servers.snapshots(db, since, keys=keys)}
    return [
        diff
        for after in servers.snapshots(db, until, keys=keys, absent_too=True)
        if (diff := _over_period(db, before.get(after.server.key), after, since))
    ]


def _over_period(
    db: Session, before: EntrySnapshot | None, after: EntrySnapshot, since: datetime
) -> Diff | None:
    server = after.server
    diff = Diff(server_id=server.id, status="unchanged")
    if after.version:
        known = versions.as_of(db, server.key, since)
        first = known.number if known else 1
        diff = diff_between(db, server, first, after.version.number)
    if not after.revision.present:
        diff.status = "left"
        diff.tokens_delta = -before.surface.tokens if before and before.surface else 0
    elif before is None:
        diff.status = "appeared"
        diff.tokens_delta = after.surface.tokens if after.surface else 0
    return None if diff.status == "unchanged" else diff
