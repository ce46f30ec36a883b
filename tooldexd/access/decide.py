"""Applies an agent's rules to the tools of one of its servers."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tooldexd.access.hints import claims_no_harm, has_meta_flag, hint, is_read_only
from tooldexd.access.patterns import cleaned, could_match, glob_matches, has_wildcard, matches_all
from tooldexd.access.snapshot import Agent, Effect, LoadedServer, Match, Rule
from tooldexd.access.values import Access, storable
from tooldexd.model.surface import Surface, Tool, tool_name

Surfaces = Mapping[str, Surface]

_ACCESS = {
    Effect.ALLOW: Access.ALLOWED,
    Effect.AUTO: Access.AUTO,
    Effect.ASK: Access.ASK,
    Effect.DENY: Access.DENIED,
    Effect.HIDE: Access.DENIED,
    Effect.PARTIAL: Access.PARTIAL,
    Effect.UNKNOWN: Access.UNKNOWN,
    Effect.NOT_CONFIGURED: Access.NOT_CONFIGURED,
}
_ONLY = {access: frozenset({access}) for access in Access}


class ToolDecision(NamedTuple):
    name: str
    # The name as the client sends it to the model.
    sent_name: str
    # None for a tool that a manifest declares and the server has not listed.
    tool: Tool | None
    rule: Rule
    # What can become of a call. Several, where that depends on its arguments.
    outcomes: frozenset[Access]

    @property
    def access(self) -> Access:
        return next(iter(self.outcomes)) if len(self.outcomes) == 1 else Access.PARTIAL

    @property
    def offered(self) -> bool:
        """Say whether the model is told of the tool, whether or not it may call it."""
        return self.rule.effect not in (Effect.HIDE, Effect.NOT_CONFIGURED)

    @property
    def runs_unasked(self) -> bool:
        """Say whether some call runs with nobody asked, not even a model."""
        return Access.ALLOWED in self.outcomes

    @property
    def may_write(self) -> bool:
        return not is_read_only(self.tool or {})


def tool_decisions(
    agent: Agent, server: LoadedServer, surface: Surface | None
) -> list[ToolDecision]:
    """Decide about each tool name, listed or declared, sorted by name."""
    tools: dict[str, Tool | None] = {declared.name: None for declared in server.declared_tools}
    tools.update(tools_by_name(surface))
    matchers = [_Matcher(rule) for rule in rules_for(agent, server)]
    found = []
    for name, tool in sorted(tools.items()):
        sent_name = _sent_name(agent, server, name)
        matching = (each.rule for each in matchers if each.applies(name, sent_name, tool or {}))
        rule, outcomes = _decide(matching, agent.fallback, tool or {})
        found.append(ToolDecision(name, sent_name, tool, rule, outcomes))
    return found


def tools_by_name(surface: Surface | None) -> dict[str, Tool]:
    """Index the tools by name. Of tools that share one, the first counts."""
    tools = surface.tools if surface else ()
    return {storable(tool_name(tool)): tool for tool in reversed(tools)}


def rules_for(agent: Agent, server: LoadedServer) -> Iterator[Rule]:
    """Yield the rules that can apply to some tool of the server."""
    return (r for r in agent.rules if r.subagent in (None, agent.name) and can_apply(r, server))


def can_apply(rule: Rule, server: LoadedServer) -> bool:
    if rule.server is not None:
        return rule.server == server.id
    if rule.match is not Match.SENT_NAME or rule.inverted:
        return True
    return any(could_match(pattern, server.prefix) for pattern in rule.patterns or ())


def hides_all_of(agent: Agent, server: LoadedServer) -> bool:
    """Say whether no tool of the server can reach the model, whatever tools it has."""
    for rule in rules_for(agent, server):
        if rule.effect is not Effect.HIDE:
            return False
        if rule.match is not Match.SENT_NAME or rule.annotations or rule.literal:
            continue
        patterns = rule.patterns or ()
        if rule.inverted and not any(could_match(p, server.prefix) for p in patterns):
            return True
        if not rule.inverted and any(matches_all(p, server.prefix) for p in patterns):
            return True
    return False


def pattern_matches(rule: Rule, pattern: str, decision: ToolDecision) -> bool:
    subject = decision.sent_name if rule.match is Match.SENT_NAME else decision.name
    return glob_matches(pattern, subject) if rule.has_globs else pattern == subject


class _Matcher:
    """A rule with its plain names in a set, since most rules have no wildcard."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        patterns = rule.patterns or ()
        self._globs = list(filter(has_wildcard, patterns)) if rule.has_globs else []
        self._names = frozenset(patterns)

    def applies(self, name: str, sent_name: str, tool: Tool) -> bool:
        rule = self.rule
        if rule.patterns is not None:
            subject = sent_name if rule.match is Match.SENT_NAME else name
            matches = subject in self._names or any(glob_matches(g, subject) for g in self._globs)
            if matches == rule.inverted:
                return False
        if rule.meta_flag and not has_meta_flag(tool, rule.meta_flag):
            return False
        return all(hint(tool, key) is value for key, value in rule.annotations)


def _sent_name(agent: Agent, server: LoadedServer, name: str) -> str:
    sent = server.prefix + (cleaned(name, agent.keeps_characters) if agent.cleans_names else name)
    if agent.max_name_length and len(sent) > agent.max_name_length:
        end = (agent.max_name_length - len("...")) // 2
        return f"{sent[:end]}...{sent[-end:]}"
    return sent


def _decide(matching: Iterable[Rule], fallback: Rule, tool: Tool) -> tuple[Rule, frozenset[Access]]:
    """Find the rule that decides every call, and any before it that decide some otherwise."""
    for_some: dict[Access, Rule] = {}
    for rule in matching:
        if not rule.for_some_arguments:
            break
        for_some.setdefault(_access(rule, tool), rule)
    else:
        rule = fallback
    access = _access(rule, tool)
    if not for_some:
        return rule, _ONLY[access]
    for_some.pop(access, None)
    return next(iter(for_some.values()), rule), frozenset({access, *for_some})


def _access(rule: Rule, tool: Tool) -> Access:
    effect = rule.effect
    if effect is Effect.ASK_UNLESS_READ_ONLY:
        effect = Effect.ALLOW if hint(tool, "readOnlyHint") else Effect.ASK
    elif effect is Effect.ASK_UNLESS_HARMLESS:
        effect = Effect.ALLOW if claims_no_harm(tool) else Effect.ASK
    return _ACCESS[rule.instead_of_asking if effect is Effect.ASK else effect]
