"""Labels folders, servers and agents, each with as much as tells it from the others."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import PurePath

from tooldexd.access.snapshot import AccessSnapshot, Agent
from tooldexd.access.values import AgentKind
from tooldexd.dashboard import labels
from tooldexd.model.text import one_line
from tooldexd.store.queries.trends import EntryName

MAX_NAME_LENGTH = 80


class Names:
    """Labels what one page shows. The rules are read only if a label needs them."""

    def __init__(
        self, entries: Mapping[str, EntryName], read_rules: Callable[[], AccessSnapshot]
    ) -> None:
        self.entries = entries
        self._read_rules = read_rules

    def folder(self, path: str | None) -> str:
        return self._folders.get(path) or PurePath(path).name if path else ""

    def place(self, family: str, project_path: str | None) -> str:
        """Say where an entry or an agent is configured, such as "Cursor · webapp"."""
        return " · ".join(filter(None, (labels.client(family), self.folder(project_path))))

    def server_place(self, server_id: str) -> str:
        """Say where an entry is configured, and more if another there has the same name."""
        return self._server_labels[server_id].partition("\n")[2]

    def agent(self, agent_id: str) -> str:
        return self._agent_labels.get(agent_id, agent_id)

    @cached_property
    def agent_ids(self) -> list[str]:
        return sorted(self._agent_labels, key=lambda key: self.agent(key).casefold())

    @cached_property
    def _agents(self) -> Sequence[Agent]:
        return self._read_rules().agents

    @cached_property
    def _folders(self) -> dict[str, str]:
        paths = [entry.project_path for entry in self.entries.values()]
        paths += [agent.project_path for agent in self._agents]
        return folder_labels(filter(None, paths))

    @cached_property
    def _server_labels(self) -> dict[str, str]:
        forms = {}
        for key, entry in self.entries.items():
            place, client = self.place(entry.family, entry.project_path), key.partition(":")[0]
            source = client.removeprefix(entry.family).replace("_", " ").strip() or client
            tag = key.removeprefix(f"{client}:{entry.name}")[1:]
            more = (source, " · ".join(filter(None, (source, tag))), key)
            places = (place, *(f"{place} · {each}" for each in more))
            forms[key] = [f"{one_line(entry.name)}\n{each}" for each in places]
        return shortest_distinct(forms)

    @cached_property
    def _agent_labels(self) -> dict[str, str]:
        return shortest_distinct({agent.id: self._agent_forms(agent) for agent in self._agents})

    def _agent_forms(self, agent: Agent) -> list[str]:
        path = agent.project_path
        if agent.kind is AgentKind.CLIENT:
            title = agent.name.removesuffix(f" in {PurePath(path).name}") if path else agent.name
            name = f"{title} in {self.folder(path)}" if path else title
            return [name, f"{name} ({agent.id})"]
        name = one_line(agent.name, MAX_NAME_LENGTH)
        return [name, f"{name} ({self.place(agent.client, path)})", f"{name} ({agent.id})"]


def folder_labels(paths: Iterable[str]) -> dict[str, str]:
    """Label each folder by the shortest end of its path that no other has, such as `work/app`."""
    parts = {path: PurePath(path).parts for path in set(paths)}
    return shortest_distinct(
        {
            path: [str(PurePath(*own[start:])) for start in reversed(range(len(own)))]
            for path, own in parts.items()
        }
    )


def shortest_distinct(forms: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Choose for each key the first of its forms that no other key has, or else its last."""
    chosen = dict.fromkeys(forms, 0)
    while True:
        found = {key: forms[key][index] for key, index in chosen.items()}
        uses = Counter(found.values())
        shared = [key for key in found if uses[found[key]] > 1 and forms[key][chosen[key] + 1 :]]
        if not shared:
            return found
        for key in shared:
            chosen[key] += 1
