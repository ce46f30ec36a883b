"""Problems in what agents load and may call."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache

from tooldexd.access.dead_rules import dead_rules, server_name
from tooldexd.access.decide import Surfaces, ToolDecision, tool_decisions
from tooldexd.access.hints import Destructive, destructive
from tooldexd.access.patterns import cleaned
from tooldexd.access.snapshot import AccessSnapshot, Agent, LoadedServer, Rule
from tooldexd.access.values import Access
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.model.change import Finding, Level
from tooldexd.model.text import one_line

# As the strictest of the large model providers takes it, as of 2026-12.
MAX_TOOL_NAME_LENGTH = 64
# A client's own tools count too, so requests fail before its MCP tools alone reach its limit.
NEAR_LIMIT = 0.85

Offered = list[tuple[LoadedServer, ToolDecision]]


def agent_findings(snapshot: AccessSnapshot, surfaces: Surfaces) -> list[Finding]:
    """List the findings, worst first. A finding that many agents share is given once."""
    shared: dict[Finding, set[str]] = defaultdict(set)
    decided = {
        (agent.id, server.id): tool_decisions(agent, server, surfaces.get(server.id))
        for agent in snapshot.agents
        for server in agent.servers
    }
    for finding, agent_ids in dead_rules(snapshot, decided, surfaces.keys()):
        shared[finding] |= agent_ids
    for agent in snapshot.agents:
        offered = [
            (server, decision)
            for server in agent.servers
            for decision in decided[agent.id, server.id]
            if decision.offered
        ]
        for finding in (
            *_skipped_files(agent),
            *_destructive_tools(offered),
            *_collisions(agent, offered),
            *_unusable_names(agent, offered),
            *_too_many_tools(agent, len(offered)),
        ):
            shared[finding].add(agent.id)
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

    namesakes = {other for other in tool_names if server_name(other) == server_name(server_id)}
    return {server_id, *namesakes} | {
        other.id
        for agent in snapshot.agents
        for server in agent.servers
        if server.id == server_id
        for other in agent.servers
        if not spellings(server).isdisjoint(spellings(other))
    }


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


def _destructive_tools(offered: Offered) -> Iterator[Finding]:
    for server, decision in offered:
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


def _collisions(agent: Agent, offered: Offered) -> Iterator[Finding]:
    def as_told_apart(server: LoadedServer, decision: ToolDecision) -> tuple[str, str]:
        return server.id if agent.keeps_apart else "", decision.sent_name

    alike: dict[tuple[str, str], Offered] = defaultdict(list)
    by_name: dict[str, Offered] = defaultdict(list)
    for server, decision in offered:
        alike[as_told_apart(server, decision)].append((server, decision))
        by_name[decision.name].append((server, decision))
    for (_, name), group in alike.items():
        if len(group) > 1:
            advice = "The client may pick either, or refuse both. Switch one off."
            yield _collision(name, group, Level.MEDIUM, advice)
    for name, group in by_name.items():
        if len(group) > 1 and len({as_told_apart(*each) for each in group}) > 1:
            advice = "The client tells them apart, but the model may still mix them up."
            yield _collision(name, group, Level.LOW, advice)


def _collision(name: str, group: Offered, level: Level, advice: str) -> Finding:
    first_server, first = group[0]
    servers = ", ".join(dict.fromkeys(server.id for server, _ in group))
    return Finding(
        rule=FindingRule.TOOL_NAME_COLLISION.id,
        level=level,
        server_id=first_server.id,
        tool=first.name,
        path="",
        excerpt=one_line(name),
        message=f"{len(group)} loaded tools are named {one_line(name)}, from {servers}. {advice}",
    )


def _unusable_names(agent: Agent, offered: Offered) -> Iterator[Finding]:
    for server, decision in offered:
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
