"""Times how long a saved config file's new entry takes to reach the API."""

import json
import random
import time
from statistics import median

from benchmarks.figures import Figure
from benchmarks.scratch import daemon_in, scratch_home
from benchmarks.timing import seconds
from tests.support.daemons import write_config
from tests.support.mocks import MockServer
from tests.support.waiting import eventually

SAVES = 15
MANY_PROJECTS = 200
# Uneven, so that saves do not fall into step with the watcher.
PAUSE_BETWEEN = (0.4, 0.7)
# What Claude Code writes about each folder in which it is started.
_RECORD = {
    "allowedTools": [],
    "mcpContextUris": [],
    "mcpServers": {},
    "enabledMcpjsonServers": [],
    "disabledMcpjsonServers": [],
    "hasTrustDialogAccepted": False,
    "hasClaudeMdExternalIncludesApproved": False,
    "hasClaudeMdExternalIncludesWarningShown": False,
}


def measure():
    return [
        _figure("Config saved, until the entry is in the API", projects=0),
        _figure(f"The same with {MANY_PROJECTS} known projects", projects=MANY_PROJECTS),
    ]


def _figure(work, projects):
    with scratch_home() as home:
        mocks, config = home.with_name("mocks"), home / ".claude.json"
        entries = {f"old-{number}": MockServer(mocks, f"old-{number}") for number in range(7)}
        known = known_projects(home, projects)
        write_config(home / ".cursor/mcp.json", entries)
        write_config(config, entries, projects=known)
        with daemon_in(home) as daemon:

            def save():
                name = f"new-{len(entries)}"
                entries[name] = MockServer(mocks, name)
                write_config(config, entries, projects=known)
                eventually(lambda: daemon.http.get(f"/api/servers/{name}").is_success)

            times, chance = [], random.Random(0)
            for _ in range(SAVES):
                daemon.wait_until_idle()
                time.sleep(chance.uniform(*PAUSE_BETWEEN))
                times.append(seconds(save))
    detail = f"{min(times):.2f} to {max(times):.2f} s in {SAVES} saves"
    return Figure(work, median(times), "{:.2f} s", 0.5, detail)


def known_projects(home, count):
    """Build Claude Code's list of projects. One in four has rules, and one in ten a server."""
    folders = [home / f"code/project-{number}" for number in range(count)]
    for folder in folders:
        (folder / ".git").mkdir(parents=True)
    for folder in folders[::4]:
        (folder / ".claude").mkdir()
        rules = {"permissions": {"allow": ["mcp__old-1__echo", "Bash(make test)"]}}
        (folder / ".claude/settings.local.json").write_text(json.dumps(rules))
    for folder in folders[::10]:
        write_config(folder / ".mcp.json", {"own": MockServer(home.with_name("mocks"), "own")})
    return {str(folder): _RECORD for folder in folders}
