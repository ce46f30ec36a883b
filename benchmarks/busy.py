"""Measures the CPU that a client costs by rewriting its file with no change that matters."""

import time

import psutil

from benchmarks.figures import Figure
from benchmarks.idle import cpu_seconds
from benchmarks.saved import known_projects
from benchmarks.scratch import daemon_in, scratch_home
from tests.support.daemons import write_config
from tests.support.mocks import MockServer

PROJECTS = 1000
WRITES = 30
# These are not counted, since the first scan's own work ends among them.
FIRST_WRITES = 3


def measure():
    with scratch_home() as home:
        mocks, config = home.with_name("mocks"), home / ".claude.json"
        entries = {f"old-{number}": MockServer(mocks, f"old-{number}") for number in range(7)}
        known = known_projects(home, PROJECTS)
        write_config(config, entries, projects=known)
        with daemon_in(home) as daemon:
            process, readings = psutil.Process(daemon.process.pid), []
            for number in range(FIRST_WRITES + WRITES):
                write_config(config, entries, projects=known, numStartups=number)
                time.sleep(1)
                readings.append((time.monotonic(), cpu_seconds(process)))
        size = config.stat().st_size
    (began, before), (ended, after) = readings[FIRST_WRITES - 1], readings[-1]
    work = f"`~/.claude.json` rewritten each second, with {PROJECTS:,} projects"
    detail = f"of a core; the file has {size / 1000:.0f} kB"
    return [Figure(work, (after - before) / (ended - began), "{:.1%}", 0.03, detail)]
