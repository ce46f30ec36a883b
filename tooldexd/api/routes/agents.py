"""Serves the agents, and what they may call."""

from typing import Annotated

from fastapi import APIRouter, Query

from tooldexd.access import views
from tooldexd.api.parameters import At, Daemon, Name
from tooldexd.judging.access_state import access_state, find_agent, rules_as_of
from tooldexd.store.queries.lookup import find_server

router = APIRouter(tags=["agents"])


@router.get("/agents")
def list_agents(daemon: Daemon, at: At) -> views.AgentList:
    """List every agent, with the servers that it loads."""
    with daemon.read() as db:
        state = access_state(db, at)
    return views.agents_view(state.snapshot, state.surfaces)


@router.get("/agents/{id:path}")
def show_agent(daemon: Daemon, name: Name, at: At) -> views.AgentDetail:
    """Show one agent, with its access to each tool and the rule that decides it."""
    with daemon.read() as db:
        state = access_state(db, at)
    return views.agent_view(state.snapshot, state.surfaces, find_agent(state.snapshot, name, at))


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
) -> views.Matrix:
    """Show every agent's access to every tool."""
    with daemon.read() as db:
        state = access_state(db, at)
        prefix = f"{find_server(db, server).id}/" if server else ""
    return views.matrix_view(
        state.snapshot,
        state.surfaces,
        agents=[find_agent(state.snapshot, name, at) for name in agent] if agent else None,
        keep_tool=lambda key: key.startswith(prefix) and q.lower() in key.lower(),
        access=access,
        only_destructive=destructive,
    )


@router.get("/conflicts")
def list_conflicts(daemon: Daemon, at: At) -> views.Conflicts:
    """List the ids that several files of a manifest define."""
    with daemon.read() as db:
        return views.conflicts_view(rules_as_of(db, at))


@router.get("/orchestration")
def orchestration(daemon: Daemon, at: At) -> views.Orchestration:
    """Show who delegates to whom, and the loops in that."""
    with daemon.read() as db:
        return views.orchestration_view(rules_as_of(db, at))
