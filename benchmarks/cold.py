"""Times `tooldexd run --no-serve` and mcporter on the same servers, against the floor."""

import os
import tempfile

from benchmarks.scratch import output_of
from benchmarks.seven import (
    MCPORTER_VERSION,
    NAMES,
    has_mcporter,
    home_with_seven,
    run_floor,
    run_mcporter,
)
from benchmarks.timing import in_turns, ratio
from tests.support.daemons import BIN

ROUNDS = 7
AT_MOST = 1.8


def measure():
    peers = {"mcporter": run_mcporter} if has_mcporter() else {}
    with home_with_seven() as home:
        works = {
            "first": lambda: scan(tempfile.mkdtemp(dir=home.parent)),
            "floor": run_floor,
            "later": lambda: scan(home.with_name("state")),
        }
        times = in_turns(works | peers, ROUNDS)
    rows = {
        "first": ("`tooldexd run --no-serve`, which creates its database", AT_MOST),
        "later": ("`tooldexd run --no-serve`, with a database", AT_MOST),
        "mcporter": (f"`mcporter list --json` ({MCPORTER_VERSION}), which stores nothing", None),
    }
    return [
        ratio(work, times[name], times["floor"], at_most)
        for name, (work, at_most) in rows.items()
        if name in times
    ]


def scan(state_folder):
    environ = {**os.environ, "TOOLDEX_STATE_DIR": str(state_folder)}
    summary = output_of(BIN / "tooldexd", "run", "--no-serve", env=environ)
    assert summary.count(" found ") == 2 * len(NAMES), summary
