"""Serves every agent's access to every tool, with tools as rows and agents as columns."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from tooldexd.access.matrix import MatrixHold
from tooldexd.access.policies import policies_of
from tooldexd.access.views import Access, Cell, Destructive
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PageNumber, paginate
from tooldexd.judging.access_state import find_agent
from tooldexd.reports.agents import select_matrix
from tooldexd.store.queries.lookup import find_server

router = APIRouter()

ROWS_PER_PAGE = 100
COLUMNS_PER_PAGE = 40


@dataclass(frozen=True, slots=True)
class ToolRow:
    server_id: str
    tool: str
    destructive: Destructive | None
    hold: MatrixHold | None
    cells: list[Cell]


@router.get("/matrix")
def show_matrix(
    page: CurrentPage,
    q: str = "",
    agent: str = "",
    server: str = "",
    access: Access | Literal[""] = "",
    destructive: bool = False,
    number: PageNumber = 1,
    columns: Annotated[int, Query(ge=1, le=10**6)] = 1,
) -> Response:
    with page.read() as moment:
        db, snapshot = moment.db, moment.rules
        server_id = find_server(db, server).id if server else ""
        agent_id = find_agent(snapshot, agent, page.at) if agent else ""
        selection, gaps = select_matrix(
            moment,
            agents=[agent_id] if agent_id else (),
            server=server_id,
            query=q,
            access=access or None,
            only_destructive=destructive,
        )
        # A column of nothing but empty cells would only push the others out of sight.
        across = paginate(selection.loading_agents(), columns, COLUMNS_PER_PAGE)
        part = paginate(selection.tools, number, ROWS_PER_PAGE)
        # Of all agents, since a hold says whether it is enforced in any.
        view = page.daemon.guard(moment).in_matrix(selection.view(part.rows))
        server_ids = {policy.server.id for policy in policies_of(snapshot).all}
        rows = [
            ToolRow(
                *_split(key, server_ids),
                view.destructive.get(key),
                view.holds.get(key),
                [view.matrix[each.id].tools[key] for each in across.rows],
            )
            for key in part.rows
        ]
        return page.render(
            db,
            "matrix",
            part=part,
            across=across,
            shown_cells=[cell for row in rows for cell in row.cells],
            gaps=gaps,
            server_id=server_id,
            agent_id=agent_id,
            groups=[(key, list(alike)) for key, alike in groupby(rows, lambda row: row.server_id)],
            agents={each.id: each for each in snapshot.agents},
            destructive_count=len(selection.destructive),
            only_destructive=destructive,
        )


def _split(key: str, server_ids: Collection[str]) -> tuple[str, str]:
    """Split a matrix key into a server's id and a tool's name, which can both hold slashes."""
    cut = max(n for n, letter in enumerate(key) if letter == "/" and key[:n] in server_ids)
    return key[:cut], key[cut + 1 :]
