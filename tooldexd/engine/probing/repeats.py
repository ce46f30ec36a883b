"""Finds out whether the user has been told of a change already, in this entry or another."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session

from tooldexd.analysis.rules import ACCESS_RULES
from tooldexd.model.change import Change, Severity, rank_of
from tooldexd.store.queries import outbox, servers, versions
from tooldexd.store.tables import ServerRow, VersionRow


@dataclass(frozen=True, slots=True)
class Repeat:
    """Says how much of the usual a change can do without."""

    is_reviewed: bool = False
    is_alerted: bool = False


def is_left_unaccepted(db: Session, last: VersionRow) -> bool:
    """Say whether an entry leaves this version before the user has accepted its surface."""
    earlier = versions.numbered(db, last.server_key, last.same_as) if last.same_as else None
    if earlier and not (earlier.left_unaccepted or last.unreviewed):
        return False
    return versions.has_security_waiting(db, last.server_key)


def is_accepted_return(
    db: Session,
    server: ServerRow,
    earlier: VersionRow,
    changes: Sequence[Change],
    known: Sequence[Change],
) -> bool:
    """Say whether going back to an earlier version, by these changes, is no news to the user.

    `known` has the changes that the agents' rules of that time would add.
    """
    # It also counts as such if it would take the place of a `security` change that waits.
    is_security = any(change.severity is Severity.SECURITY for change in changes)
    if not (is_security or versions.has_security_waiting(db, server.key)):
        return True
    # To acknowledge a danger that has passed is no consent to its return.
    if earlier.left_unaccepted and not versions.has_security_waiting(
        db, server.key, earlier.number
    ):
        return False
    # The surface was reviewed. What it means under rules written since then was not.
    return all(change in known for change in changes if change.rule in ACCESS_RULES)


def repeat_of_twins(
    db: Session, last: VersionRow, version: VersionRow, changes: Sequence[Change]
) -> Repeat:
    """Judge a version that is not stored yet by the entries that took the same step."""
    if any(change.rule in ACCESS_RULES for change in changes):
        return Repeat()
    twins = [
        twin
        for step in versions.same_steps(db, last.server_key, (last.surface_id, version.surface_id))
        if rank_of(step.severity) <= rank_of(version.severity)
        and _is_kept(db, twin := db.get_one(VersionRow, step.id))
    ]
    return Repeat(
        is_reviewed=any(not twin.unreviewed for twin in twins),
        # An alert that is yet to go out is to name this entry too.
        is_alerted=any(
            twin.alerted and not outbox.has_notice(db, twin.server_key, twin.number)
            for twin in twins
        ),
    )


def _is_kept(db: Session, version: VersionRow) -> bool:
    """Say whether an entry's client still runs that version.

    Whoever removed it, switched it off or went back has rejected the change, and must hear that
    another entry now has it. A return was never reviewed as a change.
    """
    server = db.get_one(ServerRow, version.server_key)
    is_on = server.present and not servers.revision(db, server.revision_id).disabled
    return is_on and server.version_id == version.id and not version.same_as
