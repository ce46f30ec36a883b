"""Sums up the totals, and what needs the user's attention."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from tooldexd.model.change import Severity, worst
from tooldexd.model.gap import Gap, GapKind
from tooldexd.model.package import release_change
from tooldexd.model.status import PACKAGE_KINDS, EventKind, ProbeStatus
from tooldexd.model.text import plural
from tooldexd.reports.acknowledgement import acknowledgement
from tooldexd.reports.interim import MAX_SIMILAR_STEPS
from tooldexd.reports.moment import Moment
from tooldexd.reports.package_review import lasting_malware, package_attention
from tooldexd.reports.views.servers import ServerList
from tooldexd.reports.views.status import Attention, AttentionKind, Overview
from tooldexd.store.queries import events, packages, versions
from tooldexd.store.queries.events import UnreviewedEvent
from tooldexd.store.queries.versions import UnreviewedVersion

_KINDS: dict[ProbeStatus, AttentionKind] = {
    ProbeStatus.TIMEOUT: "failing",
    ProbeStatus.CONNECTION_FAILED: "failing",
    ProbeStatus.PROTOCOL_ERROR: "failing",
    ProbeStatus.NEEDS_AUTH: "needs_auth",
    ProbeStatus.NOT_TRUSTED: "not_trusted",
    ProbeStatus.NEEDS_INPUT: "needs_input",
    ProbeStatus.INVALID: "invalid",
    ProbeStatus.MISSING_COMMAND: "invalid",
}
# The most pressing first. An item ranks by its severity, or by its kind if it has none.
_URGENCY: list[Severity | AttentionKind] = [
    Severity.SECURITY,
    "launch_changed",
    Severity.BREAKING,
    "failing",
    "broken_file",
    "invalid",
    "needs_auth",
    "needs_input",
    "overdue",
    Severity.COMPATIBLE,
    "new_server",
    Severity.COSMETIC,
    "not_trusted",
]


def overview(moment: Moment, inventory: ServerList) -> Overview:
    db = moment.db
    unreviewed: dict[str, list[UnreviewedVersion]] = defaultdict(list)
    for server_id, version in versions.unreviewed(db):
        unreviewed[server_id].append(version)
    skipped = {gap.path for gap in inventory.gaps if gap.kind is GapKind.SKIPPED_FILE}
    waiting_events = [_event(moment, each, skipped) for each in events.unreviewed(db)]
    steps = _release_steps(moment, unreviewed)
    attention = [
        *waiting_events,
        *lasting_malware(moment, waiting_events),
        *(
            _change(server_id, moment.short_name(server_id), rows, steps.get(server_id))
            for server_id, rows in unreviewed.items()
        ),
        *_problems(moment, inventory),
    ]
    return Overview(
        servers=inventory.total,
        tools=inventory.total_tools,
        tokens=inventory.total_tokens,
        by_status=Counter(view.probe_status for view in inventory.servers),
        unreviewed=sum(map(len, unreviewed.values())) + len(waiting_events),
        scanned_at=inventory.scanned_at,
        attention=sorted(attention, key=_urgency),
        gaps=inventory.gaps,
    )


def _event(moment: Moment, found: UnreviewedEvent, skipped: Collection[str | None]) -> Attention:
    if found.event.kind is EventKind.ACCESS_CHANGED:
        return _access(found, skipped)
    return (package_attention if found.event.kind in PACKAGE_KINDS else _launch)(moment, found)


def _release_steps(
    moment: Moment, unreviewed: dict[str, list[UnreviewedVersion]]
) -> dict[str, str | None]:
    """Describe the step of each entry's package over its unreviewed versions."""
    ends = {key: (rows[0].code_id_before, rows[-1].code_id) for key, rows in unreviewed.items()}
    own = packages.own_packages(moment.db, [code for pair in ends.values() for code in pair])
    return {key: release_change(*map(own.get, pair)) for key, pair in ends.items()}


def _change(
    server_id: str, name: str, rows: list[UnreviewedVersion], step: str | None
) -> Attention:
    """Describe unreviewed versions by the worst, which a later and milder one must not hide."""
    severity = worst({row.severity for row in rows})
    leading = next(row for row in reversed(rows) if row.severity is severity)
    others = f" (and {plural(len(rows) - 1, 'other version')})" if len(rows) > 1 else ""
    return Attention(
        kind="change",
        server_id=server_id,
        severity=severity,
        summary=": ".join(filter(None, [step, leading.summary + others])),
        next_step=_review_step(name, [row.number for row in rows], leading.number),
        since=leading.first_seen,
        from_version=rows[0].number - 1,
        to_version=rows[-1].number,
        worst_version=leading.number,
    )


def _review_step(name: str, waiting: list[int], worst_version: int) -> str:
    """Suggest a diff that is short enough to show every step, and the `ack` for only those."""
    start = max(waiting[0], worst_version - MAX_SIMILAR_STEPS + 1)
    ack = acknowledgement(name, range(start, start + MAX_SIMILAR_STEPS), waiting)
    assert ack is not None
    first, last = ack.versions[0] - 1, ack.versions[-1]
    ends = f"--from {first} --to {last}" if last - first > 1 else f"--to {last}"
    rest = len(waiting) - len(ack.versions)
    more = f" That leaves {plural(rest, 'version')} to review." if rest else ""
    return f"Read `tooldexctl diff {shlex.quote(name)} {ends} --full`, then `{ack.command}`.{more}"


def _launch(moment: Moment, found: UnreviewedEvent) -> Attention:
    """Describe a new server, or an entry that runs or contacts something else."""
    event, old, new = found.event, found.old_launch, found.new_launch
    summary = f"A new server. {event.summary}"
    if old:
        is_moved = new and new.url and (old.url != new.url or old.extras == new.extras)
        what = "contact another address" if is_moved else "run something else"
        summary = f"It was changed to {what}. In its entry: {event.summary}"
    if old and new and (old == new or old.env != new.env):
        summary += f" Masked values and variables are not stored: read them in {event.path}."
    step = f"If you did not mean this, edit {event.path}. Otherwise run"
    if found.server and not old:
        name = moment.argument(found.server.id)
        step = f"Read `tooldexctl show {name} --full` and `tooldexctl findings {name}`. {step}"
    if found.server and not found.server.present:
        summary += " It has since been removed."
        step = "It may have run meanwhile. If you know why it was there, run"
    return Attention(
        kind="launch_changed" if old else "new_server",
        server_id=found.server.id if found.server else None,
        path=event.path,
        summary=summary,
        next_step=f"{step} `tooldexctl ack --event {event.id}`.",
        since=event.at,
        event_id=event.id,
        old_launch=old,
        new_launch=new,
    )


def _access(found: UnreviewedEvent, skipped: Collection[str | None]) -> Attention:
    """Describe access that widened. If its cause is a file that is still skipped, say to fix it."""
    event = found.event
    path = event.path if event.path in skipped else None
    look = "Check it in `tooldexctl matrix`"
    if path:
        look = f"Fix {path} (`tooldexctl files` has the error)"
    return Attention(
        kind="access",
        server_id=found.server.id if found.server else None,
        path=path,
        severity=event.severity,
        summary=event.summary,
        details=list(event.details or ()),
        next_step=f"{look}, then run `tooldexctl ack --event {event.id}`.",
        since=event.at,
        event_id=event.id,
    )


def _problems(moment: Moment, inventory: ServerList) -> Iterator[Attention]:
    """Yield the broken files, and the servers that do not work or that a rescan should list."""
    for gap in inventory.gaps:
        if gap.kind in (GapKind.BROKEN_FILE, GapKind.SKIPPED_FILE):
            yield Attention(kind="broken_file", **_fields_of(gap))
    listings = {gap.server_id: gap for gap in inventory.gaps}
    for view in inventory.servers:
        listing = listings.get(view.id)
        if view.probe_status in _KINDS:
            yield Attention(
                kind=_KINDS[view.probe_status],
                server_id=view.id,
                path=view.source_path,
                summary=view.probe_error or view.probe_status,
                next_step=view.probe_hint or (listing.next_step if listing else None),
                since=view.failing_since,
            )
        elif (
            listing and view.overdue and not (view.malware or moment.statuses[view.id].state.barred)
        ):
            yield Attention(kind="overdue", **_fields_of(listing))


def _fields_of(gap: Gap) -> dict[str, Any]:
    return {
        name: getattr(gap, name) for name in ("server_id", "path", "summary", "next_step", "since")
    }


def _urgency(item: Attention) -> tuple[int, bool, bool, str]:
    rank = _URGENCY.index(item.severity or item.kind)
    return rank, item.kind != "package", item.kind != "change", item.server_id or ""
