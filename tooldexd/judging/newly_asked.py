"""Keeps what a server always had, and tooldexd only began to ask for, from passing for a change."""

from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session

from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.rules import WHOLE_TOOL_RULES
from tooldexd.model.change import Change, Severity
from tooldexd.model.status import Cause
from tooldexd.model.surface import LISTED_SUBJECTS, Surface, tool_name
from tooldexd.store.queries import surfaces
from tooldexd.store.queries.versions import Step


def with_newly_asked(
    db: Session, start: Surface, steps: Sequence[Step]
) -> tuple[Surface, list[Change]]:
    """Add to a diff's old side what a `probe` step first saw, and list that as cosmetic."""
    step = next((each for each in steps if each.cause is Cause.PROBE), None)
    if step is None:
        return start, []
    loaded = surfaces.load_many(db, step.surface_ids)
    bare, full = (loaded[key] for key in step.surface_ids)
    added = {}
    for subject in LISTED_SUBJECTS:
        known = bare.names(subject) | start.names(subject)
        added[subject] = tuple(d for d in full.listed(subject) if tool_name(d) not in known)
    message = "First seen now that tooldexd asks as real clients do."
    changes = [
        replace(change, severity=Severity.COSMETIC, message=message)
        for change in diff_surfaces(Surface(), Surface().with_lists(added))
        if change.rule in WHOLE_TOOL_RULES
    ]
    return start.with_lists({s: (*start.listed(s), *added[s]) for s in added}), changes
