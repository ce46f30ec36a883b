"""Describes each change, event and fault that needs the user's attention."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from tooldexd.model.change import worst
from tooldexd.model.gap import Gap, GapKind
from tooldexd.model.package import release_change
from tooldexd.model.status import PACKAGE_KINDS, EventKind, ProbeStatus
from tooldexd.model.text import plural
from tooldexd.model.version_ranges import format_ranges
from tooldexd.reports.acknowledgement import acknowledgement
from tooldexd.reports.interim import MAX_SIMILAR_STEPS
from tooldexd.reports.moment import Moment
from tooldexd.reports.package_review import package_attention
from tooldexd.reports.views.servers import ServerList
from tooldexd.reports.views.status import Attention, AttentionKind
from tooldexd.store.queries import packages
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


def of_events(
    moment: Moment, alike: Sequence[UnreviewedEvent], skipped: Collection[str | None]
) -> Attention:
    """Describe the first of equal events, with the command that acknowledges them all."""
    found = alike[0]
    ack = f"`tooldexctl ack --event {format_ranges(each.event.id for each in alike)}`"
    if found.event.kind is EventKind.ACCESS_CHANGED:
        return _access(found, skipped, ack)
    return (package_attention if found.event.kind in PACKAGE_KINDS else _launch)(moment, found, ack)


def release_steps(
    moment: Moment, unreviewed: dict[str, list[UnreviewedVersion]]
) -> dict[str, str | None]:
    """Describe the step of each entry's package over its unreviewed versions."""
    ends = {key: (rows[0].code_id_before, rows[-1].code_id) for key, rows in unreviewed.items()}
    own = packages.own_packages(moment.db, [code for pair in ends.values() for code in pair])
    return {key: release_change(*map(own.get, pair)) for key, pair in ends.items()}


def of_versions(
    moment: Moment, server_id: str, alike: Sequence[list[UnreviewedVersion]], step: str | None
) -> Attention:
    """Describe unreviewed versions by the worst, which a later and milder one must not hide.

    `alike` has the entry's own, and then those of any other entry with the same change.
    """
    rows = alike[0]
    severity = worst({row.severity for row in rows})
    leading = next(row for row in reversed(rows) if row.severity is severity)
    others = f" (and {plural(len(rows) - 1, 'other version')})" if len(rows) > 1 else ""
    return Attention(
        kind="change",
        server_id=server_id,
        severity=severity,
        summary=": ".join(filter(None, [step, leading.summary + others])),
        next_step=_review_step(moment.short_name(server_id), alike, leading.number),
        since=leading.first_seen,
        from_version=rows[0].number - 1,
        to_version=rows[-1].number,
        worst_version=leading.number,
    )


def _review_step(name: str, alike: Sequence[list[UnreviewedVersion]], worst_version: int) -> str:
    """Suggest a diff that is short enough to show every step, and the `ack` for only those."""
    waiting = [row.number for row in alike[0]]
    start = max(waiting[0], worst_version - MAX_SIMILAR_STEPS + 1)
    shown = range(start, start + MAX_SIMILAR_STEPS)
    ids = [rows[n].id for rows in alike for n, number in enumerate(waiting) if number in shown]
    ack = acknowledgement(name, shown, waiting, ids)
    assert ack is not None
    first, last = ack.versions[0] - 1, ack.versions[-1]
    ends = f"--from {first} --to {last}" if last - first > 1 else f"--to {last}"
    rest = len(waiting) - len(ack.versions)
    more = f" That leaves {plural(rest, 'version')} to review." if rest else ""
    return f"Read `tooldexctl diff {shlex.quote(name)} {ends} --full`, then `{ack.command}`.{more}"


def _launch(moment: Moment, found: UnreviewedEvent, ack: str) -> Attention:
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
        next_step=f"{step} {ack}.",
        since=event.at,
        event_id=event.id,
        old_launch=old,
        new_launch=new,
    )


def _access(found: UnreviewedEvent, skipped: Collection[str | None], ack: str) -> Attention:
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
        next_step=f"{look}, then run {ack}.",
        since=event.at,
        event_id=event.id,
    )


def problems(moment: Moment, inventory: ServerList) -> Iterator[Attention]:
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
