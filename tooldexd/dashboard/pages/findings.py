"""Serves the list of problems in the current tools, entries and agents."""

from typing import Literal

from fastapi import APIRouter, Response

from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PageNumber, paginate
from tooldexd.judging.access_state import find_agent, rules_as_of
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
    with page.daemon.read() as db:
        if page.at:
            return page.render(db, "only_now", tab="Findings")
        found = page.daemon.findings.current(db, server, agent).findings
        chosen = [finding for finding in found if level in ("", finding.level)]
        return page.render(
            db,
            "findings",
            part=paginate(chosen, number),
            server_id=find_server(db, server).id if server else "",
            agent_id=find_agent(rules_as_of(db), agent) if agent else "",
        )
