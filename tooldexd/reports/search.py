"""Searches the tools of all servers."""

from datetime import datetime

from sqlmodel import Session

from tooldexd.reports.inventory import tool_fields
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE
from tooldexd.reports.views.servers import FoundTool, ToolPage
from tooldexd.store.queries import surfaces
from tooldexd.store.queries.lookup import server_key

# Each word is a condition in one SQL statement.
MAX_SEARCH_WORDS = 16


def search_tools(
    db: Session,
    query: str = "",
    *,
    server: str | None = None,
    at: datetime | None = None,
    cursor: int | None = None,
    limit: int = DEFAULT_PAGE_SIZE,
) -> ToolPage:
    """Find tools with every word in their name, description or parameters, by name first."""
    words = list(dict.fromkeys(query.lower().split()))[:MAX_SEARCH_WORDS]
    offset = cursor or 0
    matches, total = surfaces.search(
        db, words, at=at, server_key=server_key(db, server), offset=offset, limit=limit
    )
    return ToolPage(
        tools=[FoundTool(server_id=m.server_id, **tool_fields(m.tool, m.tokens)) for m in matches],
        total=total,
        next_cursor=offset + limit if offset + limit < total else None,
    )
