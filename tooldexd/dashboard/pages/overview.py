"""Serves the overview: what needs attention, then the totals over time."""

from collections import Counter
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response

from tooldexd.dashboard.charts import step_chart
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PageNumber, paginate
from tooldexd.dashboard.review import launch_edit, review_link
from tooldexd.reports.checks import CheckResult
from tooldexd.reports.inventory import list_servers
from tooldexd.reports.logs import list_events
from tooldexd.reports.review_queue import ReviewQueue
from tooldexd.reports.server_filter import shown_status
from tooldexd.reports.trends import totals_over_time
from tooldexd.store.queries import servers, versions
from tooldexd.store.queries.events import EventFilter

router = APIRouter()

ATTENTION_PER_PAGE = 20
MAX_LATEST_EVENTS = 6


@router.get("/")
def show_overview(
    page: CurrentPage,
    days: Annotated[int, Query(ge=1, le=3650)] = 30,
    number: PageNumber = 1,
) -> Response:
    daemon, at = page.daemon, page.at
    checked = CheckResult([], is_current=True) if at else daemon.high_findings.at(page.revision)
    with page.read() as moment:
        db = moment.db
        inventory = list_servers(moment, tools=False)
        since = page.shown_time - timedelta(days=min(days, page.shown_time.toordinal() - 2))
        totals = totals_over_time(db, since, page.shown_time)
        latest = list_events(db, EventFilter(until=at), newest_first=True, limit=MAX_LATEST_EVENTS)
        items = [] if at else ReviewQueue(moment, inventory).items
        attention = paginate(items, number, ATTENTION_PER_PAGE)
        problems = (item for item in items if not (item.severity or item.event_id))
        said = {each for item in problems for each in item.server_ids or [item.path or ""]}
        changed = [item.server_id or "" for item in attention.rows if item.kind == "change"]
        review_links = {
            server.id: review_link(db, page.to, server, waiting)
            for server in servers.by_ids(db, changed)
            if (waiting := versions.waiting(db, server.key))
        }
        return page.render(
            db,
            "overview",
            inventory=inventory,
            guard=daemon.guard_summary(moment),
            servers={server.id: server for server in inventory.servers},
            by_status=Counter(map(shown_status, inventory.servers)),
            attention=attention,
            counts=Counter(item.section for item in items),
            gaps=[gap for gap in inventory.gaps if (gap.server_id or gap.path) not in said],
            review_links=review_links,
            launch_edit=launch_edit,
            serious=checked.findings,
            is_checking=not checked.is_current,
            days=days,
            tools=step_chart([(each.at, each.tools) for each in totals]),
            tokens=step_chart([(each.at, each.tokens) for each in totals]),
            events=latest.events,
            files=daemon.files().files,
        )
