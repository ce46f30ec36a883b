"""Who hands work to whom, and the loops in that."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal

from pydantic import ConfigDict, Field

from tooldexd.access.declared import Delegation
from tooldexd.access.matrix import AgentName
from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.access.values import AgentKind, Frozen
from tooldexd.model.gap import Gap

# Twenty agents that all delegate to each other have a million loops. Nobody reads that many.
MAX_LOOPS = 500
# Paths tried before the search gives up: a few tenths of a second.
MAX_STEPS = 200_000

Graph = Mapping[str, list[str]]
Loop = tuple[str, ...]


class Edge(Frozen):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    from_: str = Field(alias="from")
    to: str
    intentional: bool


class LoopIssue(Frozen):
    type: Literal["bidirectional", "circular", "cycle"]
    agents: list[str]
    path: list[str]
    intentional: bool


class Orchestration(Frozen):
    edges: list[Edge]
    issues: list[LoopIssue]
    total_issues: int
    circular_count: int
    bidirectional_count: int
    cycle_count: int
    agents: list[AgentName]
    # The search stopped at its limit. The shortest loops are the ones listed.
    truncated: bool
    gaps: Sequence[Gap] = ()


def orchestration_view(snapshot: AccessSnapshot) -> Orchestration:
    agents = [a for a in snapshot.agents if a.kind is AgentKind.DECLARED and not a.conflicted]
    links = {agent.id: agent.declared.orchestration or Delegation() for agent in agents}
    graph = {
        source: sorted((set(link.can_delegate_to) & links.keys()) - {source})
        for source, link in sorted(links.items())
    }
    intended = {(a, b): a in links[b].receives_from for a in graph for b in graph[a]}
    search = _LoopSearch(graph)
    by_members: dict[frozenset[str], LoopIssue] = {}
    for loop in search.shortest_first():
        issue = _issue(loop, all(intended[edge] for edge in pairwise(loop)))
        known = by_members.setdefault(frozenset(loop), issue)
        # Of several loops through the same agents, one that nobody meant is the one to show.
        if known.intentional and not issue.intentional:
            by_members[frozenset(loop)] = issue
        if len(by_members) > MAX_LOOPS:
            break
    issues = list(by_members.values())[:MAX_LOOPS]
    counts = Counter(issue.type for issue in issues)
    return Orchestration(
        edges=[Edge(from_=a, to=b, intentional=meant) for (a, b), meant in intended.items()],
        issues=issues,
        total_issues=len(issues),
        circular_count=counts["circular"],
        bidirectional_count=counts["bidirectional"],
        cycle_count=counts["cycle"],
        agents=[AgentName(id=agent.id, name=agent.name) for agent in agents],
        truncated=search.gave_up or len(by_members) > MAX_LOOPS,
    )


def _issue(loop: Loop, intentional: bool) -> LoopIssue:
    members = sorted(set(loop))
    return LoopIssue(
        type="cycle" if len(members) > 2 else "bidirectional" if intentional else "circular",
        agents=members,
        path=list(loop),
        intentional=intentional,
    )


class _LoopSearch:
    """Finds each loop once, from its first agent in sorted order."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._callers: dict[str, list[str]] = {agent: [] for agent in graph}
        for source, targets in graph.items():
            for target in targets:
                self._callers[target].append(source)
        self.gave_up = False

    def shortest_first(self) -> Iterator[Loop]:
        way_back = {start: self._leading_to(start) for start in self._graph}
        paths: list[Loop] = [(start,) for start in self._graph]
        steps = 0
        while paths:
            yield from ((*p, p[0]) for p in paths if p[0] in self._graph[p[-1]])
            longer: list[Loop] = []
            for path in paths:
                onward = self._graph[path[-1]]
                steps += len(onward)
                if steps > MAX_STEPS:
                    self.gave_up = True
                    break
                longer += [(*path, a) for a in onward if a in way_back[path[0]] and a not in path]
            paths = longer

    def _leading_to(self, start: str) -> set[str]:
        """Find the later agents from which `start` can be reached. No other is on its loops."""
        found: set[str] = set()
        waiting = [start]
        while waiting:
            new = {a for a in self._callers[waiting.pop()] if a > start and a not in found}
            found |= new
            waiting += new
        return found
