"""Measures the CPU and memory of a daemon that has scanned seven servers and then idles."""

import ctypes
import time

import psutil

from benchmarks.figures import Figure
from benchmarks.scratch import daemon_in
from benchmarks.seven import home_with_seven

MINUTE = 60
# For the last of the scan's own work, such as setting the next alarm.
SETTLING = 2


def measure():
    with home_with_seven() as home, daemon_in(home) as daemon:
        daemon.rescan()
        for path in ("/", "/api/status", "/api/servers"):
            daemon.anonymous.get(path).raise_for_status()
        process = psutil.Process(daemon.process.pid)
        time.sleep(SETTLING)
        before = cpu_seconds(process)
        time.sleep(MINUTE)
        used, resident = cpu_seconds(process) - before, process.memory_info().rss
        assert not process.children()
    return [
        Figure("Idle for a minute: CPU", used * 1000, "{:.0f} ms", 20),
        Figure("Idle for a minute: resident memory", resident / 2**20, "{:.1f} MiB", 125),
    ]


def cpu_seconds(process):
    """Return a process's CPU time, with that of its threads that have ended.

    Linux has a clock for it in nanoseconds. The portable count goes in steps of 10 ms.
    """
    if not psutil.LINUX:
        return sum(process.cpu_times()[:2])
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock)) == 0
    return time.clock_gettime(clock.value)
