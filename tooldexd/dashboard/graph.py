"""Lays the delegation graph out in columns, with work flowing from left to right."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from tooldexd.access.views import Orchestration
from tooldexd.model.text import one_line

MIN_NODE_WIDTH, LINE_HEIGHT, PADDING = 148, 18, 10
MAX_LINE_LENGTH = 24
GUTTER, ROW_GAP, MARGIN, LANE_GAP = 72, 30, 40, 14


@dataclass(frozen=True, slots=True)
class GraphNode:
    id: str
    name: str
    # The name's lines, each with the y of its middle.
    lines: list[tuple[str, int]]
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class GraphArrow:
    source: GraphNode
    target: GraphNode
    path: str
    intentional: bool
    # Whether it is part of a loop that is not intentional.
    unintended_loop: bool


@dataclass(frozen=True, slots=True)
class GraphLayout:
    nodes: list[GraphNode]
    arrows: list[GraphArrow]
    width: int
    height: int


def draw(view: Orchestration, label: Callable[[str], str]) -> GraphLayout | None:
    """Position the agents and the arrows between them.

    Agents that neither give nor take work are left out. Every box is as large as the largest
    label needs.
    """
    if not view.edges:
        return None
    columns = _columns([(edge.from_, edge.to) for edge in view.edges])
    wrapped = {agent: _wrap(label(agent)) for agent in columns}
    widest = max(_text_width(line) for lines in wrapped.values() for line in lines)
    node_width = max(MIN_NODE_WIDTH, widest + 2 * PADDING)
    node_height = max(map(len, wrapped.values())) * LINE_HEIGHT + 2 * PADDING
    heights, rows, nodes = Counter(columns.values()), Counter[int](), {}
    tallest, pitch = max(heights.values()), node_height + ROW_GAP
    for agent, column in columns.items():
        y = MARGIN // 2 + rows[column] * pitch + (tallest - heights[column]) * pitch // 2
        x = MARGIN + column * (node_width + GUTTER)
        first = y + (node_height - (len(wrapped[agent]) - 1) * LINE_HEIGHT) // 2
        lines = [(line, first + n * LINE_HEIGHT) for n, line in enumerate(wrapped[agent])]
        nodes[agent] = GraphNode(agent, label(agent), lines, x, y, node_width, node_height)
        rows[column] += 1

    loop_edges = {
        step for loop in view.issues if not loop.intentional for step in pairwise(loop.path)
    }
    pairs = {(edge.from_, edge.to) for edge in view.edges}
    arrows, lane = [], MARGIN // 2 + tallest * pitch - ROW_GAP
    for edge in view.edges:
        source, target = nodes[edge.from_], nodes[edge.to]
        if abs(columns[edge.from_] - columns[edge.to]) == 1:
            path = _direct_path(source, target, is_mutual=(edge.to, edge.from_) in pairs)
        else:
            lane += LANE_GAP
            path = _detour_path(source, target, lane + LANE_GAP)
        arrows.append(
            GraphArrow(source, target, path, edge.intentional, (edge.from_, edge.to) in loop_edges)
        )
    width = max(node.x for node in nodes.values()) + node_width + MARGIN
    return GraphLayout(list(nodes.values()), arrows, width, lane + LANE_GAP + MARGIN // 2)


def _wrap(label: str) -> list[str]:
    return textwrap.wrap(one_line(label), MAX_LINE_LENGTH) or [""]


def _text_width(line: str) -> int:
    """Estimate a line's width in pixels, on the high side, since the font is the browser's."""
    return sum(
        15
        if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW@"
        else 11
        if letter.isupper()
        else 8
        for letter in line
    )


def _columns(edges: list[tuple[str, str]]) -> dict[str, int]:
    """Put each agent in a column after all that delegate to it, ignoring loops."""
    successors: dict[str, list[str]] = {agent: [] for edge in edges for agent in edge}
    for source, target in edges:
        successors[source].append(target)
    targets = {target for _, target in edges}
    finished: list[str] = []
    seen: set[str] = set()
    # Depth first without recursion, as a chain can be longer than Python's stack.
    stack = [(agent, False) for agent in sorted(successors, key=lambda agent: agent not in targets)]
    while stack:
        agent, is_done = stack.pop()
        if is_done:
            finished.append(agent)
        elif agent not in seen:
            seen.add(agent)
            stack += [(agent, True), *((target, False) for target in successors[agent])]
    columns = dict.fromkeys(reversed(finished), 0)
    placed: set[str] = set()
    for agent in columns:
        placed.add(agent)
        for target in set(successors[agent]) - placed:
            columns[target] = max(columns[target], columns[agent] + 1)
    return columns


def _direct_path(source: GraphNode, target: GraphNode, *, is_mutual: bool) -> str:
    is_forward = source.x < target.x
    start = source.x + source.width if is_forward else source.x
    end = target.x if is_forward else target.x + target.width
    level = source.height // 2 - (11 if is_mutual and not is_forward else 0)
    middle, y1, y2 = (start + end) // 2, source.y + level, target.y + level
    return f"M{start} {y1}C{middle} {y1} {middle} {y2} {end} {y2}"


def _detour_path(source: GraphNode, target: GraphNode, lane: int) -> str:
    """Route an arrow along the gutters and a lane of its own, so that it crosses no box."""
    start, y1, y2 = (
        source.x + source.width,
        source.y + source.height - 8,
        target.y + target.height - 8,
    )
    down, up = start + 18, target.x - 26
    turn = 8 if up > down else -8
    return (
        f"M{start} {y1}H{down - 8}q8 0 8 8V{lane - 8}q0 8 {turn} 8"
        f"H{up - turn}q{turn} 0 {turn} -8V{y2 + 8}q0 -8 8 -8H{target.x}"
    )
