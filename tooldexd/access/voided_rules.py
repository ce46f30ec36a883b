"""Finds the deny rules that stop holding when a server's tools change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from tooldexd.access.decide import ToolDecision
from tooldexd.access.snapshot import Effect
from tooldexd.access.values import Access, storable
from tooldexd.access.verbs import likely_successor, says_it_writes
from tooldexd.analysis.pairing import pair_tools
from tooldexd.analysis.rules import DENY_RULE_VOIDED, VOIDED_WORDS
from tooldexd.analysis.values import listed
from tooldexd.model.change import Change, Severity
from tooldexd.model.surface import Surface, tool_name
from tooldexd.model.text import one_line, some_of

# Comparing spellings is slow, and a server can list thousands of new tools.
MAX_COMPARED_NAMES = 50

# One policy's decisions about the tools of one surface, by name.
ByName = Mapping[str, ToolDecision]


class VoidedRules:
    """Collects, policy by policy, the denied tools that a new surface puts within reach."""

    def __init__(self, old: Surface, new: Surface) -> None:
        self._old = old
        self._new = new
        # The agents' ids, by the tool's old name and what became of its rule.
        self._agents: dict[tuple[str, str], list[str]] = defaultdict(list)

    def check(self, agent_ids: list[str], before: ByName, after: ByName) -> None:
        listed_before = {name for name, each in before.items() if each.tool is not None}
        added = [
            each
            for name, each in after.items()
            if each.tool is not None and name not in listed_before
        ]
        for was in filter(_is_denied_by_a_file, before.values()):
            if how := self._how_voided(was, after, added):
                rule = f"`{one_line(was.rule.text)}` in {one_line(was.rule.file or '')}"
                self._agents[was.name, f"{VOIDED_WORDS} {rule}. {how}"] += agent_ids

    def changes(self) -> Iterator[Change]:
        for (tool, words), found in sorted(self._agents.items()):
            agents = sorted(found)
            message = f"{words} in {some_of([one_line(agent, 60) for agent in agents])}."
            yield Change(DENY_RULE_VOIDED, Severity.SECURITY, tool, "", None, agents, message)

    def _how_voided(
        self, was: ToolDecision, after: ByName, added: list[ToolDecision]
    ) -> str | None:
        """Say by which name a denied tool can now be called, or return None if it cannot."""
        now = after.get(was.name)
        if now and now.tool is not None:
            return "The tool changed, and is not denied" if _escapes(was, now) else None
        if name := self._renamed.get(was.name):
            names, verb = [name], "was probably renamed to"
        else:
            unclaimed = [each for each in added if each.name not in self._rename_targets]
            names, verb = _possible_successors(was.name, unclaimed), "is gone, and may have become"
        if names := [name for name in names if _escapes(was, after[name])]:
            return f"The tool {verb} {listed(names)}, which is not denied"
        return None

    @cached_property
    def _renamed(self) -> dict[str, str]:
        pairs = pair_tools(self._old.tools, self._new.tools).renamed
        return {storable(tool_name(was)): storable(tool_name(now)) for was, now in pairs}

    @cached_property
    def _rename_targets(self) -> set[str]:
        return set(self._renamed.values())


def _possible_successors(gone: str, added: list[ToolDecision]) -> list[str]:
    """Name the new tool with a like name, or else all that may write.

    A rename can keep nothing of the old definition.
    """
    if name := likely_successor(gone, [each.name for each in added[:MAX_COMPARED_NAMES]]):
        return [name]
    return [each.name for each in added if each.may_write or says_it_writes(each.name)]


def _is_denied_by_a_file(decision: ToolDecision) -> bool:
    rule = decision.rule
    denies = rule.effect in (Effect.DENY, Effect.HIDE) and not rule.inverted
    return denies and rule.file is not None and decision.tool is not None


def _escapes(was: ToolDecision, now: ToolDecision) -> bool:
    """Say whether a call that the old rule refused is no longer refused."""
    if now.outcomes <= {Access.DENIED, Access.NOT_CONFIGURED}:
        return False
    return not (was.rule.for_some_arguments and Access.DENIED in now.outcomes)
