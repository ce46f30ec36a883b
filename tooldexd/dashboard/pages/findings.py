"""Serves the list of problems in the current tools, entries and agents."""

from collections import defaultdict
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PageNumber, paginate
from tooldexd.judging.access_state import find_agent
from tooldexd.model.change import Level
from tooldexd.store.queries.lookup import find_server

router = APIRouter()


@router.get("/findings")
def show_findings(
    page: CurrentPage,
    level: Level | Literal[""] = "",
    server: str = "",
    agent: str = "",
    every: Annotated[bool, Query(alias="all")] = False,
    number: PageNumber = 1,
) -> Response:
    with page.read() as moment:
        db = moment.db
        if page.at:
            return page.render(db, "only_now", tab="Findings")
        found = page.daemon.findings.report(moment, server, agent, dismissed=every)
        copies = defaultdict(list)
        for finding in found.findings:
            if level in ("", finding.level):
                copies[finding.id, finding.dismissed].append(finding)
        return page.render(
            db,
            "findings",
            part=paginate([alike[0] for alike in copies.values()], number),
            copies=copies,
            dismissed=found.dismissed,
            shows_dismissed=every,
            gaps=found.gaps,
            server_id=find_server(db, server).id if server else "",
            agent_id=find_agent(moment.rules, agent) if agent else "",
        )
