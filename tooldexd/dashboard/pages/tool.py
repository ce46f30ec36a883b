"""Serves one tool, with its history and who may call it."""

from fastapi import APIRouter, Response

from tooldexd.access.views import MatrixSelection
from tooldexd.analysis.parameters import parameters
from tooldexd.dashboard.changes import cards, grouped
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.pages.server import Before, versions_until
from tooldexd.model.errors import NotFound
from tooldexd.model.surface import Subject, Surface
from tooldexd.reports.inventory import show_server
from tooldexd.store.queries.lookup import find_server

router = APIRouter()


@router.get("/tool")
def show_tool(page: CurrentPage, server: str, name: str = "", before: Before = None) -> Response:
    daemon, at = page.daemon, page.at
    with page.read() as moment:
        db = moment.db
        owner = show_server(moment, server)
        tools = [tool for tool in owner.discovered_tools if tool.name == name]
        history = versions_until(db, owner, before, tool=name)
        if not tools and not history.versions:
            raise NotFound(f"{owner.id} has listed no tool called {name!r}.")
        newest = versions_until(db, owner, None, tool=name) if before and not tools else history
        last_name = next((version.tool for version in newest.versions), name)
        key, surface = f"{owner.id}/{name}", Surface(tuple(tool.definition for tool in tools))
        access = MatrixSelection(moment.rules, {owner.id: surface}, keep_tool=key.__eq__).view()
        guard = daemon.guard(moment)
        access = guard.in_matrix(access)
        findings = [] if at else daemon.findings.current(moment, owner.id)
        return page.render(
            db,
            "tool",
            server=owner,
            name=name,
            control=guard.control(find_server(db, owner.id), name) if tools and name else None,
            last_name=last_name,
            tools=[(tool, parameters(tool.input_schema)) for tool in tools],
            findings=[
                finding
                for finding in findings
                if (finding.subject, finding.tool) == (Subject.TOOL, name)
            ],
            history=history,
            steps=[
                (version, cards(grouped(version.changes or []), version.changes or []))
                for version in history.versions
            ],
            callers=[
                (agent, cell)
                for agent in access.agents
                if (cell := access.matrix[agent.id].tools.get(key)) and cell.decided_by
            ],
        )
