"""Times `tooldexctl usage` on 1 GB of Claude Code's logs, and measures the memory that it takes."""

import json
import subprocess
import time

import psutil

from benchmarks.figures import Figure
from benchmarks.scratch import daemon_in, scratch_home
from tests.guard.clients import CLAUDE
from tests.support.daemons import BIN
from tests.support.mocks import MockServer, tool

FILES, FILE_BYTES = 20, 50_000_000
OTHER_LINES_PER_CALL = 9
SAMPLE_EVERY = 0.02


def measure():
    with scratch_home() as home:
        CLAUDE.configure({"notes": MockServer(home.with_name("mocks"), "notes", [tool("search")])})
        calls = sum(write_log(home / f".claude/projects/app/{n}.jsonl") for n in range(FILES))
        with daemon_in(home) as daemon:
            resident = psutil.Process(daemon.process.pid).memory_info
            before, began, peak, own_peak = resident().rss, time.perf_counter(), 0, 0
            argv = [BIN / "tooldexctl", "usage", "--json"]
            with psutil.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as command:
                while command.status() != psutil.STATUS_ZOMBIE:
                    peak = max(peak, resident().rss)
                    own_peak = max(own_peak, command.memory_info().rss)
                    time.sleep(SAMPLE_EVERY)
                taken = time.perf_counter() - began
                assert json.load(command.stdout)["tools"][0]["calls"] == calls
    growth, own = (peak - before) / 2**20, own_peak / 2**20
    detail = f"{own:.0f} MiB for the command, and {growth:.0f} MiB more in the daemon"
    return [
        Figure("`tooldexctl usage` on 1 GB of logs", taken, "{:.1f} s", 10, f"{calls:,} calls"),
        Figure("The memory that it takes", growth + own, "{:.0f} MiB", 100, detail),
    ]


def write_log(path):
    """Write a transcript in which one line of ten is a call, and return how many are."""

    def line(**block):
        record = {"timestamp": "2026-01-02T03:04:05.678Z", "cwd": "/app", "type": "assistant"}
        return json.dumps(record | {"message": {"content": [block]}}) + "\n"

    others = line(type="text", text="word " * 180) * OTHER_LINES_PER_CALL
    path.parent.mkdir(parents=True, exist_ok=True)
    size = calls = 0
    with path.open("w") as file:
        while size < FILE_BYTES:
            calls += 1
            call = {"id": f"{path.stem}-{calls}", "name": "mcp__notes__search", "input": "x" * 800}
            size += file.write(line(type="tool_use", **call) + others)
    return calls
