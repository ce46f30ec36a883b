"""Describes what is missing from the answers about agents and their delegation."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from tooldexd.access.delegation import MAX_LOOPS
from tooldexd.access.manifest.agents import CLIENT
from tooldexd.access.snapshot import AccessSnapshot, Agent
from tooldexd.access.values import Access, AgentKind
from tooldexd.model.entry import entry_id
from tooldexd.model.gap import Gap, GapKind
from tooldexd.reports.gaps.listings import listing_gap
from tooldexd.reports.moment import Moment

LOOPS_TRUNCATED = Gap(
    GapKind.TRUNCATED,
    f"The search for loops stopped at its limit. Up to {MAX_LOOPS} of the shortest are listed.",
    "Remove the links that are not meant, and the longer loops come into view.",
)


def server_gap(moment: Moment, server_id: str) -> Gap | None:
    """Return the gap of a server that an agent loads, which need not be an entry."""
    if entry := moment.statuses.get(server_id):
        return listing_gap(moment, entry)
    return Gap(
        GapKind.NOT_LISTED,
        "It is no entry of a config file, so it is never started and its tools are not known.",
        "Add it to its client's config file to have it listed.",
        server_id,
    )


def unknown_servers(agents: Iterable[Agent]) -> Iterator[Gap]:
    for agent in agents:
        for server_id in agent.unknown_servers:
            summary = f"{agent.id} names the server {server_id}, of which no one definition counts."
            step = "Correct its `ref`, or see whether `tooldexctl conflicts` lists it."
            yield Gap(GapKind.LEFT_OUT, summary, step, path=agent.manifest)


def left_out(rules: AccessSnapshot, agents: Iterable[Agent]) -> Iterator[Gap]:
    """Yield those of these agents, and of their links, that the delegation graph leaves out."""
    declared = {agent.id for agent in rules.agents if agent.kind is AgentKind.DECLARED}
    conflicted = {
        entry_id(CLIENT, error.id, Path(each.project_path) if each.project_path else None)
        for each in rules.manifests
        for error in each.errors
        if error.entity_type == "agent"
    }
    for agent in (agent for agent in agents if agent.id in declared):
        links = agent.declared.orchestration
        targets = links.can_delegate_to if links else ()
        problems = [_conflict(each) for each in (agent.id, *targets) if each in conflicted]
        if agent.id in targets:
            summary = f"{agent.id} delegates to itself, a loop that is not listed."
            problems.append((summary, "Take it out of its own `can_delegate_to`."))
        for target in (each for each in targets if each not in declared and each not in conflicted):
            summary = f"{agent.id} delegates to {target}, which is not defined."
            problems.append((summary, "Correct the id in `can_delegate_to`."))
        yield from (Gap(GapKind.LEFT_OUT, *each, path=agent.manifest) for each in problems)


def _conflict(agent_id: str) -> tuple[str, str]:
    return (
        f"Several files define {agent_id}, so a loop through it is not found.",
        "Keep one of the definitions. `tooldexctl conflicts` names the files.",
    )


def also_unasked(counts: Counter[Access]) -> Gap | None:
    """Say that a filter for `allowed` leaves out tools that may run without asking too."""
    doubtful = (Access.AUTO, Access.PARTIAL, Access.UNKNOWN)
    found = [f"{counts[access]:,} `{access}`" for access in doubtful if counts[access]]
    summary = f"Tools of other access may run without asking too: {', '.join(found)}."
    return Gap(GapKind.LEFT_OUT, summary, "Leave out the filter on access.") if found else None
