"""Rules and declared tools that match nothing, as a rename leaves them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tooldexd.access.decide import ToolDecision, pattern_matches
from tooldexd.access.patterns import cleaned, could_match, fixed_start, has_wildcard
from tooldexd.access.policies import Decisions, Policies
from tooldexd.access.snapshot import Agent, Effect, LoadedServer, Match, Rule
from tooldexd.access.verbs import likely_successor
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.model.change import Finding, Level
from tooldexd.model.text import one_line

# Rules for every tool, and for servers that Claude Code gets from the account or the editor.
_NEVER_DEAD = ("", "mcp_", "mcp__")
_IN_NO_FILE = ("mcp__claude_ai_", "mcp__ide__", "mcp__claude-in-chrome__")


@dataclass(slots=True)
class _PatternUse:
    """One pattern of one rule, across all the agents that have it."""

    rule: Rule
    pattern: str
    agent_ids: set[str] = field(default_factory=set)
    # The tools it was tried on, by entry id.
    tried: dict[str, list[ToolDecision]] = field(default_factory=dict)
    # The entries that it may be meant for, whose tools some agent does not load or know.
    untried: set[str] = field(default_factory=set)
    matches: bool = False
    declares_tool: bool = False

    @property
    def alive(self) -> bool:
        """Say whether it matches, or yet may.

        A server that is off or unlisted in one place is no excuse if it was tried in another.
        """
        tried = set(map(server_name, self.tried))
        return self.matches or not tried.issuperset(map(server_name, self.untried))


def dead_rules(policies: Policies, decisions: Decisions) -> Iterator[tuple[Finding, set[str]]]:
    """Find them in all agents together, since a user's rule may serve only one project."""
    uses: dict[tuple[str | None, ...], _PatternUse] = {}
    for agent in policies.agents:
        for rule, pattern in _patterns(agent):
            # A manifest's rules belong to one agent, though others may have the same words.
            key = (rule.file, rule.text, pattern, agent.id if agent.manifest else None)
            use = uses.setdefault(key, _PatternUse(rule, pattern))
            use.agent_ids.add(agent.id)
            if not use.matches:
                _try(use, rule, agent, policies, decisions)
    prefixes = {policy.server.prefix for policy in policies.all} - {""}
    for use in uses.values():
        # A user's sub-agent may name a server that only some project has.
        is_for_elsewhere = not use.tried and any(map(use.pattern.startswith, prefixes))
        if not use.alive and not is_for_elsewhere:
            yield _finding(use), use.agent_ids


def server_name(server_id: str) -> str:
    """Return the name in an entry's id, without that of a sub-agent that defines it."""
    client, _, rest = server_id.partition(":")
    # A name can start with `@` and hold `/`, as a package's does.
    name = rest[:1] + rest[1:].partition("@")[0]
    return name.partition("/")[2] if client.endswith("_subagent") else name


def _patterns(agent: Agent) -> Iterator[tuple[Rule, str]]:
    for rule in (rule for rule in agent.rules if not rule.also_built_in):
        for pattern in rule.patterns or ():
            is_blanket = rule.match is Match.SENT_NAME and pattern.rstrip("*") in _NEVER_DEAD
            # Such a rule may be meant for the client's own tools.
            is_open = rule.match is Match.SENT_NAME and pattern.startswith("*")
            if not (is_blanket or is_open or pattern.startswith(_IN_NO_FILE)):
                yield rule, pattern


def _try(
    use: _PatternUse, rule: Rule, agent: Agent, policies: Policies, decisions: Decisions
) -> None:
    use.untried.update(each for each in agent.unloaded if _is_meant_for(each, rule, use.pattern))
    own = policies.of(agent)
    reached = {each.id for each in policies.reached_by(rule)}
    # In the agent's own order, since a finding's id follows from its words.
    for policy in (policy for server_id, policy in own.items() if server_id in reached):
        server = policy.server
        is_selective = rule.match is Match.SENT_NAME and not rule.server
        if is_selective and not could_match(use.pattern, server.prefix):
            continue
        if server.id not in decisions.surfaces:
            use.untried.add(server.id)
            continue
        tools = [decision for decision in decisions[policy] if decision.tool is not None]
        if (not rule.literal and _is_whole_server(use.pattern, server)) or any(
            pattern_matches(rule, use.pattern, decision) for decision in tools
        ):
            use.matches = True
            return
        use.tried[server.id] = tools
        use.declares_tool = rule.match is Match.NAME and agent.manifest is not None


def _is_meant_for(server_id: str, rule: Rule, pattern: str) -> bool:
    """Say whether the rule is for a server that is switched off, and so may match again."""
    name = cleaned(server_id.partition(":")[2].partition("@")[0])
    return rule.server == server_id or (
        not rule.server and pattern.startswith((f"mcp__{name}__", f"mcp_{name}_", f"{name}_"))
    )


def _is_whole_server(pattern: str, server: LoadedServer) -> bool:
    return pattern in ("*", f"{server.prefix}*")


def _finding(use: _PatternUse) -> Finding:
    rule = use.rule
    protects = rule.effect in (Effect.DENY, Effect.HIDE, Effect.ASK) and not rule.inverted
    if use.tried:
        level = Level.HIGH if protects else Level.LOW
        cause = f"matches no tool of {', '.join(use.tried)}"
    else:
        level = Level.MEDIUM if protects else Level.LOW
        cause = "names no server that is loaded"
    subject = rule.text if rule.server and not use.tried else use.pattern
    consequence = ", so it protects nothing" if protects else ""
    kind = (
        FindingRule.DECLARED_TOOL_MISSING if use.declares_tool else FindingRule.RULE_MATCHES_NOTHING
    )
    return Finding(
        rule=kind.id,
        level=level,
        server_id=next(iter(use.tried)) if len(use.tried) == 1 else None,
        tool=None,
        path=rule.file or "",
        excerpt=one_line(rule.text),
        message=f"{one_line(subject)} {cause}{consequence}. {_advice(use)}",
    )


def _advice(use: _PatternUse) -> str:
    """Suggest the tool that was meant. Prefixes would make all names look alike, so none counts."""
    if not use.rule.has_globs and has_wildcard(use.pattern):
        return "The client takes no such wildcard here. Name each tool."
    candidates: dict[str, list[str]] = defaultdict(list)
    for tools in use.tried.values():
        for decision in tools:
            wanted = use.pattern
            if use.rule.match is Match.SENT_NAME:
                wanted = wanted[len(decision.sent_name) - len(decision.name) :]
            candidates[fixed_start(wanted)].append(decision.name)
    for wanted, names in candidates.items():
        if successor := likely_successor(wanted, names):
            return f"Was it renamed to {one_line(successor)}?"
    return "Correct or remove it."
