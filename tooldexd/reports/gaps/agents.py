"""Describes what is missing from the answers about agents and their delegation."""

from collections.abc import Iterator

from tooldexd.access.delegation import MAX_LOOPS
from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.access.values import AgentKind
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


def left_out(rules: AccessSnapshot) -> Iterator[Gap]:
    """Yield the agents and links that the delegation graph leaves out."""
    declared = {agent.id: agent for agent in rules.agents if agent.kind is AgentKind.DECLARED}
    for agent in declared.values():
        links, problems = agent.declared.orchestration, []
        if agent.conflicted:
            problems.append(
                (
                    f"Several files define {agent.id}, so a loop through it is not found.",
                    "Keep one of the definitions. `tooldexctl conflicts` names the files.",
                )
            )
        for target in dict.fromkeys(links.can_delegate_to if links else ()):
            if target == agent.id:
                summary = f"{agent.id} delegates to itself, a loop that is not listed."
                problems.append((summary, "Take it out of its own `can_delegate_to`."))
            elif target not in declared:
                summary = f"{agent.id} delegates to {target}, which is not defined."
                problems.append((summary, "Correct the id in `can_delegate_to`."))
        yield from (Gap(GapKind.LEFT_OUT, *each, path=agent.manifest) for each in problems)
