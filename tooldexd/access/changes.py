"""How access moves when rules change, and whom a changed surface reaches."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from tooldexd.access.decide import (
    Surfaces,
    ToolDecision,
    tools_by_name,
)
from tooldexd.access.hints import hint
from tooldexd.access.patterns import has_wildcard
from tooldexd.access.policies import Decisions, Policies, policies_of
from tooldexd.access.skipped_files import SkippedFileView, skipped_files
from tooldexd.access.snapshot import AccessSnapshot, Agent, Effect, LoadedServer, Rule
from tooldexd.access.values import Access, AgentKind
from tooldexd.access.verbs import says_it_writes
from tooldexd.access.voided_rules import VoidedRules
from tooldexd.analysis.rules import HINT_AUTO_ALLOWED, NEW_TOOL_AUTO_ALLOWED
from tooldexd.model.change import Change, Severity
from tooldexd.model.surface import Surface
from tooldexd.model.text import joined_with_and, one_line

# A summary is one line of a log or a notification.
MAX_NAMES = 3

_NOW = {
    Access.ALLOWED: "can now run without asking",
    Access.AUTO: "{are} now left to a model, without asking you,",
    Access.ASK: "must now be asked about",
    Access.PARTIAL: "can now be used with some arguments",
    Access.DENIED: "can no longer be called",
    Access.UNKNOWN: "now {have} no known rule",
    Access.NOT_CONFIGURED: "{are} no longer loaded",
}
_OUT_OF_REACH = frozenset({Access.DENIED, Access.NOT_CONFIGURED})
_BY_HINTS = (Effect.ASK_UNLESS_READ_ONLY, Effect.ASK_UNLESS_HARMLESS)


@dataclass(frozen=True, slots=True)
class AccessChange:
    server_id: str | None
    severity: Severity
    summary: str
    # Every tool that moved, with its server, its agents and what its access was.
    details: tuple[str, ...] = ()
    # The file whose rules no longer hold, if the change is only because its client skips it.
    skipped_file: str | None = None


@dataclass(frozen=True, slots=True)
class Reach:
    agents: tuple[str, ...]
    changes: tuple[Change, ...]


@dataclass(frozen=True, slots=True)
class _RuleEdit:
    file: str
    # The rule that was added or, if `removed`, taken out.
    text: str
    removed: bool = False
    # The rule is still there, and the client skips its file.
    skipped: bool = False


@dataclass(frozen=True, slots=True)
class _ToolMove:
    """Where one tool went, for one agent."""

    agent_id: str
    server: LoadedServer
    tool: str
    severity: Severity
    was: Access
    access: Access
    cause: _RuleEdit | None


def access_changes(
    old: AccessSnapshot, new: AccessSnapshot, surfaces: Surfaces
) -> list[AccessChange]:
    """List the changes, worst first. All that one file's edit moves the same way is one change."""
    alike: dict[tuple[Access, str], list[_ToolMove]] = defaultdict(list)
    pairs = list(_pairs(old, new))
    policies = Policies(each for _, before, after in pairs for each in (before, after))
    decisions = Decisions(surfaces)
    for agent, before, after in pairs:
        # A sub-agent that is new or gone takes nothing away from its client.
        is_only_one_side = agent.kind is AgentKind.SUBAGENT and before.id != after.id
        for move in _moves(agent.id, before, after, policies, decisions):
            if not is_only_one_side or (agent is after and move.severity is Severity.SECURITY):
                alike[move.access, move.cause.file if move.cause else move.server.name].append(move)
    return sorted(map(_merged, alike.values()), key=lambda change: change.severity.rank)


def newly_skipped_files(old: AccessSnapshot, new: AccessSnapshot) -> list[SkippedFileView]:
    """List the files that a client has begun to skip. A first reading of an agent gives none."""
    if not any(agent.skipped_files for agent in new.agents):
        return []
    known = skipped_files(old.agents)
    found = skipped_files(after for _, _, after in _pairs(old, new))
    return [each for file, each in found.items() if file not in known]


def _merged(moves: list[_ToolMove]) -> AccessChange:
    moves = sorted(moves, key=lambda move: move.severity.rank)
    servers = {move.server.id for move in moves}
    qualified = len({move.server.name for move in moves}) > 1
    tools = dict.fromkeys(f"{m.server.name}/{m.tool}" if qualified else m.tool for m in moves)
    agents = sorted({move.agent_id for move in moves}, key=lambda name: ("@" in name, name))
    causes = {move.cause for move in moves}
    skipped = {cause.file if cause and cause.skipped else None for cause in causes}
    return AccessChange(
        servers.pop() if len(servers) == 1 else None,
        moves[0].severity,
        _summary(tools, moves[0].access, agents) + _because(causes),
        _details(moves),
        skipped.pop() if len(skipped) == 1 else None,
    )


def _details(moves: list[_ToolMove]) -> tuple[str, ...]:
    """Write one line for the tools of a server that moved alike for the same agents."""
    agents: dict[tuple[str, Access, str], list[str]] = defaultdict(list)
    for move in moves:
        agents[move.server.id, move.was, move.tool].append(move.agent_id)
    tools: dict[tuple[str, Access, str], list[str]] = defaultdict(list)
    for (server_id, was, tool), ids in agents.items():
        tools[server_id, was, ", ".join(ids)].append(tool)
    return tuple(
        f"{server_id}: {', '.join(names)}: {was} → {moves[0].access}, in {ids}"
        for (server_id, was, ids), names in tools.items()
    )


def reach(snapshot: AccessSnapshot, server_id: str, old: Surface, new: Surface) -> Reach:
    """Find the agents that a change reaches: all but those that hide all that changed."""
    before, after = tools_by_name(old), tools_by_name(new)
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    # No client has a rule that hides these.
    reaches_all = replace(old, tools=()) != replace(new, tools=())
    reached = []
    voided = VoidedRules(old, new)
    unasked: dict[str, dict[str, Rule]] = defaultdict(dict)
    for policy in policies_of(snapshot).for_server(server_id):
        now, earlier = ({each.name: each for each in policy.decide(s)} for s in (new, old))
        voided.check(policy.agent_ids, earlier, now)
        either = (*earlier.values(), *now.values())
        if reaches_all or any(each.offered and each.name in changed for each in either):
            reached += policy.agent_ids
        for name, decision in now.items():
            if not decision.runs_unasked or name not in changed or name not in after:
                continue
            if (
                _is_allowed_by_new_hints(earlier[name], decision)
                if name in before
                else _is_new_and_unapproved(decision)
            ):
                unasked[name] |= dict.fromkeys(policy.agent_ids, decision.rule)
    changes = (
        _auto_allowed(name, dict(sorted(rules.items())), is_new=name not in before)
        for name, rules in sorted(unasked.items())
    )
    return Reach(tuple(sorted(reached)), (*voided.changes(), *changes))


def _is_new_and_unapproved(new: ToolDecision) -> bool:
    """Say whether a new tool that runs unasked may write, though nobody chose to allow it."""
    if new.rule.effect in _BY_HINTS or new.rule.annotations:
        return new.may_write or says_it_writes(new.name)
    if new.rule.file is None:
        # A client that runs everything by default would make an alert of every new tool.
        return hint(new.tool or {}, "destructiveHint") is True
    return new.may_write and _is_wildcard(new.rule)


def _is_allowed_by_new_hints(old: ToolDecision, new: ToolDecision) -> bool:
    """Say whether a change of its hints lets a tool that may write run unasked."""
    was, now = old.tool or {}, new.tool or {}
    if old.runs_unasked or was.get("annotations") == now.get("annotations"):
        return False
    said_it_wrote = hint(was, "readOnlyHint") is False or hint(was, "destructiveHint") is True
    # What is left is a reader that is marked as one for the first time.
    return new.may_write or said_it_wrote or says_it_writes(new.name)


def _is_wildcard(rule: Rule) -> bool:
    if rule.patterns is None:
        return True
    return rule.has_globs and any(map(has_wildcard, rule.patterns))


def _auto_allowed(tool: str, rules: dict[str, Rule], *, is_new: bool) -> Change:
    lead = "New, may write, and runs" if is_new else "Its hints changed, so it now runs"
    return Change(
        rule=NEW_TOOL_AUTO_ALLOWED if is_new else HINT_AUTO_ALLOWED,
        severity=Severity.SECURITY,
        tool=tool,
        path="" if is_new else "annotations",
        before=None,
        after=list(rules),
        message=f"{lead} without asking in {_some(rules)}"
        f"{_because({_cause(rule) for rule in rules.values()})}",
    )


def _pairs(old: AccessSnapshot, new: AccessSnapshot) -> Iterator[tuple[Agent, Agent, Agent]]:
    """Yield each agent that may have changed, with what stood for it before and after."""
    olds = {agent.id: agent for agent in old.agents}
    news = {agent.id: agent for agent in new.agents}
    for agent in (olds | news).values():
        before = olds.get(agent.id) or _substitute(agent, old)
        after = news.get(agent.id) or _substitute(agent, new)
        # A file that could not be read says nothing about what access was, or is.
        if not (before and after) or before.unreadable or after.unreadable:
            continue
        if before != after and before.revision == after.revision:
            yield agent, before, after


def _substitute(agent: Agent, snapshot: AccessSnapshot) -> Agent | None:
    """Find what held in the agent's place, in a snapshot that lacks it."""
    reachable = (*(server.id for server in agent.servers), *agent.unloaded)
    if agent.manifest:
        known = {
            server_id
            for other in snapshot.agents
            if other.manifest == agent.manifest
            for server_id in (*(server.id for server in other.servers), *other.unloaded)
        }
        unloaded = tuple(known.intersection(reachable))
        return agent.model_copy(update={"servers": (), "unloaded": unloaded})
    if agent.project_path and all(p.path != agent.project_path for p in snapshot.projects):
        return None
    agents = {other.id: other for other in snapshot.agents}
    parent = agent.parent or ""
    return agents.get(parent) or agents.get(parent.partition("@")[0])


def _moves(
    agent_id: str, before: Agent, after: Agent, policies: Policies, decisions: Decisions
) -> Iterator[_ToolMove]:
    earlier, later = (dict.fromkeys(each.unloaded) | policies.of(each) for each in (before, after))
    rules_before = {*before.rules, before.fallback}
    newly_skipped = {each.file for each in set(after.skipped_files) - set(before.skipped_files)}
    for server_id in sorted(key for key in earlier if later.get(key, earlier[key]) != earlier[key]):
        both = (earlier[server_id], later[server_id])
        olds, news = ({each.name: each for each in decisions[p]} if p else {} for p in both)
        server = next(policy.server for policy in reversed(both) if policy)
        for name in sorted(olds.keys() | news.keys()):
            old, new = olds.get(name), news.get(name)
            was, now = _outcomes(old), _outcomes(new)
            if was == now or was | now <= _OUT_OF_REACH:
                continue
            cause = _cause(new.rule) if new else None
            if old and old.rule.file in newly_skipped:
                cause = _RuleEdit(old.rule.file, old.rule.text, skipped=True)
            elif old and new and (cause is None or new.rule in rules_before):
                cause = _cause(old.rule, removed=True)
            access = new.access if new else Access.NOT_CONFIGURED
            had = old.access if old else Access.NOT_CONFIGURED
            yield _ToolMove(agent_id, server, name, _severity(was, new), had, access, cause)


def _outcomes(decision: ToolDecision | None) -> frozenset[Access]:
    return decision.outcomes if decision else frozenset({Access.NOT_CONFIGURED})


def _severity(was: frozenset[Access], new: ToolDecision | None) -> Severity:
    if new is None or new.outcomes <= _OUT_OF_REACH:
        return Severity.BREAKING
    gained = new.outcomes - was
    # To go from running unasked to a model's approval is a step towards safety.
    widens = Access.ALLOWED in gained or (Access.AUTO in gained and Access.ALLOWED not in was)
    return Severity.SECURITY if widens and new.may_write else Severity.COMPATIBLE


def _summary(tools: Collection[str], access: Access, agent_ids: Collection[str]) -> str:
    many = len(tools) > 1
    now = _NOW[access].format(are="are" if many else "is", have="have" if many else "has")
    return f"{_some(tools)} {now} in {_some(agent_ids)}"


def _cause(rule: Rule, *, removed: bool = False) -> _RuleEdit | None:
    return _RuleEdit(rule.file, rule.text, removed) if rule.file else None


def _because(causes: Collection[_RuleEdit | None]) -> str:
    written = [cause for cause in causes if cause]
    if len(written) < len(causes) or len({cause.file for cause in written}) != 1:
        return ""
    cause = written[0]
    if cause.skipped:
        return f" (an error makes the client skip {one_line(cause.file)})"
    what = one_line(cause.text, 80) if len(written) == 1 else "rules"
    if cause.removed and len(written) == 1:
        return f" (the rule `{what}` in {one_line(cause.file)} no longer applies)"
    return f" ({what} in {one_line(cause.file)})"


def _some(names: Collection[str]) -> str:
    shown = [one_line(name, 60) for name in list(names)[:MAX_NAMES]]
    if len(names) > MAX_NAMES:
        shown.append(f"{len(names) - MAX_NAMES:,} more")
    return joined_with_and(shown)
