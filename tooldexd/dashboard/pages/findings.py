"""Serves the list of problems in the current tools, entries and agents."""

from typing import Literal

from fastapi import APIRouter, Response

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
    number: PageNumber = 1,
) -> Response:
    with page.read() as moment:
        db = moment.db
        if page.at:
            return page.render(db, "only_now", tab="Findings")
        found = page.daemon.findings.report(moment, server, agent)
        chosen = [finding for finding in found.findings if level in ("", finding.level)]
        return page.render(
            db,
            "findings",
            part=paginate(chosen, number),
            gaps=found.gaps,
            server_id=find_server(db, server).id if server else "",
            agent_id=find_agent(moment.rules, agent) if agent else "",
        )
