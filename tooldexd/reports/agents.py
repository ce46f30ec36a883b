"""Answers about agents: the views of the `access` package, each with its gaps."""

from collections.abc import Sequence

from tooldexd.access import views
from tooldexd.access.snapshot import Agent
from tooldexd.clients.registry import BY_AGENT_KIND
from tooldexd.judging.access_state import find_agent, surfaces_by_entry
from tooldexd.model.gap import Gap
from tooldexd.reports import gaps
from tooldexd.reports.dismissals import not_dismissed
from tooldexd.reports.gaps.agents import also_unasked
from tooldexd.reports.moment import Moment
from tooldexd.store.queries.lookup import find_server


def list_agents(moment: Moment) -> views.AgentList:
    view = views.agents_view(moment.rules, surfaces_by_entry(moment.db, moment.past))
    agents = [each.model_copy(update=_on_demand(each.client)) for each in view.agents]
    return view.model_copy(update={"gaps": gaps.of_agents(moment), "agents": agents})


def show_agent(moment: Moment, text: str) -> views.AgentDetail:
    (agent,) = find_agents(moment, [text])
    view = views.agent_view(moment.rules, surfaces_by_entry(moment.db, moment.past), agent.id)
    findings = not_dismissed(moment.db, view.findings)
    found = {"gaps": gaps.of_agent(moment, agent), "findings": findings}
    return view.model_copy(update={**found, **_on_demand(agent.client)})


def select_matrix(
    moment: Moment,
    *,
    agents: Sequence[str] = (),
    server: str | None = None,
    query: str = "",
    access: views.Access | None = None,
    only_destructive: bool = False,
) -> tuple[views.MatrixSelection, list[Gap]]:
    """Select from the matrix, by default all agents and servers. Each is named as a user would."""
    server_id = find_server(moment.db, server).id if server else None
    prefix = f"{server_id}/" if server_id else ""
    chosen = find_agents(moment, agents) if agents else None
    selection = views.MatrixSelection(
        moment.rules,
        surfaces_by_entry(moment.db, moment.past),
        agents=[agent.id for agent in chosen] if chosen else None,
        keep_tool=lambda key: key.startswith(prefix) and query.lower() in key.lower(),
        access=access,
        only_destructive=only_destructive,
    )
    missed = gaps.of_agents(moment, chosen, server_id)
    if access is views.Access.ALLOWED:
        missed += filter(None, [also_unasked(selection.left_out)])
    return selection, missed


def list_conflicts(moment: Moment) -> views.Conflicts:
    return views.conflicts_view(moment.rules).model_copy(update={"gaps": gaps.of_conflicts(moment)})


def show_delegation(moment: Moment) -> views.Orchestration:
    view = views.orchestration_view(moment.rules)
    return view.model_copy(update={"gaps": gaps.of_delegation(moment, truncated=view.truncated)})


def find_agents(moment: Moment, texts: Sequence[str]) -> list[Agent]:
    ids = {find_agent(moment.rules, text, moment.past) for text in texts}
    return [agent for agent in moment.rules.agents if agent.id in ids]


def _on_demand(kind: str) -> dict[str, bool]:
    return {"loads_on_demand": kind in BY_AGENT_KIND and BY_AGENT_KIND[kind].loads_on_demand}
