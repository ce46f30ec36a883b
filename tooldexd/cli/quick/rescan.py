"""Runs rescans, with live progress."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from tooldexd.cli.client import DaemonClient, NoDaemon, RequestRefused, connect, server_route
from tooldexd.cli.terminal.output import echo, print_reply
from tooldexd.cli.terminal.progress import progress_line
from tooldexd.cli.terminal.tables import MAX_COLUMN_WIDTH
from tooldexd.cli.text.gaps import gaps_of, print_gaps
from tooldexd.cli.text.probes import print_probe
from tooldexd.model.text import plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import PlannedEvent, RescanResultJson, ServerRescanResultJson


def rescan_all(as_json: bool) -> None:
    print_reply(run_scan(connect(), quiet=as_json), as_json, print_totals)


def rescan_one(server: str, as_json: bool) -> None:
    with progress_line() as set_progress:
        set_progress(f"Probing {server}")
        result = connect().post(server_route(server, "rescan"))
    print_reply(result, as_json, print_probe)


def run_scan(client: DaemonClient, *, quiet: bool) -> RescanResultJson:
    """Run a scan, print each probe as it ends, and return the totals."""
    waiting: dict[str, None] = {}
    total = width = 0
    with progress_line() as set_progress:
        try:
            for name, data in client.stream("POST", "/api/rescan/stream"):
                set_progress("")
                if name == "done":
                    done: RescanResultJson = data
                    return done
                if name == "planned":
                    plan: PlannedEvent = data
                    waiting = dict.fromkeys(plan["server_ids"])
                    total = len(waiting)
                    width = min(max(map(len, waiting), default=0), MAX_COLUMN_WIDTH)
                elif name == "probed":
                    result: ServerRescanResultJson = data
                    waiting.pop(result["server_id"], None)
                    if not quiet:
                        print_probe(result, width)
                        sys.stdout.flush()
                if waiting:
                    set_progress(
                        f"{total - len(waiting)}/{total}, waiting for {next(iter(waiting))}"
                    )
        except RequestRefused as error:
            # The request has no arguments, so the fault is the daemon's.
            raise NoDaemon(str(error)) from None
    raise client.no_response_error()


def print_totals(done: RescanResultJson) -> None:
    counts = f"{plural(done['servers'] or 0, 'server')}, {plural(done['tools'] or 0, 'tool')}"
    # Each probe that failed has been printed as it ended.
    gaps = [gap for gap in gaps_of(done) if gap["kind"] == "not_probed" or gap["path"]]
    if left_out := sum(gap["kind"] == "not_probed" for gap in gaps):
        counts += f", {left_out:,} not probed"
    echo(f"Scan {done['scan_id']}: {counts}." if done["scan_id"] else f"{counts}.")
    print_gaps(gaps)
