"""Times how long the tools of a release that a client has installed take to reach the API."""

import os
from statistics import median

from benchmarks.figures import Figure
from benchmarks.scratch import daemon_in, scratch_home
from benchmarks.timing import seconds
from tests.support.daemons import write_config
from tests.support.downloads import install_test_servers
from tests.support.registry import Registry
from tests.support.runners import NAME, Runners
from tests.support.waiting import eventually

UPGRADES = 9


def measure():
    install_test_servers()
    return [_figure(line, os.environ["PATH"]) for line in (["npx", "-y"], ["uvx"])]


def _figure(line, search_path):
    with scratch_home() as home, Registry() as registry:
        runners = Runners(registry, home.with_name("runners"), search_path)
        runners.publish("1.0.0", "tool-1")
        entry = runners.entry(*line, f"{NAME}@latest")
        write_config(home / ".cursor/mcp.json", {"notes": entry})
        with daemon_in(home) as daemon:
            times = [_upgrade(daemon, runners, entry, n) for n in range(2, UPGRADES + 2)]
    work = f"A client's `{line[0]}` has upgraded a server, until its tools are in the API"
    detail = f"{min(times):.2f} to {max(times):.2f} s in {UPGRADES} upgrades"
    return Figure(work, median(times), "{:.2f} s", 5, detail)


def _upgrade(daemon, runners, entry, number):
    daemon.wait_until_idle()
    runners.publish(f"{number}.0.0", f"tool-{number}")
    runners.start_in_client(entry)
    return seconds(lambda: eventually(lambda: daemon.tool_names("notes") == [f"tool-{number}"]))
