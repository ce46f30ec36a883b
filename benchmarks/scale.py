"""Times every page and route, and an added entry, on a home and on one ten times its size."""

import json
import time
from functools import partial
from statistics import median

from benchmarks.catalog import Catalog
from benchmarks.figures import Figure
from benchmarks.scratch import daemon_in, scratch_home
from benchmarks.timing import seconds
from tests.support.daemons import write_config
from tests.support.mocks import MockServer
from tests.support.waiting import eventually

# Of servers, and of projects.
SMALL, LARGE = 30, 300
ROUNDS = 5
MAX_GROWTH = 12
MAX_PAGE_SECONDS = 1
SLOW_REPLY = 600
PAGES = (
    *("/", "/servers", "/servers/{id}", "/tools", "/tools?q=invoice", "/timeline", "/files"),
    *("/tool?server={id}&name={tool}", "/diff?server={id}&to=2", "/compare?a={id}&b=server-1"),
    *("/agents", "/agents/claude_code", "/matrix", "/matrix?access=allowed", "/findings"),
    *("/delegation", "/conflicts", "/guard", "/usage", "/packages"),
)
ROUTES = (
    *("/api/status", "/api/gaps", "/api/servers", "/api/servers/{id}", "/api/tools?q=invoice"),
    *("/api/history", "/api/events", "/api/scans", "/api/diff", "/api/servers/{id}/diff"),
    *("/api/agents", "/api/agents/claude_code", "/api/policy/matrix?limit=100", "/api/findings"),
    *("/api/files", "/api/projects", "/api/packages", "/api/audit", "/api/guard", "/api/usage"),
    *("/api/conflicts", "/api/orchestration", "/metrics"),
)
ADDED = "an added entry"


def measure():
    small, large = _times(SMALL), _times(LARGE)
    growth = {work: large[work] / small[work] for work in small}

    def worst(works, by):
        return sorted(works, key=by.get, reverse=True)[:3]

    def told(works):
        return "; ".join(f"`{w}` {small[w]:.2f} to {large[w]:.2f} s" for w in works)

    steepest, slowest = worst((*PAGES, *ROUTES), growth), worst(PAGES, large)
    added = f"{small[ADDED]:.2f} to {large[ADDED]:.2f} s"
    work = f"The worst of {len(PAGES)} pages and {len(ROUTES)} routes, at ten times the size"
    return [
        Figure(work, growth[steepest[0]], "{:.1f}x", MAX_GROWTH, told(steepest)),
        Figure("The slowest page", large[slowest[0]], "{:.2f} s", MAX_PAGE_SECONDS, told(slowest)),
        Figure(
            "An added entry, at ten times the size", growth[ADDED], "{:.1f}x", MAX_GROWTH, added
        ),
    ]


class Home:
    """Claude Code with servers of 20 tools, and as many projects, each with rules of its own."""

    def __init__(self, home, size):
        self._config, self._mocks = home / ".claude.json", home.with_name("mocks")
        self.catalogs = {name: Catalog(name) for name in map("server-{}".format, range(size))}
        self._entries = {n: MockServer(self._mocks, n, self.tools(n)) for n in self.catalogs}
        self._projects = {}
        for name in self.catalogs:
            folder = home / f"code/uses-{name}"
            (folder / ".git").mkdir(parents=True)
            (folder / ".claude").mkdir()
            denied = f"mcp__{name}__{self.tools(name)[0]['name']}"
            rules = {"permissions": {"allow": [f"mcp__{name}", "Bash(make)"], "deny": [denied]}}
            (folder / ".claude/settings.local.json").write_text(json.dumps(rules))
            self._projects[str(folder)] = {"hasTrustDialogAccepted": True}
        self._save()

    def tools(self, name):
        """Return a server's tools. Those of one server in ten may have the names of another's."""
        suffix = "" if name.endswith("0") else name.removeprefix("server")
        return [{**tool, "name": tool["name"] + suffix} for tool in self.catalogs[name].tools]

    def release(self):
        for name, catalog in self.catalogs.items():
            catalog.release()
            self._entries[name].set(tools=self.tools(name))

    def add_entry(self, daemon):
        name = f"added-{len(self._entries)}"
        self._entries[name] = MockServer(self._mocks, name)
        self._save()
        eventually(lambda: daemon.http.get(f"/api/servers/{name}").is_success, SLOW_REPLY)

    def _save(self):
        write_config(self._config, self._entries, projects=self._projects)


def _times(size):
    """Return the median time of each, after a release of every server that nobody has reviewed."""
    with scratch_home() as folder:
        home = Home(folder, size)
        with daemon_in(folder) as daemon:
            daemon.http.timeout = SLOW_REPLY
            home.release()
            daemon.rescan()
            # The tools' texts are checked once, in the background. This waits for that.
            _get(daemon, "/api/findings")
            blanks = {"id": "server-0", "tool": home.tools("server-0")[1]["name"]}
            times = {
                path: [seconds(partial(_get, daemon, path.format(**blanks))) for _ in range(ROUNDS)]
                for path in (*PAGES, *ROUTES)
            }
            times[ADDED] = []
            for _ in range(ROUNDS):
                daemon.wait_until_idle()
                time.sleep(0.5)
                times[ADDED].append(seconds(partial(home.add_entry, daemon)))
    return {work: median(taken) for work, taken in times.items()}


def _get(daemon, path):
    daemon.http.get(path).raise_for_status()
