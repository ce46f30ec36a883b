"""Problems in what agents load and may call."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache

from tooldexd.access.collisions import collisions
from tooldexd.access.dead_rules import dead_rules, server_name
from tooldexd.access.decide import Surfaces, ToolDecision
from tooldexd.access.hints import Destructive, destructive
from tooldexd.access.patterns import cleaned
from tooldexd.access.policies import Decisions, Policies, Policy, policies_of
from tooldexd.access.snapshot import AccessSnapshot, Agent, LoadedServer, Rule
from tooldexd.access.values import Access
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.model.change import Finding, Level
from tooldexd.model.text import one_line

# As the strictest of the large model providers takes it, as of 2026-12.
MAX_TOOL_NAME_LENGTH = 64
# A client's own tools count too, so requests fail before its MCP tools alone reach its limit.
NEAR_LIMIT = 0.85


def agent_findings(snapshot: AccessSnapshot, surfaces: Surfaces) -> list[Finding]:
    """List the findings, worst first. A finding that many agents share is given once."""
    return findings_from(policies_of(snapshot), Decisions(surfaces))


def findings_from(policies: Policies, decisions: Decisions) -> list[Finding]:
    shared: dict[Finding, set[str]] = defaultdict(set)
    for finding, agent_ids in dead_rules(policies, decisions):
        shared[finding] |= agent_ids
    offered = {p: [each for each in decisions[p] if each.offered] for p in policies.all}
    for agent in policies.agents:
        count = sum(len(offered[p]) for p in policies.of(agent).values()) if agent.tool_limit else 0
        for finding in (*_skipped_files(agent), *_too_many_tools(agent, count)):
            shared[finding].add(agent.id)
    for policy, tools in offered.items():
        for finding in (*_destructive_tools(policy.server, tools), *_unusable_names(policy, tools)):
            shared[finding].update(policy.agent_ids)
    for finding, agent_ids in collisions(offered):
        shared[finding] |= agent_ids
    return [
        replace(finding, agent_ids=tuple(sorted(shared[finding])))
        for finding in sorted(shared, key=lambda finding: finding.level.rank)
    ]


def bearing_on(
    snapshot: AccessSnapshot, server_id: str, tool_names: Mapping[str, Collection[str]]
) -> set[str]:
    """Find the entries whose surfaces decide the findings about one.

    They are those of its name, and any that clash with it. A rule that also covers a server of
    another name is never reported under this one, listed or not.
    """

    @cache
    def spellings(server: LoadedServer) -> set[str]:
        names = {*tool_names.get(server.id, ()), *(tool.name for tool in server.declared_tools)}
        return {cleaned(prefix + name) for name in names for prefix in ("", server.prefix)}

    policies = policies_of(snapshot)
    own = {name for policy in policies.for_server(server_id) for name in spellings(policy.server)}
    clashing = {p.server.id for p in policies.all if not own.isdisjoint(spellings(p.server))}
    namesakes = {other for other in tool_names if server_name(other) == server_name(server_id)}
    return {server_id, *namesakes, *clashing}


def _skipped_files(agent: Agent) -> Iterator[Finding]:
    for skipped in agent.skipped_files:
        yield Finding(
            rule=FindingRule.SETTINGS_FILE_IGNORED.id,
            level=FindingRule.SETTINGS_FILE_IGNORED.level,
            server_id=None,
            tool=None,
            path=skipped.file,
            excerpt=one_line(skipped.reason),
            message=f"The client skips all of {one_line(skipped.file)}, because "
            f"{one_line(skipped.reason)}. None of its rules holds until you fix that.",
        )


def _destructive_tools(server: LoadedServer, offered: list[ToolDecision]) -> Iterator[Finding]:
    for decision in offered:
        if decision.tool is None or not (decision.runs_unasked or Access.AUTO in decision.outcomes):
            continue
        if not (reason := destructive(decision.name, decision.tool)):
            continue
        is_marked = reason is Destructive.MARKED
        claim = "is marked destructive" if is_marked else "is destructive by its name"
        how = "runs without asking"
        if not decision.runs_unasked:
            how = "is `auto`: a model decides whether it runs, and you are not asked"
        some = ", for some arguments" if decision.access is Access.PARTIAL else ""
        yield Finding(
            rule=FindingRule.DESTRUCTIVE_TOOL_AUTO_ALLOWED.id,
            level=list(Level)[(not is_marked) + (not decision.runs_unasked)],
            server_id=server.id,
            tool=decision.name,
            path=decision.rule.file or "",
            excerpt=one_line(decision.rule.text),
            message=f"{one_line(decision.name)} {claim} and {how}{some}. {_advice(decision.rule)}",
        )


def _advice(rule: Rule) -> str:
    """Say how to stop a tool. Not every client can ask, and some overrule a rule that asks."""
    if rule.file is None:
        return "To stop that, deny or hide the tool in its client."
    return (
        f"To stop that, change the rule `{one_line(rule.text)}` in {one_line(rule.file)}, "
        "or deny or hide the tool."
    )


def _unusable_names(policy: Policy, offered: list[ToolDecision]) -> Iterator[Finding]:
    agent, server = policy.agents[0], policy.server
    for decision in offered:
        name = decision.sent_name
        problems = {}
        if len(name) > MAX_TOOL_NAME_LENGTH:
            can_shorten = server.prefix and len(decision.name) < MAX_TOOL_NAME_LENGTH - len(
                "mcp__x__"
            )
            problems[FindingRule.TOOL_NAME_TOO_LONG] = (
                f"is {len(name)} characters long, and over {MAX_TOOL_NAME_LENGTH} "
                "it is refused or cut."
                + (" Give the server a shorter name." if can_shorten else "")
            )
        if not agent.cleans_names and cleaned(name) != name:
            problems[FindingRule.TOOL_NAME_INVALID] = (
                "has characters other than letters, digits, _ and -, which some models refuse."
            )
        for rule, problem in problems.items():
            yield Finding(
                rule=rule.id,
                level=rule.level,
                server_id=server.id,
                tool=decision.name,
                path="",
                excerpt=one_line(name),
                message=f"The name {one_line(name)}, from {server.id}, {problem}",
            )


def _too_many_tools(agent: Agent, count: int) -> Iterator[Finding]:
    limit = agent.tool_limit
    if limit is None or count < limit.tools * NEAR_LIMIT:
        return
    rule = FindingRule.TOO_MANY_TOOLS if count > limit.tools else FindingRule.NEAR_TOOL_LIMIT
    yield Finding(
        rule=rule.id,
        level=rule.level,
        server_id=None,
        tool=None,
        path="",
        excerpt=f"{count} of {limit.tools}",
        message=f"{count} tools are loaded, and {agent.client} takes {limit.tools} in a request, "
        f"its own included (as of {limit.checked:%Y-%m}). Switch off servers or tools.",
    )
