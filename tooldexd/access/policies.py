"""Groups the agents that decide alike about a server's tools, so that they share the work.

With hundreds of projects, nearly every agent has the same servers and the same rules for them.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from tooldexd.access.decide import Surfaces, ToolDecision, can_apply, tool_decisions
from tooldexd.access.snapshot import AccessSnapshot, Agent, LoadedServer, Rule
from tooldexd.model.surface import Surface


@dataclass(frozen=True, slots=True, eq=False)
class Policy:
    """One server, with the agents that have the same rules for it and name its tools alike."""

    server: LoadedServer
    agents: list[Agent] = field(default_factory=list)

    @property
    def agent_ids(self) -> list[str]:
        return [agent.id for agent in self.agents]

    def decide(self, surface: Surface | None) -> list[ToolDecision]:
        return tool_decisions(self.agents[0], self.server, surface)


class Policies:
    """The policies of some agents, which may be from several snapshots."""

    def __init__(self, agents: Iterable[Agent]) -> None:
        self.agents = list(agents)
        self._servers = list({id(s): s for agent in self.agents for s in agent.servers}.values())
        self._numbers: dict[Hashable, int] = {}
        self._reach: dict[Rule, list[LoadedServer]] = {}
        self._policies: dict[Hashable, Policy] = {}
        self._by_agent = {id(agent): self._add(agent) for agent in self.agents}
        self._by_server: dict[str, list[Policy]] = defaultdict(list)
        for policy in self.all:
            self._by_server[policy.server.id].append(policy)

    @property
    def all(self) -> Iterable[Policy]:
        return self._policies.values()

    def of(self, agent: Agent) -> dict[str, Policy]:
        """Return an agent's policies by entry id, in the order of its servers."""
        return self._by_agent[id(agent)]

    def for_server(self, server_id: str) -> list[Policy]:
        return self._by_server.get(server_id, [])

    def reached_by(self, rule: Rule) -> list[LoadedServer]:
        """List the servers, of any agent, to some tool of which a rule can apply."""
        if (known := self._reach.get(rule)) is None:
            known = self._reach[rule] = [s for s in self._servers if can_apply(rule, s)]
        return known

    def _add(self, agent: Agent) -> dict[str, Policy]:
        rules: dict[int, list[int]] = defaultdict(list)
        for rule in (rule for rule in agent.rules if rule.subagent in (None, agent.name)):
            number = self._number(rule)
            for server in self.reached_by(rule):
                rules[id(server)].append(number)
        naming = (agent.cleans_names, agent.keeps_characters, agent.max_name_length)
        common = self._number((agent.fallback, agent.keeps_apart, naming))
        own = {}
        for server in agent.servers:
            key = (server, common, *rules.get(id(server), ()))
            if (policy := self._policies.get(key)) is None:
                policy = self._policies[key] = Policy(server)
            policy.agents.append(agent)
            own[server.id] = policy
        return own

    def _number(self, value: Hashable) -> int:
        """Give equal values one number, which is far quicker to compare."""
        return self._numbers.setdefault(value, len(self._numbers))


class Decisions(dict[Policy, list[ToolDecision]]):
    """What each policy decides about its server's tools, worked out when first asked for."""

    def __init__(self, surfaces: Surfaces) -> None:
        self.surfaces = surfaces

    def __missing__(self, policy: Policy) -> list[ToolDecision]:
        decided = self[policy] = policy.decide(self.surfaces.get(policy.server.id))
        return decided


def policies_of(snapshot: AccessSnapshot) -> Policies:
    """Return the policies of a snapshot's agents. Those of the last few snapshots are kept."""
    return _policies_of(id(snapshot), snapshot)


# Agents are looked up by identity, so an equal snapshot must not get another's policies.
@lru_cache(maxsize=4)
def _policies_of(_identity: int, snapshot: AccessSnapshot) -> Policies:
    return Policies(snapshot.agents)
