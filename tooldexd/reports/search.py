"""Searches the tools, prompts and resource templates of all servers."""

from collections.abc import Sequence
from functools import partial

from tooldexd.analysis.parameters import parameters
from tooldexd.analysis.search_query import parse_query
from tooldexd.analysis.search_text import search_line, search_text
from tooldexd.model.surface import EXTRA_SUBJECTS
from tooldexd.reports import gaps
from tooldexd.reports.entry_status import EntryStatus
from tooldexd.reports.inventory import tool_fields
from tooldexd.reports.moment import Moment
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE
from tooldexd.reports.views.servers import FoundTool, ToolPage, ToolView
from tooldexd.store.queries.lookup import server_key
from tooldexd.store.queries.search import ToolMatch, find_tools
from tooldexd.store.search_index import match_texts


def search_tools(
    moment: Moment,
    query: str = "",
    *,
    server: str | None = None,
    cursor: int | None = None,
    limit: int = DEFAULT_PAGE_SIZE,
) -> ToolPage:
    """Find the tools that have every word and quoted phrase, those that are named so first."""
    db, offset, terms = moment.db, cursor or 0, parse_query(query)
    find = partial(find_tools, db, terms, at=moment.past, server_key=server_key(db, server))
    matches, total = find(offset=offset, limit=limit)
    prompts, templates = (
        find(subject=subject, offset=0, limit=None)[0] if terms and not offset else []
        for subject in EXTRA_SUBJECTS
    )
    ids = {match.server_id for match in (*matches, *prompts, *templates)}
    missed = gaps.of_selection(moment, server) if server else gaps.of_machine(moment, also=ids)
    statuses = moment.statuses_of(ids)
    return ToolPage(
        tools=[_found_tool(match, statuses[match.server_id]) for match in matches],
        prompts=[_found_tool(match, statuses[match.server_id]) for match in prompts],
        resource_templates=[_found_tool(match, statuses[match.server_id]) for match in templates],
        total=total,
        next_cursor=offset + limit if offset + limit < total else None,
        gaps=missed,
    )


def _found_tool(match: ToolMatch, status: EntryStatus) -> FoundTool:
    return FoundTool(
        server_id=match.server_id,
        probe_status=status.state.status,
        overdue=status.overdue,
        **tool_fields(match.tool, match.tokens),
    )


def filter_tools(tools: Sequence[ToolView], query: str) -> list[ToolView]:
    """Keep, in their order, the tools that a search would find. They may be from a catalog."""
    if not (terms := parse_query(query)):
        return list(tools)
    found = match_texts((search_text(tool.definition) for tool in tools), terms)
    return [tools[position] for position in sorted(set.intersection(*found))]


def matching_parameters(tool: ToolView, query: str) -> list[str]:
    """Name the parameters that have any term of a query, which explains why a tool was found."""
    if not (terms := parse_query(query)):
        return []
    listed = parameters(tool.input_schema)
    texts = (search_line([each.name, each.description, *each.values]) for each in listed)
    return [listed[position].name for position in sorted(set.union(*match_texts(texts, terms)))]
