"""Reads every manifest, with its includes, into agents, entries and sources."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from tooldexd.access.manifest.agents import CLIENT, declared_agent
from tooldexd.access.manifest.includes import Includes
from tooldexd.access.manifest.merge import Merged, merge
from tooldexd.access.manifest.parse import AgentSpec, ManifestFile, parse_manifest, quoted_name
from tooldexd.access.manifest.servers import server_entry, server_name
from tooldexd.access.manifest.yaml_options import ManifestError
from tooldexd.access.previous import PreviousSnapshot, stored
from tooldexd.access.snapshot import Agent, Manifest
from tooldexd.discovery.builder import source_of
from tooldexd.discovery.place import Place
from tooldexd.files.disk import Disk
from tooldexd.files.documents import Format
from tooldexd.model.entry import Entry, Scope
from tooldexd.model.source import Source
from tooldexd.model.status import FileStatus

NAMES = ("tooldex.yml", "tooldex.yaml")
_ROOT_ONLY = ("metadata", "policy_engines", "include")


@dataclass(slots=True)
class Declarations:
    manifests: list[Manifest] = field(default_factory=list)
    agents: list[Agent] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)

    def keep(self, root: Path, previous: PreviousSnapshot) -> None:
        """Take a manifest and its agents from the previous snapshot."""
        if last_good := previous.manifest(root):
            self.manifests.append(last_good)
            self.agents += previous.agents(CLIENT, root)


def read_manifests(
    disk: Disk,
    settings_folder: Path,
    projects: Iterable[Path],
    previous: PreviousSnapshot,
) -> Declarations:
    result = Declarations()
    folders: dict[Path, Path | None] = {project: project for project in projects}
    for folder, project in (folders | {settings_folder: None}).items():
        documents = [disk.read(folder / name, Format.TEXT) for name in NAMES]
        roots = [each.path for each in documents if each.status is not FileStatus.NOT_FOUND]
        if roots:
            loader = _ManifestLoader(roots[0], project, disk, result)
            if len(roots) > 1:
                loader.leave_unread(f"{NAMES[1]} beside it is not read. Keep one of the two.")
            loader.read(previous)
            continue
        if project is None:
            result.sources.append(source_of(CLIENT, documents[0]))
        for root in (each.path for each in documents):
            if previous.manifest(root) and previous.just_gone([stored(root)]):
                result.keep(root, previous)
    return result


# Parsing YAML takes far longer than all else here, and nearly every reading sees the same text.
@lru_cache(maxsize=1024)
def _parsed(text: str) -> ManifestFile | str:
    try:
        return parse_manifest(text)
    except ManifestError as error:
        return str(error)


class _ManifestLoader:
    """Loads one root file and its includes."""

    def __init__(self, root: Path, project: Path | None, disk: Disk, result: Declarations) -> None:
        self._root = root
        self._project = project
        self._disk = disk
        self._result = result
        self._parts: dict[Path, ManifestFile] = {}
        self._sources: dict[Path, Source] = {}
        self._warnings: dict[Path, list[str]] = {}
        self._unread: list[str] = []

    def warn(self, path: Path, *warnings: str) -> None:
        self._warnings.setdefault(path, []).extend(warnings)

    def leave_unread(self, warning: str) -> None:
        self._unread.append(warning)
        self.warn(self._root, warning)

    def read(self, previous: PreviousSnapshot) -> None:
        last_good = previous.manifest(self._root)
        self._load(self._root)
        if self._root in self._parts:
            self._load_includes(last_good)
        if self._sources[self._root].unknown:
            self._result.keep(self._root, previous)
        else:
            servers = self._declare_servers()
            if last_good and previous.just_gone(
                {*last_good.includes} - {*map(stored, self._parts)}
            ):
                self._result.keep(self._root, previous)
            else:
                self._declare_agents(servers)
        self._result.sources += (
            replace(source, warnings=tuple(self._warnings.get(path, ())))
            for path, source in self._sources.items()
        )

    def _load(self, path: Path) -> None:
        document = self._disk.read(path, Format.TEXT)
        source = source_of(CLIENT, document, self._project)
        part = _parsed(document.data) if document.found else None
        if isinstance(part, str):
            source = replace(source, status=FileStatus.PARSE_ERROR, error=part)
        elif part:
            self._parts[path] = part
            self.warn(path, *part.warnings)
            holds_any = part.servers or part.agents or part.include
            status = FileStatus.FOUND if holds_any else FileStatus.EMPTY
            source = replace(source, status=status, server_ids=tuple(part.servers))
        self._sources[path] = source

    def _load_includes(self, last_good: Manifest | None) -> None:
        root = self._parts[self._root]
        includes = Includes(self._root, root.include)
        self._disk.watched_folders |= includes.folders
        for warning in includes.warnings:
            placed = f"line {root.lines['include',]}: {warning}"
            if warning in includes.harmless:
                self.warn(self._root, placed)
            else:
                self.leave_unread(placed)
        for path in includes.files:
            self._load(path)
            source = self._sources[path]
            if part := self._parts.get(path):
                for key in (key for key in _ROOT_ONLY if (key,) in part.lines):
                    problem = f"`{key}` is ignored in an included file."
                    self.warn(path, f"line {part.lines[key,]}: {problem}")
            # A file that was only just created takes nothing away.
            is_new = source.blank and stored(path) not in (last_good.includes if last_good else ())
            if source.unknown and not is_new:
                self._fail_for(source)

    def _fail_for(self, include: Source) -> None:
        """Count the root file as broken too, since the broken include may hold a conflict."""
        name = quoted_name(str(include.path.relative_to(self._root.parent)))
        self._sources[self._root] = replace(
            self._sources[self._root],
            status=include.status,
            blank=include.blank,
            error=f"included file {name}: {include.error or 'it is empty'}",
        )

    def _declare_servers(self) -> Merged:
        parts = self._parts
        servers = merge("server", self._root, {path: part.servers for path, part in parts.items()})
        scope = Scope.PROJECT if self._project else Scope.USER
        for name, path in servers.winners.items():
            place = Place(CLIENT, CLIENT, scope, path, self._project, depends_on=frozenset(parts))
            self._result.entries.append(
                server_entry(name, parts[path].servers[name], place, self._disk.machine, self._disk)
            )
        return servers

    def _declare_agents(self, servers: Merged) -> None:
        root, parts = self._root, self._parts
        agents = merge("agent", root, {path: part.agents for path, part in parts.items()})
        names = {
            name: server_name(name, parts[path].servers[name])
            for name, path in servers.winners.items()
        }
        for name, path in agents.winners.items():
            spec, line = parts[path].agents[name], parts[path].lines["agents", name]
            for kind, unknown in self._unknown_references(spec, servers, agents):
                problem = (
                    f"agent {quoted_name(name)} names the unknown {kind} {quoted_name(unknown)}."
                )
                self.warn(path, f"line {line}: {problem}")
            marks = {"manifest": stored(root), "conflicted": agents.is_conflicted(name)}
            agent = declared_agent(spec, path, self._project, names)
            self._result.agents.append(agent.model_copy(update=marks))
        self._result.manifests.append(
            Manifest(
                file=str(root),
                project_path=str(self._project) if self._project else None,
                metadata=parts[root].metadata,
                policy_engines=tuple(parts[root].policy_engines.values()),
                errors=(*agents.errors, *servers.errors),
                warnings=(*agents.warnings, *servers.warnings),
                includes=tuple(str(path) for path in parts if path != root),
                unread=tuple(self._unread),
            )
        )

    def _unknown_references(
        self, spec: AgentSpec, servers: Merged, agents: Merged
    ) -> Iterator[tuple[str, str]]:
        yield from (("server", use.ref) for use in spec.servers if use.ref not in servers.winners)
        if links := spec.orchestration:
            others = dict.fromkeys((*links.can_delegate_to, *links.receives_from))
            yield from (("agent", name) for name in others if name not in agents.winners)
        if spec.policy_engine and spec.policy_engine not in self._parts[self._root].policy_engines:
            yield "policy engine", spec.policy_engine
