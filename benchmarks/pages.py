"""Times each route's default page, on a year of history and on ten times as much."""

import os
import random
import shutil
from collections import defaultdict
from statistics import median

from benchmarks import tenfold
from benchmarks.catalog import TOOLS
from benchmarks.figures import Figure
from benchmarks.scale import SLOW_REPLY
from benchmarks.scratch import daemon_in, scratch_home
from benchmarks.timing import seconds
from benchmarks.year import SERVERS, WEEK, WEEKS, configure, server_names, year
from tooldexd.folders import locate_folders

ROUNDS = 21
HEALTH = "/api/health"
SEARCH = "/api/tools?q={word}"
ONE_PAGE = (
    "/api/history",
    "/api/servers/{id}/history",
    "/api/events",
    "/api/events?since={when}",
    SEARCH,
    "/api/servers/{id}/diff",
    "/api/servers/{id}?at={when}",
)
# These have no target, since their work grows with what they tell of.
GROWING = {
    "/api/history?tool={tool}": "a diff for each version of the tool",
    "/api/diff": "a diff for each server",
    "/api/servers": "with every tool",
    "/api/status": "with no change acknowledged",
    "/api/agents": "with the cost of every tool",
}
ROUNDS_OF_GROWING = 3
_WORDS = ("invoice", "delete branch", "archived", "export_report")


def measure():
    one = _milliseconds(shutil.copy, SERVERS)
    longer = _milliseconds(tenfold.ten_years, SERVERS, years=tenfold.COPIES)
    wider = _milliseconds(tenfold.ten_times_the_servers, SERVERS * tenfold.COPIES)
    at_most = max(5 * one[HEALTH], 25)
    figures = [Figure(f"`{HEALTH}`", one[HEALTH], "{:.1f} ms")]
    for route in ONE_PAGE:
        worse = max(longer[route], wider[route])
        detail = f"{longer[route]:.1f} ms on ten years, {wider[route]:.1f} ms on 500 servers"
        figures += [
            Figure(f"`{route}`", one[route], "{:.1f} ms", at_most),
            Figure("The same on ten times the data", worse, "{:.1f} ms", 2 * at_most, detail),
        ]
    figures.append(Figure("Search on 500 servers", wider[SEARCH], "{:.1f} ms", 25))
    for route, scope in GROWING.items():
        detail = f"{longer[route]:.0f} ms on ten years, {wider[route]:.0f} ms on 500 servers"
        figures.append(Figure(f"`{route}`, {scope}", one[route], "{:.0f} ms", None, detail))
    return figures


def _milliseconds(copy, servers, years=1):
    """Return each route's median time. Each round asks for another server, time, tool and word."""
    source, names = year().database, server_names(servers)
    chance, times = random.Random(0), defaultdict(list)
    with scratch_home() as home:
        database = locate_folders(os.environ).database
        database.parent.mkdir(parents=True)
        copy(source, database)
        configure(home, names)
        with daemon_in(home) as daemon:
            assert daemon.get("/api/servers", tools=False)["total_tools"] == servers * TOOLS
            # The tools' texts are checked once, in the background. This waits for that.
            daemon.http.get("/api/findings", timeout=SLOW_REPLY).raise_for_status()
            changed = _changed_tools(daemon, names[0])
            for number in range(ROUNDS):
                blanks = {
                    "id": chance.choice(names),
                    "when": f"{chance.randrange(1, (years * WEEKS * WEEK).days)}d",
                    "tool": chance.choice(changed),
                    "word": chance.choice(_WORDS),
                }
                more = GROWING if number < ROUNDS_OF_GROWING else ()
                for route in (HEALTH, *ONE_PAGE, *more):
                    times[route].append(_timed(daemon, route.format(**blanks)))
    return {route: median(taken) * 1000 for route, taken in times.items()}


def _changed_tools(daemon, name):
    changes = daemon.get(f"/api/servers/{name}/diff", **{"from": 1})["changes"]
    return sorted({change["tool"] for change in changes})


def _timed(daemon, path):
    return seconds(lambda: daemon.http.get(path).raise_for_status())
