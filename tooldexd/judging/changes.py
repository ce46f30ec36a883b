"""Finds the changes between two surfaces of one entry, with those that the agents' rules add."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from sqlmodel import Session

from tooldexd.access.changes import Reach, reach
from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.access.stored import parse_snapshot
from tooldexd.analysis.circumstances import in_circumstances
from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.grouping import reading_order
from tooldexd.model.change import Change, Severity
from tooldexd.model.state import Circumstances
from tooldexd.model.surface import Subject, Surface
from tooldexd.store.queries import access


@dataclass(frozen=True, slots=True)
class JudgedChanges:
    changes: list[Change]
    agents: tuple[str, ...]


def judge(
    db: Session,
    server_id: str,
    old: Surface,
    new: Surface,
    access_id: int | None,
    circumstances: Circumstances | None,
    only: Set[str] | None = None,
) -> JudgedChanges:
    reached = reach(access_snapshot(db, access_id), server_id, old, new)
    return for_entry(diff_surfaces(old, new, only), old, reached, circumstances)


def for_entry(
    changes: list[Change], old: Surface, reached: Reach, circumstances: Circumstances | None
) -> JudgedChanges:
    """Add to a diff what follows from one entry's circumstances and its agents' rules."""
    changes = in_circumstances(changes, old, circumstances) if circumstances else changes
    return JudgedChanges(sorted([*changes, *reached.changes], key=reading_order), reached.agents)


def access_snapshot(db: Session, access_id: int | None) -> AccessSnapshot:
    return AccessSnapshot() if access_id is None else access.load(db, access_id, parse_snapshot)


def tools_named_by(change: Change) -> set[str]:
    """Return the tools that a change concerns. A rename concerns both names."""
    names = {change.tool, change.after if change.rule == "tool-renamed" else None}
    return {name for name in names if isinstance(name, str) and change.subject is Subject.TOOL}


def severity_by_tool(changes: Sequence[Change]) -> dict[str, Severity]:
    """Return each changed tool's worst severity. A renamed one has it under both names."""
    worst_first = sorted(changes, key=lambda change: change.severity.rank)
    by_owner = {change.owner: change.severity for change in reversed(worst_first)}
    by_severity = sorted(changes, key=lambda change: -by_owner[change.owner].rank)
    return {name: by_owner[c.owner] for c in by_severity for name in tools_named_by(c)}
