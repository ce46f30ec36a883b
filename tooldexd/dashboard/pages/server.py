"""Serves one server's page: its tools, versions, health and launch."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlmodel import Session

from tooldexd.analysis.parameters import parameters
from tooldexd.api.parameters import MAX_ID, Name
from tooldexd.dashboard.charts import latency
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PageNumber, paginate
from tooldexd.dashboard.review import review_link
from tooldexd.engine.probing.gate import may_start
from tooldexd.judging.same_server import widest_name
from tooldexd.model.surface import EXTRA_SUBJECTS, arguments_schema
from tooldexd.reports.history import list_versions
from tooldexd.reports.inventory import list_servers, show_server
from tooldexd.reports.search import filter_tools
from tooldexd.reports.trends import recent_probes
from tooldexd.reports.views.history import VersionPage
from tooldexd.reports.views.servers import ServerView
from tooldexd.store.queries import events, versions
from tooldexd.store.queries.lookup import find_server

router = APIRouter()

MAX_CHART_PROBES = 40
VERSIONS_PER_PAGE = 20
Before = Annotated[int | None, Query(ge=0, le=MAX_ID)]


@router.get("/servers/{id:path}")
def show_one_server(
    page: CurrentPage, name: Name, q: str = "", before: Before = None, number: PageNumber = 1
) -> Response:
    daemon, at = page.daemon, page.at
    with page.read() as moment:
        db = moment.db
        server = show_server(moment, name, stderr=page.signed_in)
        part = paginate(filter_tools(server.discovered_tools, q), number)
        waiting = [row for owner, row in versions.unreviewed(db) if owner == server.id]
        entry = find_server(db, server.id)
        may_probe = may_start(entry.policy, entry.health, page.caller.reason(named=True))
        return page.render(
            db,
            "server",
            server=server,
            can_probe=may_probe and server.present and not (at or server.malware),
            widest_name=widest_name(db, entry),
            control=daemon.guard(moment).control(entry, None),
            part=part,
            tools=[(tool, parameters(tool.input_schema)) for tool in part.rows],
            extras={
                subject: [(each, parameters(arguments_schema(each))) for each in listed]
                for subject in EXTRA_SUBJECTS
                if (listed := getattr(server, subject.field))
            },
            findings=[] if at else daemon.findings.current(moment, server.id),
            history=versions_until(db, server, before),
            unreviewed=[] if at else waiting,
            waiting_events=[]
            if at
            else [e for e in events.unreviewed(db) if e.event.server_key == entry.key],
            review_link=review_link(db, page.to, entry, [row.number for row in waiting])
            if waiting
            else None,
            health=latency(recent_probes(db, [server.id], at, MAX_CHART_PROBES)[server.id]),
            slots=MAX_CHART_PROBES,
            similar_servers=[
                other
                for other in list_servers(moment, tools=False).servers
                if other.id != server.id and _is_similar(other, server)
            ],
        )


def versions_until(
    db: Session, server: ServerView, cursor: int | None, tool: str | None = None
) -> VersionPage:
    """List versions back from the one that `server` shows, which in the past is not the latest."""
    shown = versions.numbered(db, find_server(db, server.id).key, server.version or 0)
    if shown is None:
        return VersionPage(versions=[], next_cursor=None)
    cursor = min(cursor or MAX_ID, shown.id + 1)
    return list_versions(db, server=server.id, tool=tool, cursor=cursor, limit=VERSIONS_PER_PAGE)


def _is_similar(one: ServerView, other: ServerView) -> bool:
    """Return whether two servers have the same name, or start or contact the same thing."""
    launches = {(each.command, tuple(each.args), each.url) for each in (one, other)}
    return one.name == other.name or (len(launches) == 1 and bool(one.command or one.url))
