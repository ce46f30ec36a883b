"""Serves the tool search."""

from fastapi import APIRouter, Response

from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PAGE_SIZE, ListPage, PageNumber
from tooldexd.model.surface import EXTRA_SUBJECTS
from tooldexd.reports.search import matching_parameters, search_tools
from tooldexd.store.queries.lookup import find_server

router = APIRouter()

MAX_MATCHING_PARAMETERS = 5


@router.get("/tools")
def show_tools(
    page: CurrentPage, q: str = "", server: str = "", number: PageNumber = 1
) -> Response:
    with page.read() as moment:
        db = moment.db
        for tried in (number, 1):
            skipped = (tried - 1) * PAGE_SIZE
            found = search_tools(moment, q, server=server, cursor=skipped, limit=PAGE_SIZE)
            if found.tools or tried == 1:
                break
        return page.render(
            db,
            "tools",
            part=ListPage(found.tools, tried, found.total),
            extras={each: getattr(found, each.field) for each in EXTRA_SUBJECTS},
            gaps=found.gaps,
            server_id=find_server(db, server).id if server else "",
            matching_parameters=lambda tool: matching_parameters(tool, q)[:MAX_MATCHING_PARAMETERS],
        )
