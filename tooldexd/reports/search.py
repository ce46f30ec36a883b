"""Searches the tools, prompts and resource templates of all servers."""

from collections.abc import Sequence
from operator import attrgetter

from tooldexd.analysis.parameters import parameters
from tooldexd.analysis.search_query import parse_query
from tooldexd.analysis.search_text import search_line, search_text
from tooldexd.model.grouping import group_by
from tooldexd.model.surface import EXTRA_SUBJECTS, Subject
from tooldexd.reports import gaps
from tooldexd.reports.inventory import tool_fields
from tooldexd.reports.moment import Moment
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE
from tooldexd.reports.views.servers import FoundTool, ToolPage, ToolView
from tooldexd.store.queries import search
from tooldexd.store.queries.lookup import server_key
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
    found = group_by(
        search.find(db, terms, moment.past, server_key(db, server)), attrgetter("subject")
    )
    total = len(found.get(Subject.TOOL, ()))
    tools = found.get(Subject.TOOL, [])[offset : offset + limit]
    prompts, templates = (found.get(s, []) if terms and not offset else [] for s in EXTRA_SUBJECTS)
    shown = [*tools, *prompts, *templates]
    ids = {match.server_id for match in shown}
    missed = gaps.of_selection(moment, server) if server else gaps.of_machine(moment, also=ids)
    statuses = moment.statuses_of(ids)
    definitions = search.definitions(db, {match.definition_id for match in shown})

    def view(match: search.Match) -> FoundTool:
        status = statuses[match.server_id]
        return FoundTool(
            server_id=match.server_id,
            probe_status=status.state.status,
            overdue=status.overdue,
            **tool_fields(*definitions[match.definition_id]),
        )

    return ToolPage(
        tools=list(map(view, tools)),
        prompts=list(map(view, prompts)),
        resource_templates=list(map(view, templates)),
        total=total,
        next_cursor=offset + limit if offset + limit < total else None,
        gaps=missed,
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
