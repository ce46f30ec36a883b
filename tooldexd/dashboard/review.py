"""Lays out what waits for review: the order of its steps, its link, and an edited launch."""

from collections.abc import Collection, Iterable, Sequence

from sqlmodel import Session

from tooldexd.analysis.words import DiffPiece, word_diff
from tooldexd.dashboard.links import Links
from tooldexd.engine.alerts.changes import change_needs_review
from tooldexd.model.change import rank_of
from tooldexd.model.launch_text import launch_lines
from tooldexd.model.summary import MaskedLaunch
from tooldexd.model.version_ranges import format_ranges
from tooldexd.store.queries import versions
from tooldexd.store.queries.versions import Step
from tooldexd.store.tables import ServerRow


def worst_first(steps: Iterable[Step], skipped: Collection[int]) -> list[Step]:
    """Order steps by severity, and then from the latest.

    It ignores what is reviewed, so that a click never puts unread steps under the same button.
    """
    kept = (step for step in steps if step.number not in skipped)
    return sorted(kept, key=lambda step: (rank_of(step.severity), -step.number))


def launch_edit(old: MaskedLaunch | None, new: MaskedLaunch) -> list[DiffPiece]:
    return word_diff(*("\n".join(launch_lines(each)) if each else "" for each in (old, new)))


def review_link(db: Session, to: Links, server: ServerRow, waiting: Sequence[int]) -> str:
    """Link to the review of the waiting versions, without those between them that are done."""
    first, last = waiting[0] - 1, waiting[-1]
    done = [
        step.number
        for step in versions.steps(db, server.key, first, last)
        if step.severity and change_needs_review(step.severity) and not step.unreviewed
    ]
    link = to.review(server.id, first, last)
    return f"{link}&skip={format_ranges(done)}" if done else link
