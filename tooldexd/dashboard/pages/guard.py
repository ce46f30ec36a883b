"""Serves the guard's state, and what the clients' logs show to be called."""

from collections import defaultdict

from fastapi import APIRouter, Response

from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PageNumber, paginate

router = APIRouter()


@router.get("/guard")
def show_guard(page: CurrentPage, number: PageNumber = 1) -> Response:
    with page.read() as moment:
        if page.at:
            return page.render(moment.db, "only_now", tab="Agents")
        status = page.daemon.guard(moment).status()
        alike = defaultdict(list)
        for each in status.holds:
            alike[each.name, each.tool, each.reason].append(each)
        part = paginate(list(alike.values()), number)
        return page.render(moment.db, "guard", status=status, part=part, gaps=status.gaps)


@router.get("/usage")
def show_usage(page: CurrentPage, read: bool = False, since: str = "") -> Response:
    daemon, is_asked = page.daemon, read and page.signed_in and not page.at
    usage = daemon.usage(None, daemon.when(since)) if is_asked else None
    tools = defaultdict(list)
    for each in usage.tools if usage else ():
        tools[each.server_id].append(each)
    with page.read() as moment:
        if page.at:
            return page.render(moment.db, "only_now", tab="Agents")
        gaps = usage.gaps if usage else []
        return page.render(moment.db, "usage", usage=usage, tools=tools, gaps=gaps)
