import json
import time
from collections import defaultdict
from pathlib import Path

import pytest

from tooldexd.access.broken_files import BROKEN_AFTER
from tooldexd.access.changes import access_changes
from tooldexd.access.reader import AccessReader
from tooldexd.access.stored import dump_snapshot, parse_snapshot
from tooldexd.access.views import agent_findings, agent_view, match_agents
from tooldexd.clients.registry import CLIENTS
from tooldexd.discovery.discoverer import Discoverer
from tooldexd.model.source import Roots
from tooldexd.model.surface import Surface

TOOLS = (
    {"name": "get", "annotations": {"readOnlyHint": True}},
    {"name": "put"},
    {"name": "drop", "annotations": {"destructiveHint": True}},
)


class World:
    """Real files in a scratch home with one project, `app`, read as the daemon reads them."""

    def __init__(self, machine, clients=CLIENTS):
        self.machine = machine
        self.home = machine.home
        self.app = self.home / "app"
        self.app.mkdir()
        self.projects = [self.app]
        # What each server lists, by its name.
        self.tools = defaultdict(lambda: TOOLS)
        self.snapshot = None
        self.start_folders = []
        self._now = time.time()
        self._discoverer = Discoverer(clients)
        self._reader = AccessReader(
            clients, self._discoverer.documents, self.home / "settings", lambda: self._now
        )

    def path(self, name):
        return self.machine.system_path(name) if name.startswith("/") else self.home / name

    def write(self, files):
        """Names are relative to the home folder. `$APP` stands for the project."""
        for name, content in files.items():
            path = self.path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            path.write_text(text.replace("$APP", str(self.app)).replace("$HOME", str(self.home)))

    def read(self, files=None):
        """Gives the access changes since the last reading, which went through JSON as if stored."""
        self.write(files or {})
        before = self.snapshot
        found = self._discoverer.read(
            self.machine, Roots(tuple(self.start_folders), tuple(self.projects))
        )
        reading = self._reader.read(self.machine, found, before)
        self.discovery = reading.discovery
        self.snapshot = parse_snapshot(dump_snapshot(reading.snapshot))
        assert self.snapshot == reading.snapshot
        self.surfaces = {e.id: Surface(tuple(self.tools[e.name])) for e in self.discovery.entries}
        return access_changes(before, self.snapshot, self.surfaces) if before else []

    def wait_until_saves_are_over(self):
        self._now += BROKEN_AFTER

    @property
    def agent_ids(self):
        return [short(agent.id) for agent in self.snapshot.agents]

    def agent(self, name):
        """A project that changes nothing has the client's own agent."""
        exact = [agent.id for agent in self.snapshot.agents if short(agent.id) == name]
        (found,) = exact or match_agents(self.snapshot, name.partition("@")[0])
        return agent_view(self.snapshot, self.surfaces, found)

    def loaded(self, name):
        return sorted(short(server.id) for server in self.agent(name).servers)

    def tools_of(self, name, server="gh"):
        (found,) = (each for each in self.agent(name).servers if each.name == server)
        return {tool.name: tool for tool in found.tools}

    def access(self, name, server="gh"):
        """Of `get`, `put` and `drop`, in that order."""
        tools = self.tools_of(name, server)
        return " ".join(tools[each["name"]].effective_access for each in TOOLS)

    def findings(self, *rules):
        return [f for f in agent_findings(self.snapshot, self.surfaces) if f.rule in rules]

    def source(self, name):
        (found,) = (s for s in self.discovery.sources if Path(s.path) == self.path(name))
        return found


def short(full_id):
    """Without the hash of its project's path."""
    return full_id.rpartition("-")[0] if "@app-" in full_id else full_id


@pytest.fixture
def world(machine):
    return World(machine)
