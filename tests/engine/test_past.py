"""What `at=T` says later equals what the daemon said at T, whatever happens in between."""

import random

import pytest

from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.waiting import eventually
from tooldexd.model.source import Roots

ROUTES = ("servers", "gaps", "tools", "agents", "policy/matrix", "conflicts", "orchestration")
# These are about the request, or about what to do today.
# The holds of the guard follow from what was acknowledged, which is not dated.
NOT_REPLAYED = {"holds", "at", "scanned_at", "next_step", "stderr_tail"}


class Laptop:
    """Has a user's server and a project's, and does to them what users and their authors do."""

    def __init__(self, home, mock, start_daemon, chance):
        self.chance = chance
        self.mocks = {name: mock(name, [tool("search")]) for name in ("notes", "team")}
        self.files = {"notes": home / ".cursor/mcp.json", "team": home / "app/.mcp.json"}
        self.releases = 0
        for name in self.files:
            self.mend(name)
        self.daemon = start_daemon(Roots(projects=(home / "app",)))

    def edit(self, name):
        entry, number = self.mocks[name].entry, self.chance.randrange(3)
        self._save(name, entry | {"env": {"REGION": f"north{number}"}})

    def spoil(self, name):
        missing = self.mocks[name].entry | {"env": {"KEY": "${env:UNSET}${UNSET}"}}
        self._save(name, self.chance.choice([{"command": 7}, missing]))

    def remove(self, name):
        self._save(name, None)

    def break_file(self, name):
        self.files[name].write_text('{"mcpServers": ')

    def mend(self, name):
        self._save(name, self.mocks[name].entry)

    def trust(self, _):
        self.daemon.http.post("/api/trust", json={"digests": self._digests()})

    def untrust(self, _):
        self.daemon.http.post("/api/untrust", json={"server": "team"})

    def choose_mode(self, name):
        mode = self.chance.choice(["manual", "off", "default"])
        self.daemon.set_mode(name, mode)

    def fail(self, name):
        self.mocks[name].set(crash=True)
        self.rescan(name)

    def upgrade(self, name):
        """Release a new version, which only sometimes has other tools."""
        self.releases += 1
        tools = [tool("search", f"Finds {self.releases // 2}.")]
        info = {"name": name, "version": f"1.{self.releases}"}
        self.mocks[name].set(crash=None, tools=tools, server_info=info)
        self.rescan(name)

    def rescan(self, name):
        self.daemon.http.post(f"/api/servers/{name}/rescan")

    def restart(self, _):
        self.daemon.restart()

    def pass_time(self, _):
        self.daemon.pass_time(hours=self.chance.choice([1, 25, 55, 600]))

    def observe(self):
        """Return a time, and the answers that the daemon gave then."""
        daemon = self.daemon
        daemon.settle()

        def while_idle():
            before, at = daemon.get("/api/progress"), daemon.now().isoformat()
            said = answers(daemon)
            return not before["scanning"] and daemon.get("/api/progress") == before and (at, said)

        return eventually(while_idle)

    def _digests(self):
        entries = self.daemon.post("/api/trust/preview", {})["entries"]
        return {entry["server_id"]: entry["digest"] for entry in entries}

    def _save(self, name, entry):
        write_config(self.files[name], {name: entry} if entry else {})


STEPS = [
    *(Laptop.edit, Laptop.spoil, Laptop.remove, Laptop.break_file, Laptop.untrust),
    *(Laptop.choose_mode, Laptop.fail, Laptop.rescan, Laptop.restart),
    *[Laptop.mend, Laptop.trust, Laptop.upgrade, Laptop.pass_time] * 3,
]


def answers(daemon, **query):
    said = {route: daemon.get(f"/api/{route}", **query) for route in ROUTES}
    for server in said["servers"]["servers"]:
        if server["version"]:
            said[server["id"]] = daemon.get(f"/api/servers/{server['name']}/profile", **query)
    return dict(flattened(said))


def flattened(value, path=""):
    """Yield each value with its path, so that a failure names the field."""
    if not (value and isinstance(value, dict | list)):
        yield path, value
        return
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        if key not in NOT_REPLAYED:
            yield from flattened(each, f"{path}/{key}")


@pytest.mark.parametrize(
    "seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.optin) for seed in range(3, 21))]
)
def test_the_past_is_what_the_daemon_said_then(home, mock, start_daemon, seed):
    chance = random.Random(seed)
    laptop = Laptop(home, mock, start_daemon, chance)
    seen = [("start", *laptop.observe())]
    for step in chance.sample(STEPS * 2, len(STEPS) * 2):
        name = chance.choice(list(laptop.files))
        step(laptop, name)
        seen.append((f"{step.__name__} {name}", *laptop.observe()))

    laptop.daemon.pass_time(days=1)
    for step, at, said in seen:
        assert answers(laptop.daemon, at=at) == said, step
    statuses = {
        v for *_, said in seen for path, v in said.items() if path.endswith("/probe_status")
    }
    assert len(statuses) >= 3
