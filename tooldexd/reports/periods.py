"""Builds diffs over a period, which say what was not checked in it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from sqlmodel import Session

from tooldexd.model.change import rank_of, worst
from tooldexd.model.errors import Ambiguous, BadInput, NotFound
from tooldexd.model.status import EventKind
from tooldexd.reports import gaps
from tooldexd.reports.diffs import diff_between, diff_versions, time_of, version_range
from tooldexd.reports.moment import Moment
from tooldexd.reports.profiles import latest_version
from tooldexd.reports.sharing import not_among
from tooldexd.reports.views.history import Diff, PeriodDiff, SharedChange
from tooldexd.store.columns import TIME_STEP
from tooldexd.store.queries import events, scans, servers, versions
from tooldexd.store.queries.events import EventFilter
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.queries.servers import EntrySnapshot
from tooldexd.store.tables import ServerRow

DEFAULT_PERIOD = timedelta(days=7)


def diff_period(moment: Moment, since: datetime, until: datetime) -> PeriodDiff:
    """Return a diff for every entry that changed, appeared or left, the worst first."""
    diffs, end = _diffs(moment.db, since, until), moment.earlier(until)
    unchecked, period = unchecked_entries(end, since), EventFilter(since=since, until=until)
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


def unchecked_entries(end: Moment, since: datetime) -> list[str]:
    """Return the ids of the entries that were not listed in a period."""
    listed = _listed(end, since)
    return [e.id for e in end.statuses.values() if e.present and e.key not in listed]


def diff_server_since(moment: Moment, text: str, since: datetime) -> Diff:
    db, found = moment.db, find_servers(moment.db, text)
    diffs = _diffs(db, since, max(since, moment.now), {server.key for server in found})
    leads = [diff for diff in diffs if not diff.same_as]
    # Of several, one that only came or went is no other change.
    leads = [diff for diff in leads if diff.changes] or leads
    if leads[1:] or (found[1:] and not leads):
        raise Ambiguous(text, [server.id for server in found])
    diff = (
        leads[0] if leads else Diff(server_id=found[0].id, name=found[0].name, status="unchanged")
    )
    return _with_gaps(diff, moment, found, since)


def diff_server(moment: Moment, text: str, start: str | None, end: str | None) -> Diff:
    """Compare two versions. Unless it ends at an old version, it is also about a period."""
    db, now, found = moment.db, moment.now, find_servers(moment.db, text)
    server = _stand_in(moment, text, found, start, end) if found[1:] else found[0]
    diff, until = diff_versions(db, server, now, start, end), time_of(end, now, end_of_day=True)
    if not until and diff.new and diff.new.version != latest_version(db, server).number:
        return diff
    return _with_gaps(diff, moment.earlier(until or now), found, time_of(start, now))


def _stand_in(
    moment: Moment, text: str, found: Sequence[ServerRow], start: str | None, end: str | None
) -> ServerRow:
    """Choose the entry that speaks for all of a name that changed, if they changed alike."""
    db, changed = moment.db, []
    for server in found:
        with suppress(NotFound):
            first, last = version_range(db, server, moment.now, start, end)
            if (first or 1) != last:
                changed.append(_Range(db, server, first or 1, last))
    if not (start or end):
        # The latest change is the one that waits, if any does.
        changed = [each for each in changed if versions.waiting(db, each.server.key)] or changed
    if len({each.fingerprints for each in changed}) != 1:
        raise Ambiguous(text, [server.id for server in found])
    return min(changed, key=lambda each: each.rank).server


def _with_gaps(diff: Diff, end: Moment, found: Sequence[ServerRow], since: datetime | None) -> Diff:
    """Add the gaps of all the entries that a name fits, and the changes of this one's code."""
    keys = [server.key for server in found]
    listed = _listed(end, since, keys) if since and since <= end.time else set(keys)
    unchecked = [server.id for server in found if server.key not in listed]
    missed = (gap for each in found for gap in gaps.of_period(end, since, unchecked, each.id))
    diff.gaps = list(dict.fromkeys(missed))
    if unchecked and diff.status == "unchanged":
        diff.status = "unchecked"
    if start := since or (diff.new and diff.new.first_seen and diff.new.first_seen + TIME_STEP):
        key = next(server.key for server in found if server.id == diff.server_id)
        only = EventFilter(key, [EventKind.PACKAGE_CHANGED], since=start, until=end.time)
        rows = events.page(end.db, only, cursor=None, newest_first=False, limit=None)
        diff.package_changes = [event.summary for event, _ in rows]
    return diff


def _listed(end: Moment, since: datetime, keys: list[int] | None = None) -> set[int]:
    """Return the keys of the entries that had a successful probe in the period."""
    latest = scans.probes_as_of(end.db, end.time, keys, successful=True)
    return {key for key, probe in latest.items() if probe.at >= since}


class _Range:
    """Holds what tells whether entries changed alike between two of their versions."""

    def __init__(self, db: Session, server: ServerRow, first: int, last: int) -> None:
        low, high = sorted((first, last))
        steps = versions.steps(db, server.key, low, high)
        self.server, self.first, self.last = server, first, last
        self.fingerprints = versions.fingerprints(db, server.key, low, high)
        is_waiting = any(step.unreviewed for step in steps)
        # The one that is worst off speaks for the others.
        self.rank = rank_of(worst(step.severity for step in steps)), not is_waiting


def _diffs(
    db: Session, since: datetime, until: datetime, only: set[int] | None = None
) -> list[Diff]:
    if since > until:
        raise BadInput("The period ends before it starts. Swap its two ends.")
    keys = versions.changed_between(db, since, until) | servers.configured_between(db, since, until)
    if only:
        keys &= only
    before = {found.server.key: found for found in servers.snapshots(db, since, keys=keys)}
    entries = servers.snapshots(db, until, keys=keys, absent_too=True)
    alike: dict[tuple[str, ...], list[_Range]] = defaultdict(list)
    for after in entries:
        if after.version:
            known = versions.as_of(db, after.server.key, since)
            span = _Range(db, after.server, known.number if known else 1, after.version.number)
            alike[span.fingerprints].append(span)
    listed = {diff.server_id: diff for group in alike.values() for diff in _of_alike(db, group)}
    diffs = (
        _with_presence(listed.get(after.server.id), before.get(after.server.key), after)
        for after in entries
    )
    return [diff for diff in diffs if diff.status != "unchanged"]


def _of_alike(db: Session, group: Sequence[_Range]) -> list[Diff]:
    """Compare entries that went through the same surfaces, and let the first stand for the rest."""
    lead, *others = sorted(group, key=lambda each: each.rank)
    among = [each.server.key for each in others]
    diff = diff_between(db, lead.server, lead.first, lead.last, among=among)
    rest = [diff_between(db, each.server, each.first, each.last, among=()) for each in others]
    if diff.changes:
        diff.shared = [
            SharedChange(
                server_id=span.server.id,
                versions=list(range(span.first + 1, span.last + 1)),
                reviewed=own.reviewed,
                agents=own.agents,
                changes=not_among(own.changes, diff.changes),
            )
            for span, own in zip(others, rest, strict=True)
        ]
        for own in rest:
            own.same_as = diff.server_id
    return [diff, *rest]


def _with_presence(diff: Diff | None, before: EntrySnapshot | None, after: EntrySnapshot) -> Diff:
    diff = diff or Diff(server_id=after.server.id, name=after.server.name, status="unchanged")
    if not after.revision.present:
        diff.status = "left"
        diff.tokens_delta = -before.surface.tokens if before and before.surface else 0
    elif before is None:
        diff.status = "appeared"
        diff.tokens_delta = after.surface.tokens if after.surface else 0
    return diff
