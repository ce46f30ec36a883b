"""Prints the figures as a Markdown table: `python -m benchmarks [NAME...]`."""

import argparse
import os
import platform
import sqlite3
import sys
import time
import traceback

import psutil

from benchmarks import (
    bounds,
    busy,
    cold,
    disk,
    guard,
    hostile,
    idle,
    judging,
    many,
    memory,
    pages,
    rescan,
    saved,
    scale,
    status,
    upgrade,
    usage,
)
from benchmarks.figures import HEADING, Unavailable

BENCHMARKS = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        rescan,
        cold,
        idle,
        busy,
        saved,
        upgrade,
        status,
        disk,
        pages,
        scale,
        many,
        guard,
        usage,
        hostile,
        judging,
        bounds,
        memory,
    )
}


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="\n".join(f"{name:8}{module.__doc__}" for name, module in BENCHMARKS.items()),
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="Default: all of them.")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"There is no benchmark {unknown[0]!r}. Choose from {', '.join(BENCHMARKS)}.")

    machine = _machine()
    measured = [_figures(name) for name in names]
    rows = [figure.row for figures in measured for figure in figures]
    print("", machine, "", HEADING, *rows, sep="\n")
    return 0 if all(measured) else 1


def _figures(name):
    """Run one benchmark. A failure gives no figures, and does not stop the others."""
    began = time.monotonic()
    try:
        figures = BENCHMARKS[name].measure()
    except Unavailable as reason:
        print(f"{name} was not measured: {reason}", file=sys.stderr)
        return []
    except Exception:
        print(f"{name} failed:\n{traceback.format_exc()}", file=sys.stderr)
        return []
    print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    return figures


def _machine():
    return (
        f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB; Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}. Load average at the start: {os.getloadavg()[0]:.1f}."
    )


if __name__ == "__main__":
    sys.exit(main())
