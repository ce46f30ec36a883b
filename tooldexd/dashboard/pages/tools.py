"""Serves the tool search."""

from fastapi import APIRouter, Response

from tooldexd.analysis.parameters import parameters
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PAGE_SIZE, ListPage, PageNumber
from tooldexd.reports.search import search_tools
from tooldexd.store.queries.lookup import find_server

router = APIRouter()

MAX_MATCHING_PARAMETERS = 5


@router.get("/tools")
def show_tools(
    page: CurrentPage, q: str = "", server: str = "", number: PageNumber = 1
) -> Response:
    with page.daemon.read() as db:
        for tried in (number, 1):
            skipped = (tried - 1) * PAGE_SIZE
            found = search_tools(db, q, server=server, at=page.at, cursor=skipped, limit=PAGE_SIZE)
            if found.tools or tried == 1:
                break
        return page.render(
            db,
            "tools",
            part=ListPage(found.tools, tried, found.total),
            server_id=find_server(db, server).id if server else "",
            matching_parameters=lambda tool: _matching_parameters(tool.input_schema, q),
        )


def _matching_parameters(schema: object, query: str) -> list[str]:
    """Name the parameters that match a query, which explains why the tool was found."""
    words = query.lower().split()
    return [
        each.name
        for each in (parameters(schema) if words else [])
        if any(word in f"{each.name} {each.description or ''}".lower() for word in words)
    ][:MAX_MATCHING_PARAMETERS]
