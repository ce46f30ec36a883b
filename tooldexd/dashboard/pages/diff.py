"""Serves the differences between two versions, or between two servers."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse
from sqlmodel import Session

from tooldexd.analysis.grouping import ChangeGroup
from tooldexd.dashboard.changes import ChangeCard, cards, grouped
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import ListPage, PageNumber, paginate
from tooldexd.dashboard.review import review_link, worst_first
from tooldexd.model.change import Severity, rank_of, worst
from tooldexd.model.errors import BadInput
from tooldexd.model.version_ranges import parse_ranges
from tooldexd.reports import gaps
from tooldexd.reports.acknowledgement import acknowledgement
from tooldexd.reports.choices import with_choices
from tooldexd.reports.diffs import diff_versions
from tooldexd.reports.locks import with_lock
from tooldexd.reports.profiles import diff_servers, latest_version
from tooldexd.reports.views.history import Diff
from tooldexd.store.queries import versions
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.tables import ServerRow

router = APIRouter()

GROUPS_PER_PAGE = 100
# A review of more takes several pages, each acknowledged by itself.
MAX_REVIEW_STEPS = 10


@dataclass(frozen=True, slots=True)
class DiffSection:
    diff: Diff
    part: ListPage[ChangeGroup]
    cards: dict[Severity, list[ChangeCard]]
    counts: Counter[Severity]


@router.get("/diff")
def show_diff(
    page: CurrentPage,
    server: str = "",
    start: Annotated[str, Query(alias="from")] = "",
    end: Annotated[str, Query(alias="to")] = "",
    each: bool = False,
    skip: str = "",
    unpaged: Annotated[bool, Query(alias="all")] = False,
    number: PageNumber = 1,
) -> Response:
    if not server:
        raise BadInput("A diff needs a server. Open one from the timeline or a server's page.")
    with page.read() as moment:
        db = moment.db
        entry = find_server(db, server)
        whole = diff_versions(db, entry, page.now, start, end or page.to.at, ends_only=True)
        first, last = _version_range(whole)
        # "The latest" must not turn into another change while it is being read.
        if end != str(last):
            return RedirectResponse(page.to.here(server=entry.id, to=last), 303)
        steps = versions.steps(db, entry.key, first, last)
        review = None
        if each and steps[1:]:
            ordered = worst_first(steps, parse_ranges(skip) if skip else ())
            review = paginate(ordered, number, MAX_REVIEW_STEPS)
            diffs = [diff_versions(db, entry, page.now, end=str(s.number)) for s in review.rows]
            diffs.sort(key=lambda diff: rank_of(diff.severity))
            sections = [_section(diff, 1) for diff in diffs]
        else:
            sections = [_section(whole, number, unpaged=unpaged)]
        for section in () if page.at else sections:
            with_lock(section.diff, db, page.daemon.context.setup.folders.home)
        waiting = versions.waiting(db, entry.key)
        in_full = [each.diff for each in sections if each.part.pages == 1]
        shown = [_version_range(diff)[1] for diff in in_full]
        ids = [key for diff in in_full for key in diff.change_ids]
        ack = acknowledgement(entry.id, shown, waiting, ids) if review or len(steps) == 1 else None
        # A step that was opened by itself leads to the review of the earlier ones that wait.
        is_offered = ack and (review or unpaged or ack.is_from_oldest)
        latest = _latest(db, entry, page.at)
        worst_step = worst({step.severity for step in steps})
        overall = whole.model_copy(update={"severity": worst([whole.severity, worst_step])})
        return page.render(
            db,
            "diff",
            server=entry,
            first=first,
            last=last,
            latest=latest,
            gaps=gaps.of_servers(moment, [entry.id]) if last == latest else [],
            sections=sections,
            review=review,
            choices=[] if page.at else with_choices(overall, page.daemon.guard(moment)).choices,
            worst_step=worst_step,
            waiting=waiting,
            review_link=review_link(db, page.to, entry, waiting) if waiting else None,
            ack=ack if is_offered else None,
        )


@router.get("/compare")
def show_comparison(page: CurrentPage, a: str, b: str, number: PageNumber = 1) -> Response:
    with page.read() as moment:
        section = _section(diff_servers(moment, a, b), number)
        return page.render(moment.db, "compare", section=section)


def _latest(db: Session, entry: ServerRow, at: datetime | None) -> int:
    version = versions.as_of(db, entry.key, at) if at else latest_version(db, entry)
    return version.number if version else 0


def _version_range(diff: Diff) -> tuple[int, int]:
    first, last = (side.version or 0 if side else 0 for side in (diff.old, diff.new))
    return first, last


def _section(diff: Diff, number: int, *, unpaged: bool = False) -> DiffSection:
    changes = diff.changes_with_shared()
    groups = grouped(changes)
    part = paginate(groups, number, len(groups) + 1 if unpaged else GROUPS_PER_PAGE)
    counts = Counter(group.severity for group in groups)
    return DiffSection(diff, part, cards(part.rows, changes), counts)
