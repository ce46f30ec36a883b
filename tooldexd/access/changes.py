"""How access moves when rules change, and whom a changed surface reaches."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tooldexd.access.decide import Surfaces, Verdict, tools_by_name, verdicts, writes_unasked
from tooldexd.access.patterns import has_wildcard
from tooldexd.access.snapshot import AccessSnapshot, Agent, Effect, Match, Rule
from tooldexd.access.values import Access, AgentKind
from tooldexd.model.change import Change, Severity
from tooldexd.model.surface import Surface
from tooldexd.model.text import one_line

# A summary is one line of a log or a notification.
MOST_NAMES = 3

_NOW = {
    Access.ALLOWED: "can now run without asking",
    Access.ASK: "must now be asked about",
    Access.PARTIAL: "can now be used in part",
    Access.DENIED: "can no longer be called",
    Access.UNKNOWN: "now {have} no known rule",
    Access.NOT_CONFIGURED: "{are} no longer loaded",
}
_OUT_OF_REACH = (Access.DENIED, Access.NOT_CONFIGURED)


@dataclass(frozen=True, slots=True)
class AccessChange:
    server_id: str | None
    severity: Severity
    summary: str


@dataclass(frozen=True, slots=True)
class Reach:
    agents: tuple[str, ...]
    changes: tuple[Change, ...]


@dataclass(frozen=True, slots=True)
class _Move:
    """Where some tools of one server went."""

    server_id: str
    severity: Severity
    access: Access
    rule: Rule | None


def access_changes(
    old: AccessSnapshot, new: AccessSnapshot, surfaces: Surfaces
) -> list[AccessChange]:
    """Worst first. Agents that are affected alike share one change."""
    affected: dict[tuple[str, Severity, Access, tuple[str, ...], str], list[str]] = {}
    for agent, before, after in _pairs(old, new):
        tools: dict[tuple[str, Severity, Access], list[str]] = defaultdict(list)
        causes: dict[tuple[str, Severity, Access], set[Rule | None]] = defaultdict(set)
        for move, name in _moves(before, after, surfaces):
            # A sub-agent that is new or gone takes nothing away from its client.
            is_only_one_side = agent.kind is AgentKind.SUBAGENT and before.id != after.id
            if is_only_one_side and not (agent is after and move.severity is Severity.SECURITY):
                continue
            tools[move.server_id, move.severity, move.access].append(name)
            causes[move.server_id, move.severity, move.access].add(move.rule)
        for key, names in tools.items():
            affected.setdefault((*key, tuple(names), _cause(causes[key])), []).append(agent.id)
    changes = [
        AccessChange(server_id, severity, _summary(names, access, agent_ids) + cause)
        for (server_id, severity, access, names, cause), agent_ids in affected.items()
    ]
    return sorted(changes, key=lambda change: change.severity.rank)


def reach(snapshot: AccessSnapshot, server_id: str, old: Surface, new: Surface) -> Reach:
    """An agent is reached unless its client hides all that changed."""
    before, after = tools_by_name(old), tools_by_name(new)
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    reached = []
    unasked: dict[str, dict[str, Rule]] = defaultdict(dict)
    for agent in snapshot.agents:
        for server in (server for server in agent.servers if server.id == server_id):
            now = verdicts(agent, server, new)
            either = (*verdicts(agent, server, old), *now)
            if old.instructions != new.instructions or any(
                verdict.offered and verdict.name in changed for verdict in either
            ):
                reached.append(agent.id)
            for verdict in now:
                is_new = verdict.name in after and verdict.name not in before
                if is_new and writes_unasked(verdict) and _is_wildcard(verdict.rule):
                    unasked[verdict.name][agent.id] = verdict.rule
    changes = (_auto_allowed(name, rules) for name, rules in sorted(unasked.items()))
    return Reach(tuple(reached), tuple(changes))


def _is_wildcard(rule: Rule) -> bool:
    if rule.effect is not Effect.ALLOW:
        return False
    if rule.patterns is None:
        return True
    return rule.match is not Match.NAME and any(map(has_wildcard, rule.patterns))


def _auto_allowed(tool: str, rules: dict[str, Rule]) -> Change:
    return Change(
        rule="new-tool-auto-allowed",
        severity=Severity.SECURITY,
        tool=tool,
        path="",
        before=None,
        after=list(rules),
        message=f"New, not read-only, and runs without asking in {_some(rules)}"
        f"{_cause(set(rules.values()))}",
    )


def _pairs(old: AccessSnapshot, new: AccessSnapshot) -> Iterator[tuple[Agent, Agent, Agent]]:
    """Each agent that may have changed, with what stood for it before and after."""
    olds = {agent.id: agent for agent in old.agents}
    news = {agent.id: agent for agent in new.agents}
    for agent in (olds | news).values():
        before = olds.get(agent.id) or _stand_in(agent, old)
        after = news.get(agent.id) or _stand_in(agent, new)
        # A file that could not be read says nothing about what access was, or is.
        if before and after and before != after and not (before.unreadable or after.unreadable):
            yield agent, before, after


def _stand_in(agent: Agent, snapshot: AccessSnapshot) -> Agent | None:
    """What held in the agent's place, in a snapshot that lacks it."""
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


def _moves(before: Agent, after: Agent, surfaces: Surfaces) -> Iterator[tuple[_Move, str]]:
    olds, news = _by_server(before, surfaces), _by_server(after, surfaces)
    for server_id in sorted(olds.keys() & news.keys()):
        for name in sorted(olds[server_id].keys() | news[server_id].keys()):
            old, new = olds[server_id].get(name), news[server_id].get(name)
            was = old.access if old else Access.NOT_CONFIGURED
            now = new.access if new else Access.NOT_CONFIGURED
            if was is now or (was in _OUT_OF_REACH and now in _OUT_OF_REACH):
                continue
            if new and writes_unasked(new):
                severity = Severity.SECURITY
            else:
                severity = Severity.BREAKING if now in _OUT_OF_REACH else Severity.COMPATIBLE
            yield _Move(server_id, severity, now, new.rule if new else None), name


def _by_server(agent: Agent, surfaces: Surfaces) -> dict[str, dict[str, Verdict]]:
    found: dict[str, dict[str, Verdict]] = {server_id: {} for server_id in agent.unloaded}
    for server in agent.servers:
        found[server.id] = {v.name: v for v in verdicts(agent, server, surfaces.get(server.id))}
    return found


def _summary(tools: Collection[str], access: Access, agent_ids: Collection[str]) -> str:
    many = len(tools) > 1
    now = _NOW[access].format(are="are" if many else "is", have="have" if many else "has")
    return f"{_some(tools)} {now} in {_some(agent_ids)}"


def _cause(rules: Collection[Rule | None]) -> str:
    written = [rule for rule in rules if rule and rule.file]
    files = {rule.file for rule in written}
    if len(written) < len(rules) or len(files) != 1:
        return ""
    texts = {rule.text for rule in written}
    what = one_line(texts.pop(), 80) if len(texts) == 1 else "rules"
    return f" ({what} in {one_line(written[0].file or '')})"


def _some(names: Collection[str]) -> str:
    shown = [one_line(name, 60) for name in list(names)[:MOST_NAMES]]
    if len(names) > MOST_NAMES:
        shown.append(f"{len(names) - MOST_NAMES:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
