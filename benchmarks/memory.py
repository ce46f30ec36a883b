"""Measures the memory that a daemon keeps after it has forgotten a listing of 10,000 tools."""

import time

import psutil

from benchmarks.figures import Figure
from benchmarks.scratch import daemon_in, scratch_home
from tests.support.daemons import write_config
from tests.support.large_listings import catalog
from tests.support.mocks import MockServer
from tests.support.waiting import eventually
from tooldexd.probe.limits import MAX_TOOLS

READINGS = 3
MAX_REQUEST = 300
# Memory is given back a moment after the work has ended.
SETTLING = 4


def measure():
    with scratch_home() as home:
        config, mocks = home / ".cursor/mcp.json", home.with_name("mocks")
        small, large = MockServer(mocks, "small"), MockServer(mocks, "large", catalog(MAX_TOOLS))
        write_config(config, {"small": small})
        with daemon_in(home) as daemon:
            daemon.http.timeout = MAX_REQUEST
            process = psutil.Process(daemon.process.pid)
            read(daemon, "small")
            before = settled_mebibytes(process)
            write_config(config, {"small": small, "large": large})
            eventually(lambda: len(daemon.servers()) == 2)
            for _ in range(READINGS):
                read(daemon, "large")
            loaded = process.memory_info().rss / 2**20
            write_config(config, {"small": small})
            eventually(lambda: len(daemon.servers()) == 1)
            daemon.post("/api/servers/large/forget")
            after = settled_mebibytes(process)
    work = f"Resident memory gained, once a listing of {MAX_TOOLS:,} tools is forgotten"
    detail = f"{before:.0f} MiB before, {loaded:.0f} after {READINGS} readings, {after:.0f} at last"
    return [Figure(work, after - before, "{:.0f} MiB", 40, detail)]


def read(daemon, name):
    """Probe an entry, and ask for what the terminal and the pages show of it."""
    daemon.rescan(name)
    for path in ("/", "/api/status", "/api/findings", f"/api/servers/{name}"):
        daemon.http.get(path).raise_for_status()


def settled_mebibytes(process):
    time.sleep(SETTLING)
    return process.memory_info().rss / 2**20
