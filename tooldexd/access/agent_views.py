"""The list of agents, and one agent in full."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Annotated, Any

from tooldexd.access.conflicts import conflicts_view
from tooldexd.access.decide import Surfaces, ToolDecision
from tooldexd.access.declared import AgentFields, Metadata, PolicyEngine, ToolFields
from tooldexd.access.findings import findings_from
from tooldexd.access.hints import Destructive, destructive
from tooldexd.access.matrix import DecidedBy, decided_by
from tooldexd.access.policies import Decisions, Policy, policies_of
from tooldexd.access.skipped_files import SkippedFileView, skipped_files
from tooldexd.access.snapshot import AccessSnapshot, Agent
from tooldexd.access.values import Access, AgentKind, Frozen
from tooldexd.analysis.tokens import surface_tokens, tool_tokens
from tooldexd.model.change import Finding
from tooldexd.model.gap import Gap
from tooldexd.model.surface import Surface
from tooldexd.schema_name import SchemaName


class AgentServer(Frozen):
    id: str
    name: str
    # The tools that the model is told of, and their estimated cost with the server's instructions.
    tool_count: int
    tokens: int
    # False when the server's tools are not known, because it was never listed.
    listed: bool


class AgentTool(ToolFields):
    effective_access: Access
    decided_by: DecidedBy
    destructive: Destructive | None
    tokens: int


class AgentServerDetail(AgentServer):
    tools: list[AgentTool]


class _AgentHead(Frozen):
    id: str
    name: str
    kind: AgentKind
    client: str
    project_path: str | None
    conflicted: bool
    skipped_files: list[SkippedFileView]
    total_tools: int
    tokens: int
    # By default its client sends a tool's definition only once the model looks for it.
    loads_on_demand: bool = False


class AgentSummary(AgentFields, _AgentHead):
    servers: list[AgentServer]


class AgentDetail(AgentFields, _AgentHead):
    # The costliest first.
    servers: list[AgentServerDetail]
    findings: list[Annotated[Finding, SchemaName("AgentFinding")]]
    # Of the manifest that declares the agent.
    metadata: Metadata | None
    policy_engines: list[PolicyEngine]
    gaps: Sequence[Gap] = ()


class AgentList(Frozen):
    agents: list[AgentSummary]
    total: int
    conflict_errors: int
    conflict_warnings: int
    gaps: Sequence[Gap] = ()


def agents_view(snapshot: AccessSnapshot, surfaces: Surfaces) -> AgentList:
    policies, decisions = policies_of(snapshot), Decisions(surfaces)
    costs = _TokenCosts()
    summaries = {policy: _server(policy, decisions, costs) for policy in policies.all}
    agents = []
    for agent in snapshot.agents:
        servers = [summaries[policy] for policy in policies.of(agent).values()]
        agents.append(AgentSummary(**_shared_fields(agent, servers), servers=servers))
    conflicts = conflicts_view(snapshot)
    return AgentList(
        agents=agents,
        total=len(agents),
        conflict_errors=conflicts.total_errors,
        conflict_warnings=conflicts.total_warnings,
    )


def agent_view(snapshot: AccessSnapshot, surfaces: Surfaces, agent_id: str) -> AgentDetail:
    """Describe one agent. Raises KeyError unless the id is exact, as `match_agents` gives it."""
    agent = {agent.id: agent for agent in snapshot.agents}[agent_id]
    policies, decisions = policies_of(snapshot), Decisions(surfaces)
    costs = _TokenCosts()
    servers = [
        AgentServerDetail(
            **dict(_server(policy, decisions, costs)), tools=_tools(policy, decisions, costs)
        )
        for policy in policies.of(agent).values()
    ]
    servers.sort(key=lambda server: -server.tokens)
    manifest = next((each for each in snapshot.manifests if each.file == agent.manifest), None)
    return AgentDetail(
        **_shared_fields(agent, list(servers)),
        servers=servers,
        findings=[f for f in findings_from(policies, decisions) if agent_id in f.agent_ids],
        metadata=manifest.metadata if manifest else None,
        policy_engines=list(manifest.policy_engines) if manifest else [],
    )


def match_agents(snapshot: AccessSnapshot, text: str) -> list[str]:
    """List the ids that the text can mean: an exact id, or else a short form or a name."""
    if any(agent.id == text for agent in snapshot.agents):
        return [text]
    return [agent.id for agent in snapshot.agents if _loosely(text) in _short_forms(agent)]


def _loosely(text: str) -> str:
    return text.casefold().replace("-", "_")


def _short_forms(agent: Agent) -> set[str]:
    stem, suffixes = agent.id, {""}
    if agent.project_path:
        folder = PurePath(agent.project_path).name
        stem, at_folder, digest = agent.id.rpartition(f"@{folder}")
        suffixes |= {at_folder, at_folder + digest}
    stems = {stem, stem.partition(":")[2] or stem}
    return {_loosely(form) for form in (agent.name, *(a + b for a in stems for b in suffixes))}


class _TokenCosts:
    """Estimates each tool's tokens once, however many policies its server has."""

    def __init__(self) -> None:
        self._by_identity: dict[int, int] = {}

    def of(self, decision: ToolDecision) -> int:
        if (tool := decision.tool) is None or not decision.offered:
            return 0
        if id(tool) not in self._by_identity:
            self._by_identity[id(tool)] = tool_tokens(tool)
        return self._by_identity[id(tool)]


def _server(policy: Policy, decisions: Decisions, costs: _TokenCosts) -> AgentServer:
    server, decided = policy.server, decisions[policy]
    surface = decisions.surfaces.get(server.id)
    instructions = surface_tokens(Surface(instructions=surface.instructions)) if surface else 0
    return AgentServer(
        id=server.id,
        name=server.name,
        tool_count=sum(decision.offered for decision in decided),
        tokens=instructions + sum(map(costs.of, decided)),
        listed=surface is not None,
    )


def _tools(policy: Policy, decisions: Decisions, costs: _TokenCosts) -> list[AgentTool]:
    declared = {tool.name: dict(tool) for tool in policy.server.declared_tools}
    return [
        AgentTool(
            **declared.get(decision.name, {"name": decision.name}),
            effective_access=decision.access,
            decided_by=decided_by(decision),
            destructive=destructive(decision.name, decision.tool),
            tokens=costs.of(decision),
        )
        for decision in decisions[policy]
    ]


def _shared_fields(agent: Agent, servers: list[AgentServer]) -> dict[str, Any]:
    return {
        **dict(agent.declared),
        "id": agent.id,
        "name": agent.name,
        "kind": agent.kind,
        "client": agent.client,
        "project_path": agent.project_path,
        "conflicted": agent.conflicted,
        "skipped_files": list(skipped_files([agent]).values()),
        "total_tools": sum(server.tool_count for server in servers),
        "tokens": sum(server.tokens for server in servers),
    }
