"""Every agent's access to every tool."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Literal

from pydantic import Field

from tooldexd.access.decide import Surfaces, ToolDecision
from tooldexd.access.hints import Destructive, destructive
from tooldexd.access.policies import Decisions, Policy, policies_of
from tooldexd.access.skipped_files import SkippedFileView, skipped_files
from tooldexd.access.snapshot import AccessSnapshot, Agent
from tooldexd.access.values import Access, Frozen
from tooldexd.model.gap import Gap
from tooldexd.model.guard import Hold


class DecidedBy(Frozen):
    # None for what the client does when no file says anything.
    file: str | None
    rule: str


class Cell(Frozen):
    effective_access: Access
    # None when the agent does not load the tool's server.
    decided_by: DecidedBy | None
    # Left out unless the guard is in force for the agent, and stops the tool.
    guard: Literal["held", "blocked"] | None = Field(None, exclude_if=lambda state: not state)


class MatrixHold(Frozen):
    state: Literal["held", "blocked"]
    reason: Hold
    # Some agent of the matrix has the guard in force for it.
    enforced: bool


class AgentName(Frozen):
    id: str
    name: str


class MatrixRow(Frozen):
    tools: dict[str, Cell]


class Matrix(Frozen):
    agents: list[AgentName]
    tools: list[str]
    # Those of `tools` that count as destructive, each with the reason.
    destructive: dict[str, Destructive]
    matrix: dict[str, MatrixRow]
    skipped_files: list[SkippedFileView]
    # Those of `tools` that the guard stops where it is in force. Empty for a time in the past.
    holds: dict[str, MatrixHold] = Field(default_factory=dict)
    gaps: Sequence[Gap] = ()


class MatrixPage(Matrix):
    """Some of the tools, for all the agents."""

    # The tools of all pages.
    total: int
    next_cursor: int | None


_NOT_LOADED = Cell(effective_access=Access.NOT_CONFIGURED, decided_by=None)


class MatrixSelection:
    """The agents and tools that some filters leave. Cells are built for one part at a time."""

    def __init__(
        self,
        snapshot: AccessSnapshot,
        surfaces: Surfaces,
        *,
        agents: Collection[str] | None = None,
        keep_tool: Callable[[str], bool] | None = None,
        access: Access | None = None,
        only_destructive: bool = False,
    ) -> None:
        """Apply the filters. `agents` holds exact ids; `keep_tool` gets `<server id>/<tool name>`.

        With `access`, a tool is kept if any of the agents has that access to it.
        """
        self.agents = [agent for agent in snapshot.agents if agents is None or agent.id in agents]
        self._policies, decisions = policies_of(snapshot), Decisions(surfaces)
        users = Counter(p for agent in self.agents for p in self._policies.of(agent).values())
        self._decided: dict[str, dict[Policy, ToolDecision]] = defaultdict(dict)
        for policy in users:
            for decision in decisions[policy]:
                self._decided[f"{policy.server.id}/{decision.name}"][policy] = decision
        self.tools: list[str] = []
        self.destructive: dict[str, Destructive] = {}
        # Of the tools that `access` alone leaves out, how many some agent has each access to.
        self.left_out: Counter[Access] = Counter()
        for key in sorted(filter(keep_tool, self._decided)):
            *_, last = decided = self._decided[key].values()
            reason = destructive(last.name, last.tool)
            if only_destructive and not reason:
                continue
            had = {decision.access for decision in decided}
            if sum(users[policy] for policy in self._decided[key]) < len(self.agents):
                had.add(Access.NOT_CONFIGURED)
            if access and access not in had:
                self.left_out.update(had)
                continue
            self.tools.append(key)
            self.destructive |= {key: reason} if reason else {}

    def loading_agents(self) -> list[Agent]:
        """List the agents that load any of the tools."""
        policies = {policy for key in self.tools for policy in self._decided[key]}
        return [a for a in self.agents if not policies.isdisjoint(self._policies.of(a).values())]

    def view(self, tools: Sequence[str] | None = None) -> Matrix:
        """Build the cells of some of the tools, by default of all."""
        tools, agents = self.tools if tools is None else tools, self.agents
        cells: dict[Policy, dict[str, Cell]] = defaultdict(dict)
        for key in tools:
            for policy, decision in self._decided[key].items():
                cells[policy][key] = _cell(decision.access, decision.rule.file, decision.rule.text)
        rows = {agent.id: dict.fromkeys(tools, _NOT_LOADED) for agent in agents}
        for policy, own in cells.items():
            for agent in (agent for agent in policy.agents if agent.id in rows):
                rows[agent.id].update(own)
        return Matrix(
            agents=[AgentName(id=agent.id, name=agent.name) for agent in agents],
            tools=list(tools),
            destructive={key: self.destructive[key] for key in tools if key in self.destructive},
            matrix={agent_id: MatrixRow(tools=row) for agent_id, row in rows.items()},
            skipped_files=list(skipped_files(agents).values()),
        )


def decided_by(decision: ToolDecision) -> DecidedBy:
    return DecidedBy(file=decision.rule.file, rule=decision.rule.text)


# The tools that one rule decides share one cell.
@lru_cache(maxsize=1024)
def _cell(access: Access, file: str | None, rule: str) -> Cell:
    return Cell(effective_access=access, decided_by=DecidedBy(file=file, rule=rule))
