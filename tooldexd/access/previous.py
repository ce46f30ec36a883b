"""The previous snapshot, which answers for files that cannot be read just now."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tooldexd.access.snapshot import AccessSnapshot, Agent, Manifest
from tooldexd.access.values import AgentKind, storable
from tooldexd.model.source import Discovery


def stored(path: Path) -> str:
    """Spell a path as a snapshot holds it."""
    return storable(str(path))


class PreviousSnapshot:
    def __init__(self, previous: AccessSnapshot | None, discovery: Discovery) -> None:
        snapshot = previous or AccessSnapshot()
        self._projects = {project.path for project in snapshot.projects}
        self._manifests = {manifest.file: manifest for manifest in snapshot.manifests}
        self._agents: dict[tuple[str, str | None], list[Agent]] = defaultdict(list)
        for agent in snapshot.agents:
            client = agent.client if agent.manifest else (agent.parent or agent.id)
            place = agent.manifest or agent.project_path
            self._agents[client.partition("@")[0], place].append(agent)
        self._gone_before = set(snapshot.gone)
        self.gone: set[str] = set()
        # The files that discovery could not read.
        self.broken_sources = {stored(s.path) for s in discovery.sources if s.unknown}
        present = {stored(project.path) for project in discovery.projects}
        broken = {
            source.client
            for source in discovery.sources
            if source.unknown and not source.project_path
        }
        # Projects that are missing only because the file that lists them is broken.
        self.unlisted = [
            project
            for project in snapshot.projects
            if project.path not in present
            and any(client.startswith(project.origin) for client in broken)
            and os.path.lexists(project.path)
        ]

    @property
    def unlisted_folders(self) -> list[Path]:
        return [Path(project.path) for project in self.unlisted]

    def knows(self, project: Path) -> bool:
        return stored(project) in self._projects

    def agents(self, client: str, place: Path | None) -> list[Agent]:
        """List the agents of a project, of a manifest's root file, or for None of neither."""
        return self._agents.get((client, stored(place) if place else None), [])

    def client(self, client: str, project: Path | None) -> Agent | None:
        agents = self.agents(client, project)
        return next((agent for agent in agents if agent.kind is AgentKind.CLIENT), None)

    def has_client(self, client: str) -> bool:
        return any(stem.partition(".")[0] == client for stem, _ in self._agents)

    def variants(self, client: str) -> set[str]:
        stems = (stem.partition(".") for stem, _ in self._agents)
        return {variant for name, _, variant in stems if name == client}

    def just_gone(self, files: Iterable[str]) -> bool:
        """Say whether a file is missing for the first time, as while git or an editor saves it."""
        gone = {file for file in files if not os.path.lexists(file)} - self._gone_before
        self.gone |= gone
        return bool(gone)

    def manifest(self, root: Path) -> Manifest | None:
        return self._manifests.get(stored(root))
