"""Times the guard's hook with 500 servers, at rest and during a scan, against starting Python."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.catalog import Catalog
from benchmarks.many import MANY, MAX_SCAN
from benchmarks.scratch import daemon_in, output_of, scratch_home
from benchmarks.timing import in_turns, ratio
from tests.guard.clients import CLAUDE, decision_in
from tests.support.daemons import BIN
from tests.support.mocks import MockServer, tool
from tests.support.waiting import eventually

ROUNDS = 25
CHANGED_SERVERS = 50


def measure():
    with scratch_home() as home:
        names, folder = [f"server-{number}" for number in range(MANY)], home.with_name("mocks")
        servers = {name: MockServer(folder, name, Catalog(name).tools) for name in names}
        CLAUDE.configure(servers)
        with daemon_in(home) as daemon, ThreadPoolExecutor() as pool:
            rescan = partial(daemon.http.post, "/api/rescan", timeout=MAX_SCAN)
            for name in names[:CHANGED_SERVERS]:
                servers[name].set(tools=[*Catalog(name).tools, tool("added")])
            rescan()
            unchanged = CLAUDE.call(names[-1], Catalog(names[-1]).tools[0]["name"])
            works = {
                "python": lambda: output_of(sys.executable, "-c", "pass"),
                "an unchanged tool": partial(hook, unchanged, None),
                "a held tool": partial(hook, CLAUDE.call(names[0], "added"), "ask"),
            }
            times = {"": in_turns(works, ROUNDS)}
            scan = pool.submit(rescan)
            eventually(lambda: daemon.get("/api/progress")["probing"])
            times[", during a scan"] = in_turns(works, ROUNDS)
            assert not scan.done()
            scan.result()
    return [
        ratio(f"The hook for {work}{when}, against `python -c pass`", each[work], each["python"], 4)
        for when, each in times.items()
        for work in list(works)[1:]
    ]


def hook(payload, expected):
    argv = [BIN / "tooldexctl", "guard", "hook", "claude_code"]
    answer = subprocess.run(argv, input=json.dumps(payload), capture_output=True, text=True).stdout
    assert decision_in(json.loads(answer or "null")) == expected
