"""Builds diffs between two versions of an entry."""

import json
import shlex
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlmodel import Session

from tooldexd.analysis.circumstances import glob_for
from tooldexd.analysis.profile import comparability_warnings
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.undone import mark_undone
from tooldexd.judging.changes import judge
from tooldexd.judging.newly_asked import with_newly_asked
from tooldexd.model.change import Change, Severity, rank_of, worst
from tooldexd.model.errors import BadInput, NotFound
from tooldexd.model.package import Package
from tooldexd.model.state import Circumstances
from tooldexd.model.status import Cause
from tooldexd.model.text import plural
from tooldexd.model.version_ranges import version_number
from tooldexd.model.when import WHEN_FORMS, WhenError, parse_when
from tooldexd.reports.acknowledgement import acknowledgement
from tooldexd.reports.comparison import claimed_version
from tooldexd.reports.interim import MAX_SIMILAR_STEPS, Interim, find_interim
from tooldexd.reports.profiles import first_profile, last_profile, latest_version
from tooldexd.reports.sharing import find_sharing
from tooldexd.reports.views.history import Diff, DiffSide
from tooldexd.store.queries import packages, servers, surfaces, versions
from tooldexd.store.queries.lookup import short_name
from tooldexd.store.queries.versions import Step
from tooldexd.store.tables import ServerRow, VersionRow

_CAUSES_BY_WEIGHT = (Cause.UPSTREAM, Cause.CONFIG, Cause.PROBE)


def diff_versions(
    db: Session,
    server: ServerRow,
    now: datetime,
    start: str | None = None,
    end: str | None = None,
    *,
    ends_only: bool = False,
) -> Diff:
    """Compare two versions, by default the last two. Each end is a version number or a time.

    Unless `ends_only`, it includes what came and went between them, and how to acknowledge it.
    """
    first, last = version_range(db, server, now, start, end)
    # One version alone asks how the present differs from it.
    is_brief = bool(start and not end and version_number(start) is not None)
    diff = diff_between(db, server, first or 1, last, ends_only=ends_only, is_brief=is_brief)
    if start and first is None:
        diff.warnings.append(f"It had not been listed by {start!r}; this starts at version 1.")
    return diff


def version_range(
    db: Session, server: ServerRow, now: datetime, start: str | None, end: str | None
) -> tuple[int | None, int]:
    """Return the versions that two ends mean. The first is None if it is before any listing."""
    latest = latest_version(db, server)
    last = _number(db, server, latest, end, now, end_of_day=True) if end else latest.number
    if last is None:
        raise NotFound(f"{server.id} had not been listed by {end!r}.")
    return _number(db, server, latest, start, now) if start else last - 1, last


def time_of(end: str | None, now: datetime, *, end_of_day: bool = False) -> datetime | None:
    """Return the time that one end of a diff names, or None if it names a version or nothing."""
    is_time = end and version_number(end) is None
    return parse_when(end or "", now, end_of_day=end_of_day) if is_time else None


def _number(
    db: Session,
    server: ServerRow,
    latest: VersionRow,
    text: str,
    now: datetime,
    *,
    end_of_day: bool = False,
) -> int | None:
    if (number := version_number(text)) is not None:
        if 1 <= number <= latest.number:
            return number
        raise NotFound(f"{server.id} has no version {text}. Use 1 to {latest.number}, or a time.")
    try:
        version = versions.as_of(db, server.key, parse_when(text, now, end_of_day=end_of_day))
    except WhenError:
        raise BadInput(
            f"{text!r} is neither a version nor a time. Use 1 to {latest.number}, or {WHEN_FORMS}."
        ) from None
    return version.number if version else None


def diff_between(
    db: Session,
    server: ServerRow,
    first: int,
    last: int,
    *,
    ends_only: bool = False,
    is_brief: bool = False,
    among: Collection[int] | None = None,
) -> Diff:
    """Compare two versions.

    With `is_brief`, what came and went between them is only counted, unless it is `security`.
    `among` has the keys of the entries that may be named as sharing it, by default any.
    """
    (old,), (new,) = (versions.between(db, server.key, n, n) for n in (first, last))
    earlier, later = (old, new) if first <= last else (new, old)
    steps = versions.steps(db, server.key, earlier.number, later.number)
    latest = latest_version(db, server)
    loaded = surfaces.load_many(db, [row.surface_id for row in (old, new, latest)])
    before, after, now = (loaded[row.surface_id] for row in (old, new, latest))

    forward = steps if first < last else []
    real = [step for step in forward if step.cause is not Cause.PROBE]
    start, newly_asked = with_newly_asked(db, before, forward)
    verdict = judge(db, server.id, start, after, new.access_id, _circumstances(real))
    changes = verdict.changes
    if first < last < latest.number:
        changes = mark_undone(changes, start, now)
    changes += newly_asked
    is_searched = first < last and not ends_only
    interim = find_interim(db, server, real, changes, now) if is_searched else Interim()
    listed = [c for c in interim.changes if not is_brief or c.severity is Severity.SECURITY]
    unlisted = len(interim.changes) - len(listed)
    severity = worst({each.severity for each in (*changes, *interim.changes)})
    changes = sorted([*changes, *listed], key=lambda change: change.severity.rank)

    warnings = comparability_warnings(last_profile(db, old, before), first_profile(db, new, after))
    name = short_name(db, server) if steps else server.id
    warnings += _omissions(name, first, last, unlisted, interim.left_out)
    happened = worst({step.severity for step in steps})
    if first > last and rank_of(happened) < rank_of(severity):
        warnings.append(
            f"This runs backwards, and what happened was rated {happened}. "
            f"`tooldexctl diff {shlex.quote(name)} --from {last} --to {first}` shows that."
        )
    # The ends of several steps alone show none of them in full.
    left_out = {step.number for step in interim.left_out}
    shown = [s for s in real if s.number not in left_out] if is_searched or not real[1:] else []
    sharing = find_sharing(db, shown, changes, among)
    ids = [] if unlisted else [*(step.id for step in shown if step.unreviewed), *sharing.waiting]
    numbers, waiting = {step.number for step in shown}, versions.waiting(db, server.key)
    ack = acknowledgement(name, numbers, waiting, ids) if ids else None
    if not ends_only and first < last == latest.number and waiting and waiting[0] <= first:
        warnings.append(
            f"An earlier change still waits for review. `tooldexctl diff {shlex.quote(name)} "
            f"--from {waiting[0] - 1} --to {last}` shows it too."
        )

    # One version alone is compared from its first listing to its last.
    codes = (old.code_id, new.last_code_id) if first == last else (old.last_code_id, new.code_id)
    own = packages.own_packages(db, codes)
    old_side = _side(db, server, old, old.last_handshake_id, own.get(codes[0]))
    new_side = _side(db, server, new, new.handshake_id, own.get(codes[1]))
    causes = {step.cause for step in forward}
    return Diff(
        server_id=server.id,
        name=server.name,
        status="changed" if changes else "unchanged",
        severity=worst({severity, *(step.severity for step in interim.left_out)}),
        warnings=warnings if steps else [],
        changes=changes,
        old=old_side,
        new=new_side,
        tokens_delta=new_side.tokens - old_side.tokens,
        cause=next((each for each in _CAUSES_BY_WEIGHT if each in causes), None),
        config_fields=_edited_fields(db, earlier, later, steps),
        changed_after=earlier.last_seen if steps else None,
        changed_before=later.first_seen if steps else None,
        agents=list(verdict.agents) if changes else [],
        reviewed=not any(step.unreviewed for step in steps),
        ack_command=ack.command if ack else None,
        change_ids=sorted(ids),
        shared=sharing.shared,
        ignore_hint=_ignore_hint(server, changes),
        removed_at=None if server.present else servers.revision(db, server.revision_id).at,
    )


def _circumstances(steps: Sequence[Step]) -> Circumstances | None:
    """Return those of a diff's ends. Whether a text changed in place is judged step by step."""
    last = steps[-1].circumstances if steps else None
    return Circumstances(ignore=last.ignore) if last and steps[1:] else last


def _ignore_hint(server: ServerRow, changes: Sequence[Change]) -> str | None:
    """Write the lines of `config.toml` that stop `text-changed-in-place` for these fields."""
    in_place = (c for c in changes if c.rule == ChangeRule.TEXT_CHANGED_IN_PLACE.id)
    if not (globs := [glob_for(change) for change in in_place]):
        return None
    # JSON's strings are TOML's too.
    table, values = (
        json.dumps(v, ensure_ascii=False)
        for v in (server.name, list(dict.fromkeys([*server.policy.ignore, *globs])))
    )
    return f"[servers.{table}]\nignore = {values}"


def _omissions(
    server: str, first: int, last: int, unlisted: int, left_out: Sequence[Step]
) -> list[str]:
    """Say what a diff does not show."""
    name, warnings = shlex.quote(server), []
    if unlisted:
        warnings.append(
            f"This leaves out {plural(unlisted, 'change')} that came and went in between. "
            f"`tooldexctl diff {name} --from {first} --to {last}` lists them."
        )
    if left_out:
        ends = f"--from {max(first, left_out[-1].number - MAX_SIMILAR_STEPS)}"
        warnings.append(
            f"What came and went in {plural(len(left_out), 'more version')} is not shown. It was "
            f"rated {worst({step.severity for step in left_out})} at worst. "
            f"`tooldexctl diff {name} {ends} --to {left_out[-1].number}` shows the latest of them."
        )
    return warnings


def _edited_fields(
    db: Session, earlier: VersionRow, later: VersionRow, steps: Sequence[Step]
) -> list[str]:
    """Name the entry's fields that were edited between two versions, even to no effect."""
    fields = {name for step in steps for name in step.config_fields}
    if steps[1:]:
        old, new = (servers.revision(db, k) for k in (earlier.last_revision_id, later.revision_id))
        if old.digests.key == new.digests.key:
            differing = old.digests.written.items() ^ new.digests.written.items()
            fields.update(name for name, _ in differing)
    return sorted(fields)


def _side(
    db: Session, server: ServerRow, version: VersionRow, handshake_id: int, package: Package | None
) -> DiffSide:
    surface = surfaces.row(db, version.surface_id)
    return DiffSide(
        label=server.id,
        version=version.number,
        first_seen=version.first_seen,
        last_seen=version.last_seen,
        server_version=claimed_version(versions.handshake(db, handshake_id).server_info),
        package=package,
        tool_count=surface.tool_count,
        tokens=surface.tokens,
    )
