"""Serves the agents, and what they may call."""

from typing import Annotated

from fastapi import APIRouter, Query

from tooldexd.access import views
from tooldexd.api.parameters import At, Cursor, Daemon, Name
from tooldexd.reports import agents
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE

router = APIRouter(tags=["agents"])


@router.get("/agents")
def list_agents(daemon: Daemon, at: At) -> views.AgentList:
    """List every agent, with the servers that it loads."""
    with daemon.moment(at) as moment:
        return agents.list_agents(moment)


@router.get("/agents/{id:path}")
def show_agent(daemon: Daemon, name: Name, at: At) -> views.AgentDetail:
    """Show one agent, with its access to each tool and the rule that decides it."""
    with daemon.moment(at) as moment:
        return agents.show_agent(moment, name)


@router.get("/policy/matrix")
def policy_matrix(
    daemon: Daemon,
    at: At,
    agent: Annotated[list[str] | None, Query(description="Only these agents.")] = None,
    server: str | None = None,
    q: Annotated[str, Query(description="Only tools whose key holds this text.")] = "",
    access: Annotated[
        views.Access | None, Query(description="Only tools to which an agent has this access.")
    ] = None,
    destructive: Annotated[bool, Query(description="Only destructive tools.")] = False,
    limit: Annotated[
        int | None, Query(ge=1, le=MAX_PAGE_SIZE, description="Tools in a page. Default: all.")
    ] = None,
    cursor: Cursor = None,
) -> views.MatrixPage | views.Matrix:
    """Show every agent's access to every tool. With `limit` or `cursor`, a page of the tools."""
    with daemon.moment(at) as moment:
        selection, gaps = agents.select_matrix(
            moment,
            agents=agent or (),
            server=server,
            query=q,
            access=access,
            only_destructive=destructive,
        )
        total, start = len(selection.tools), cursor or 0
        is_paged = limit is not None or cursor is not None
        end = start + (limit or DEFAULT_PAGE_SIZE) if is_paged else total
        view = daemon.guard(moment).in_matrix(selection.view(selection.tools[start:end]))
    view = view.model_copy(update={"gaps": gaps})
    if not is_paged:
        return view
    return views.MatrixPage(**dict(view), total=total, next_cursor=end if end < total else None)


@router.get("/conflicts")
def list_conflicts(daemon: Daemon, at: At) -> views.Conflicts:
    """List the ids that several files of a manifest define."""
    with daemon.moment(at) as moment:
        return agents.list_conflicts(moment)


@router.get("/orchestration")
def orchestration(daemon: Daemon, at: At) -> views.Orchestration:
    """Show who delegates to whom, and the loops in that."""
    with daemon.moment(at) as moment:
        return agents.show_delegation(moment)
