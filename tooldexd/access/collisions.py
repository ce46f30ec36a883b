"""Finds the tools that one agent loads under one name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from tooldexd.access.decide import ToolDecision
from tooldexd.access.policies import Policy
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.model.change import Finding, Level
from tooldexd.model.text import one_line

_SAME_WHEN_SENT = "The client may pick either, or refuse both. Switch one off."
_TOLD_APART = "The client tells them apart, but the model may still mix them up."


class _Offer(NamedTuple):
    policy: Policy
    decision: ToolDecision

    @property
    def as_told_apart(self) -> tuple[str, str]:
        policy = self.policy
        return policy.server.id if policy.agents[0].keeps_apart else "", self.decision.sent_name


def collisions(offered: Mapping[Policy, list[ToolDecision]]) -> Iterator[tuple[Finding, set[str]]]:
    """Yield each collision among the tools that models are told of, with its agents' ids."""
    by_sent_name: dict[tuple[str, str], list[_Offer]] = defaultdict(list)
    by_name: dict[str, list[_Offer]] = defaultdict(list)
    for policy in sorted(offered, key=lambda policy: policy.server.id):
        for offer in (_Offer(policy, decision) for decision in offered[policy]):
            by_sent_name[offer.as_told_apart].append(offer)
            by_name[offer.decision.name].append(offer)
    agents_of = cache(lambda policy: set(policy.agent_ids))

    def loaded_together(offers: list[_Offer]) -> list[tuple[list[_Offer], set[str]]]:
        """Split the agents by which of these tools they load. Keep those that load several."""
        if len({(offer.policy.server.id, offer.decision.name) for offer in offers}) < 2:
            return []
        parts: list[tuple[list[_Offer], set[str]]] = []
        for offer in offers:
            ids = agents_of(offer.policy)
            parts = [
                *(([*group, offer], both) for group, agents in parts if (both := agents & ids)),
                *((group, rest) for group, agents in parts if (rest := agents - ids)),
                ([offer], ids.difference(*(agents for _, agents in parts))),
            ]
        return [(group, agents) for group, agents in parts if group[1:]]

    for (_, name), offers in by_sent_name.items():
        for group, agents in loaded_together(offers):
            yield _collision(name, group, Level.MEDIUM, _SAME_WHEN_SENT), agents
    for name, offers in by_name.items():
        for group, agents in loaded_together(offers):
            if len({offer.as_told_apart for offer in group}) > 1:
                yield _collision(name, group, Level.LOW, _TOLD_APART), agents


def _collision(name: str, group: list[_Offer], level: Level, advice: str) -> Finding:
    servers = ", ".join(dict.fromkeys(offer.policy.server.id for offer in group))
    return Finding(
        rule=FindingRule.TOOL_NAME_COLLISION.id,
        level=level,
        server_id=group[0].policy.server.id,
        tool=group[0].decision.name,
        path="",
        excerpt=one_line(name),
        message=f"{len(group)} loaded tools are named {one_line(name)}, from {servers}. {advice}",
    )
