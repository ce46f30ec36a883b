"""Times other writes while a huge listing is judged."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, cycle, islice

from benchmarks.figures import Figure
from benchmarks.scratch import daemon_in, scratch_home
from benchmarks.timing import seconds
from tests.support.daemons import write_config
from tests.support.large_listings import fan_out, prose
from tests.support.mocks import MockServer, tool

MAX_SCAN = 300
# The schema then takes 985 kB.
PROPERTIES = 16_000


def measure():
    # The others are too large to be read at all. This one keeps the interpreter busy for seconds.
    largest = [fan_out(8_000), *(tool(f"long{n}", prose(490_000, n)) for n in range(3))]
    return [
        slowest_write("a 1 MB schema", [fan_out(PROPERTIES)]),
        slowest_write("a 3 MB text", [tool("long", prose(3_000_000))]),
        slowest_write("a listing just within the bounds", largest),
    ]


def slowest_write(what, added):
    with scratch_home() as home:
        config, mocks = home / ".cursor/mcp.json", home.with_name("mocks")
        entries = {name: MockServer(mocks, name) for name in ("large", "other")}
        write_config(config, entries)
        with daemon_in(home) as daemon, ThreadPoolExecutor() as pool:
            daemon.http.timeout = MAX_SCAN
            names = (f"saved-{number}" for number in count())

            def save():
                entries[name := next(names)] = {"command": "unused", "disabled": True}
                write_config(config, entries)
                daemon.wait_for(name)

            writes = cycle(
                [
                    ("mode", partial(daemon.set_mode, "other", "off")),
                    ("pause", partial(daemon.post, "/api/pause")),
                    ("a saved config", save),
                ]
            )
            idle = {name: seconds(write) for name, write in islice(writes, 6)}
            entries["large"].set(tools=[tool("echo"), *added])
            scan = pool.submit(seconds, partial(daemon.rescan, "large"))
            waits = []
            while not scan.done():
                name, write = next(writes)
                waits.append((seconds(write), name))
            assert len(daemon.history("large")) == 2
    wait, name = max(waits)
    detail = (
        f"{name}, which takes {idle[name] * 1000:.0f} ms when idle; "
        f"{len(waits)} writes in a rescan of {scan.result():.1f} s"
    )
    return Figure(
        f"The slowest write while {what} is judged", wait * 1000, "{:.0f} ms", 500, detail
    )
