"""Works out the agents that need no manifest: each client, alone and in its projects."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from tooldexd.access.broken_files import BrokenFileTimer
from tooldexd.access.previous import PreviousSnapshot, stored
from tooldexd.access.snapshot import Agent, Effect, LoadedServer, Rule, SkippedFile, shared
from tooldexd.access.spec import AgentContext, ClientWithPermissions, Permissions, PermissionSpec
from tooldexd.access.subagents import subagents
from tooldexd.access.values import AgentKind
from tooldexd.files.disk import Disk
from tooldexd.model.entry import Entry, LoadStatus, project_label
from tooldexd.model.source import Discovery
from tooldexd.model.status import ProbeStatus
from tooldexd.model.text import path_text


def discovered_agents(
    clients: Sequence[ClientWithPermissions],
    discovery: Discovery,
    disk: Disk,
    previous: PreviousSnapshot,
    timer: BrokenFileTimer,
) -> Iterator[Agent]:
    for client, spec in ((each, spec) for each in clients for spec in each.permissions):
        kind = spec.id or client.config.family
        if not _is_in_use(kind, spec, discovery, disk):
            continue
        entries = list(filter(client.config.reads, discovery.entries))
        for variant, own in _by_variant(spec, entries, previous.variants(kind)).items():
            if not own and not previous.has_client(kind):
                continue
            reader = _AgentReader(client, spec, variant, own, disk, previous, timer)
            for project in (None, *(project.path for project in discovery.projects)):
                yield from reader.agents(project)
            for project in previous.unlisted_folders:
                yield from previous.agents(reader.id, project)


def _is_in_use(kind: str, spec: PermissionSpec, discovery: Discovery, disk: Disk) -> bool:
    return (
        not spec.signs
        or any(disk.exists(disk.path(sign)) for sign in spec.signs)
        or any(entry.family == kind for entry in discovery.entries)
    )


def _by_variant(
    spec: PermissionSpec, entries: list[Entry], known: Collection[str]
) -> dict[str, list[Entry]]:
    if spec.variant is None:
        return {"": entries}
    own: dict[str, list[Entry]] = defaultdict(list)
    for entry in (entry for entry in entries if entry.project_path is None):
        tag = entry.id.removeprefix(f"{entry.client}:{entry.name}")[1:]
        own[spec.variant(tag)].append(entry)
    of_projects = [entry for entry in entries if entry.project_path]
    variants = {variant: [*mine, *of_projects] for variant, mine in (own or {"": []}).items()}
    # One whose file is broken has no entries just now.
    return {variant: [] for variant in known} | variants


@dataclass(frozen=True, slots=True)
class _Outcome:
    """What a client's files come to in one place. Places with equal outcomes share an agent."""

    loaded: Sequence[Entry]
    unloaded: frozenset[str]
    permissions: Permissions


class _AgentReader:
    """Works out the agents of one installation of one client."""

    def __init__(
        self,
        client: ClientWithPermissions,
        spec: PermissionSpec,
        variant: str,
        entries: list[Entry],
        disk: Disk,
        previous: PreviousSnapshot,
        timer: BrokenFileTimer,
    ) -> None:
        self._kind = spec.id or client.config.family
        self.id = f"{self._kind}.{variant}".replace("@", "_") if variant else self._kind
        self._client = client
        self._spec = spec
        self._variant = variant
        self._disk = disk
        self._previous = previous
        self._timer = timer
        self._entries: dict[Path | None, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._entries[entry.project_path].append(entry)
        self._servers = {
            e.id: shared(LoadedServer(id=e.id, name=e.name, prefix=spec.prefix(e.name)))
            for e in entries
        }
        # The client outside all projects.
        self._alone: Agent | None = None
        self._alone_outcome: _Outcome | None = None

    def agents(self, project: Path | None) -> list[Agent]:
        """Return the client's agent and sub-agents there. Call it without a project first."""
        entries = self._entries_in(project)
        last_good = self._previous.agents(self.id, project)
        if not entries and not last_good:
            return []
        self._disk.client = self._kind
        context = AgentContext(self._disk, project, self._variant, entries)
        with self._disk.consulting() as consulted:
            outcome = self._outcome(context)
        is_usual = outcome == self._alone_outcome and consulted.isdisjoint(self._disk.unknown)
        agent = (
            self._alone
            if is_usual and not last_good
            else self._current(context, outcome, consulted)
        )
        if agent is None:
            return last_good
        if not entries:
            return []
        if self._alone and (is_usual or _same_access(agent, self._alone)):
            return subagents(self._spec, context, self._alone, self._previous)
        if project is None:
            self._alone, self._alone_outcome = agent, outcome
        return [agent, *subagents(self._spec, context, agent, self._previous)]

    def _entries_in(self, project: Path | None) -> list[Entry]:
        folders: list[Path | None] = [None]
        if project:
            folders += [project, *_parents(project)] if self._spec.walks_up else [project]
        return [entry for folder in folders for entry in self._entries.get(folder, ())]

    def _outcome(self, context: AgentContext) -> _Outcome:
        # A client skips an entry that is malformed, and takes the next of that name.
        usable = [entry for entry in context.entries if not _is_invalid(entry)]
        statuses = {entry.id: self._client.config.decide(entry, context).status for entry in usable}
        chosen = self._spec.precedence([e for e in usable if statuses[e.id].takes_its_name])
        loaded = [entry for entry in chosen if statuses[entry.id].is_loaded]
        # The user's servers did not run in an untrusted folder before it got a config file either.
        expected = {
            entry.id
            for entry in context.entries
            if entry.project_path or statuses.get(entry.id) is not LoadStatus.NOT_APPROVED
        }
        permissions = self._spec.read(replace(context, entries=usable, loaded=loaded))
        # A file that does not parse may only be in the middle of a save.
        skipped = [
            file
            for file in permissions.skipped
            if file.path not in self._disk.unknown or self._timer.has_lasted(file.path)
        ]
        permissions = replace(permissions, skipped=skipped)
        return _Outcome(loaded, frozenset(expected - {entry.id for entry in loaded}), permissions)

    def _current(
        self, context: AgentContext, outcome: _Outcome, consulted: set[Path]
    ) -> Agent | None:
        """Build the agent, unless a file that it was last read from is broken or has just gone."""
        previous, project = self._previous, context.project
        agent = self._agent(context, outcome, consulted)
        last = previous.client(self.id, project) or previous.client(self.id, None)
        skipped = {stored(file.path) for file in outcome.permissions.skipped}
        known = set(last.files if last else ()) - skipped
        broken = {stored(path) for path in consulted.intersection(self._disk.unknown)} - skipped
        if known & (broken | previous.broken_sources):
            return None
        if previous.just_gone(known.difference(agent.files)):
            return None
        # A broken file that was not there last time stays as it was: absent.
        if last and (project is None or previous.knows(project)):
            broken.intersection_update(last.unreadable)
        return _with_unknown_access(agent, broken) if broken else agent

    def _agent(self, context: AgentContext, outcome: _Outcome, consulted: set[Path]) -> Agent:
        spec, project, disk = self._spec, context.project, self._disk
        title = spec.title or self._client.config.title
        title += f" ({self._variant})" if self._variant else ""
        files = consulted.union(*({e.source_path, *e.depends_on} for e in context.entries))
        return Agent(
            id=self.id + (f"@{project_label(project)}" if project else ""),
            name=title + (f" in {path_text(project.name)}" if project else ""),
            kind=AgentKind.CLIENT,
            client=self._kind,
            project_path=str(project) if project else None,
            parent=self.id if project else None,
            servers=tuple(map(self._servers.__getitem__, sorted(e.id for e in outcome.loaded))),
            unloaded=tuple(sorted(outcome.unloaded)),
            rules=tuple(dict.fromkeys(outcome.permissions.rules)),
            fallback=outcome.permissions.fallback,
            keeps_apart=spec.keeps_apart,
            cleans_names=spec.cleans_names,
            keeps_characters=spec.keeps_characters,
            max_name_length=spec.max_name_length,
            skipped_files=tuple(
                SkippedFile(file=str(f.path), reason=f.reason)
                for f in outcome.permissions.skipped
                if f.reason
            ),
            revision=spec.revision,
            tool_limit=self._client.tool_limit,
            files=tuple(sorted(str(p) for p in files.difference(disk.unknown) if disk.exists(p))),
        )


# Listing them is slow, and each client asks in each pass.
@lru_cache(maxsize=4096)
def _parents(project: Path) -> tuple[Path, ...]:
    return tuple(project.parents)


def _is_invalid(entry: Entry) -> bool:
    return entry.blocker is not None and entry.blocker.status is ProbeStatus.INVALID


def _same_access(one: Agent, other: Agent) -> bool:
    fields = ("servers", "unloaded", "rules", "fallback", "skipped_files")
    return all(getattr(one, field) == getattr(other, field) for field in fields)


def _with_unknown_access(agent: Agent, broken: Collection[str]) -> Agent:
    """Drop the agent's rules, since any of them may be overruled by one that cannot be read."""
    fallback = Rule(effect=Effect.UNKNOWN, text="this file cannot be read", file=min(broken))
    return agent.model_copy(
        update={"rules": (), "fallback": fallback, "unreadable": tuple(sorted(broken))}
    )
