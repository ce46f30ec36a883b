"""Every agent's access to every tool."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

from pydantic import Field

from tooldexd.access.decide import Surfaces, ToolDecision, tool_decisions
from tooldexd.access.hints import Destructive, destructive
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


_NOT_LOADED = Cell(effective_access=Access.NOT_CONFIGURED, decided_by=None)


def matrix_view(
    snapshot: AccessSnapshot,
    surfaces: Surfaces,
    *,
    agents: Collection[str] | None = None,
    keep_tool: Callable[[str], bool] | None = None,
    access: Access | None = None,
    only_destructive: bool = False,
) -> Matrix:
    """Build the matrix. `agents` holds exact ids; `keep_tool` gets `<server id>/<tool name>`.

    With `access`, a tool is kept if any of the agents has that access to it.
    """
    chosen = [agent for agent in snapshot.agents if agents is None or agent.id in agents]
    tools: dict[str, ToolDecision] = {}
    rows = {agent.id: _cells(agent, surfaces, tools) for agent in chosen}
    reasons = {
        key: destructive(tools[key].name, tools[key].tool)
        for key in sorted(filter(keep_tool, tools))
        if access is None
        or any(row.get(key, _NOT_LOADED).effective_access is access for row in rows.values())
    }
    keys = [key for key, reason in reasons.items() if reason or not only_destructive]
    return Matrix(
        agents=[AgentName(id=agent.id, name=agent.name) for agent in chosen],
        tools=keys,
        destructive={key: reason for key, reason in reasons.items() if reason},
        matrix={
            agent_id: MatrixRow(tools={key: row.get(key, _NOT_LOADED) for key in keys})
            for agent_id, row in rows.items()
        },
        skipped_files=list(skipped_files(chosen).values()),
    )


def decided_by(decision: ToolDecision) -> DecidedBy:
    return DecidedBy(file=decision.rule.file, rule=decision.rule.text)


def _cells(agent: Agent, surfaces: Surfaces, tools: dict[str, ToolDecision]) -> dict[str, Cell]:
    """Decide about each tool of the agent, and add it to `tools`.

    Tools that one rule decides share one cell.
    """
    shared: dict[tuple[Access, str | None, str], Cell] = {}
    cells = {}
    for server in agent.servers:
        for decision in tool_decisions(agent, server, surfaces.get(server.id)):
            key = (decision.access, decision.rule.file, decision.rule.text)
            if key not in shared:
                shared[key] = Cell(
                    effective_access=decision.access, decided_by=decided_by(decision)
                )
            tool_key = f"{server.id}/{decision.name}"
            cells[tool_key], tools[tool_key] = shared[key], decision
    return cells
