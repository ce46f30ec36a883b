"""Finds out whether the user has been told of a change already, in this entry or another."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from tooldexd.analysis.circumstances import in_circumstances
from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.rules import ACCESS_RULES, DENY_RULE_VOIDED
from tooldexd.model.change import Change, Severity, rank_of
from tooldexd.model.state import Circumstances
from tooldexd.model.surface import Surface
from tooldexd.store.queries import outbox, servers, surfaces, versions
from tooldexd.store.queries.versions import Step
from tooldexd.store.tables import ServerRow, VersionRow

# Each costs a diff. An exact return is found however far back it goes.
MAX_EARLIER_COMPARED = 5


@dataclass(frozen=True, slots=True)
class Repeat:
    """Says how much of the usual a change can do without."""

    is_reviewed: bool = False
    is_alerted: bool = False


def version_returned_to(db: Session, server: ServerRow, surface: Surface) -> int | None:
    """Return a recent version that differs only cosmetically, as by a date in its text."""
    ignoring = Circumstances(ignore=server.policy.ignore)
    for earlier in versions.before_real_changes(db, server.key, MAX_EARLIER_COMPARED):
        if surfaces.row(db, earlier.surface_id).tool_count == len(surface.tools):
            old = surfaces.load(db, earlier.surface_id)
            changes = in_circumstances(diff_surfaces(old, surface), old, ignoring)
            if all(change.severity is Severity.COSMETIC for change in changes):
                return earlier.number
    return None


def find_repeat(
    db: Session, last: VersionRow, version: VersionRow, changes: Sequence[Change], now: datetime
) -> Repeat:
    """Judge a version that is not stored yet. `changes` lead to it from `last`."""
    rules = {change.rule for change in changes}
    if version.same_as:
        # Its surface was reviewed, or waits for that. A rule written since then was not.
        is_new = DENY_RULE_VOIDED in rules and not versions.has_summary(
            db, version.server_key, version.summary
        )
        return Repeat(is_reviewed=not is_new, is_alerted=not is_new)
    if not rules.isdisjoint(ACCESS_RULES):
        return Repeat()
    twins = [
        (step, server)
        for step in versions.same_steps(db, last.server_key, (last.surface_id, version.surface_id))
        if rank_of(step.severity) <= rank_of(version.severity)
        and (server := _entry_that_kept(db, step))
    ]
    return Repeat(
        is_reviewed=any(not step.unreviewed for step, _ in twins),
        # An alert that is yet to go out is to name this entry too.
        is_alerted=any(
            not (server.is_muted(now) or outbox.has_notice(db, server.key, step.number))
            for step, server in twins
        ),
    )


def _entry_that_kept(db: Session, step: Step) -> ServerRow | None:
    """Return a step's entry if its client still runs that version.

    Whoever removed it, switched it off or went back has rejected the change, and must hear that
    another entry now has it. A return was never reviewed as a change.
    """
    server = db.get_one(ServerRow, step.server_key)
    is_on = server.present and not servers.revision(db, server.revision_id).disabled
    is_kept = is_on and server.version_id == step.id
    return server if is_kept and not db.get_one(VersionRow, step.id).same_as else None
