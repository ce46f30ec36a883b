"""Serves the pages for agents, one agent, delegation and a manifest's conflicts."""

from collections import Counter
from itertools import groupby

from fastapi import APIRouter, Response

from tooldexd.api.parameters import Name
from tooldexd.dashboard.graph import draw
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PageNumber, paginate
from tooldexd.reports import agents

router = APIRouter()

TOOLS_PER_PAGE = 100
MAX_SERVERS_BY_COST = 25
_NO_TOOL = (None,)


@router.get("/agents")
def show_agents(page: CurrentPage, q: str = "", number: PageNumber = 1) -> Response:
    with page.read() as moment:
        db, listing = moment.db, agents.list_agents(moment)
        names, words = page.names(db), q.casefold().split()
        chosen = [
            agent
            for agent in listing.agents
            if all(word in f"{agent.id} {names.agent(agent.id)}".casefold() for word in words)
        ]
        chosen.sort(key=lambda agent: -agent.tokens)
        return page.render(
            db,
            "agents",
            listing=listing,
            gaps=listing.gaps,
            part=paginate(chosen, number),
            max_tokens=max([1, *(agent.tokens for agent in listing.agents)]),
        )


@router.get("/agents/{id:path}")
def show_agent(page: CurrentPage, name: Name, number: PageNumber = 1) -> Response:
    with page.read() as moment:
        db, agent = moment.db, agents.show_agent(moment, name)
        # A server with no known tools still gets its heading.
        rows = [(server, tool) for server in agent.servers for tool in server.tools or _NO_TOOL]
        part = paginate(rows, number, TOOLS_PER_PAGE)
        servers = [
            (server, [tool for _, tool in alike if tool])
            for server, alike in groupby(part.rows, key=lambda row: row[0])
        ]
        tools = [tool for server in agent.servers for tool in server.tools]
        return page.render(
            db,
            "agent",
            agent=agent,
            part=part,
            servers=servers,
            delegates=agent.orchestration.can_delegate_to if agent.orchestration else (),
            max_costs=MAX_SERVERS_BY_COST,
            tools=tools,
            counts=Counter(tool.effective_access for tool in tools),
        )


@router.get("/delegation")
def show_delegation(page: CurrentPage, number: PageNumber = 1) -> Response:
    with page.read() as moment:
        db, view = moment.db, agents.show_delegation(moment)
        return page.render(
            db,
            "delegation",
            view=view,
            gaps=view.gaps,
            drawing=draw(view, page.names(db).agent),
            part=paginate(sorted(view.issues, key=lambda loop: loop.intentional), number),
        )


@router.get("/conflicts")
def show_conflicts(page: CurrentPage) -> Response:
    with page.read() as moment:
        view = agents.list_conflicts(moment)
        return page.render(moment.db, "conflicts", view=view, gaps=view.gaps)
