"""Implements `events` and `scans`."""

from __future__ import annotations

import contextlib
import json
import sys
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tooldexd.cli.client import DaemonClient, NoDaemon, connect
from tooldexd.cli.paging import effective_limit, fetch_pages, note_more
from tooldexd.cli.parameters import JsonFlag, LimitOption, ServerFilter, SinceOption, new_app
from tooldexd.cli.terminal.output import (
    Part,
    bold,
    coloured,
    dim,
    echo,
    echo_stderr,
    heading,
    print_json,
    print_reply,
)
from tooldexd.cli.terminal.tables import table
from tooldexd.cli.text.formatting import local_time, milliseconds, single_line
from tooldexd.model.change import Severity
from tooldexd.model.status import OUTAGE_KINDS, EventKind

if TYPE_CHECKING:
    from tooldexd.cli.replies import (
        EventPageJson,
        EventViewJson,
        ScanDetailJson,
        ScanPageJson,
        ScanViewJson,
    )


RECONNECT_INTERVAL_SECONDS = 0.5

app = new_app()


@app.command()
def events(
    follow: Annotated[
        bool,
        typer.Option(
            "--follow", "-f", help="Wait for more, across restarts. With --json, one to a line."
        ),
    ] = False,
    server: ServerFilter = None,
    kind: Annotated[
        list[EventKind] | None,
        typer.Option(metavar="KIND", help="Such as surface_changed or server_removed. Repeatable."),
    ] = None,
    outages: Annotated[
        bool, typer.Option("--outages", help="Servers that began to fail, or recovered.")
    ] = False,
    severity: Annotated[Severity | None, typer.Option(help="This or worse.")] = None,
    since: SinceOption = None,
    limit: LimitOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List the latest events, oldest first."""
    kinds = [*(kind or ()), *(OUTAGE_KINDS if outages else ())]
    client, filters = connect(), {"server": server, "kind": kinds, "severity": severity}
    # Taken before the listing, so that nothing falls between that and the stream.
    newest = _newest_id(client) if follow else 0
    count = effective_limit(limit, as_json and not follow)
    reply: EventPageJson = fetch_pages(
        client, "/api/events", "events", count, order="newest", since=since, **filters
    )
    reply["events"].reverse()
    if follow:
        _print_live(reply["events"], as_json)
        seen = max([newest, *(event["id"] for event in reply["events"])])
        _follow(client, seen, filters, as_json)
    elif as_json:
        print_json(reply)
    elif reply["events"]:
        _print_events(reply["events"])
        note_more(reply, reply["events"], "events")
    else:
        echo("No such event is on record. --follow waits for the next.")


@app.command()
def scans(
    number: Annotated[
        int | None, typer.Argument(metavar="SCAN", min=0, help="One scan, with its probes.")
    ] = None,
    limit: LimitOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List scans with their triggers and results, newest first."""
    if number is None:
        reply: ScanPageJson = fetch_pages(
            connect(), "/api/scans", "scans", effective_limit(limit, as_json)
        )
        print_reply(reply, as_json, _print_scans)
    else:
        print_reply(connect().get(f"/api/scans/{number}"), as_json, _print_scan)


def _follow(client: DaemonClient, seen: int, filters: Mapping[str, Any], as_json: bool) -> None:
    """Print new events until interrupted.

    The stream has no filters, so it only says when to fetch.
    """
    while True:
        with contextlib.suppress(NoDaemon):
            for _, data in client.stream("GET", "/api/events/stream", after=seen):
                latest: EventViewJson = data
                if latest["id"] > seen:
                    fresh: EventPageJson = fetch_pages(
                        client, "/api/events", "events", 0, after=seen, **filters
                    )
                    _print_live(fresh["events"], as_json)
                    seen = max(event["id"] for event in (latest, *fresh["events"]))
        echo_stderr("The daemon stopped answering. Waiting for it; press Ctrl-C to quit.")
        client, newest = _reconnect()
        # A restored backup has a shorter log, and gives out the same ids again.
        seen = min(seen, newest)
        echo_stderr("The daemon is back.")


def _reconnect() -> tuple[DaemonClient, int]:
    """Wait for a daemon, and return a client and its newest event id.

    The daemon is looked up again, since it may come back on another port.
    """
    while True:
        time.sleep(RECONNECT_INTERVAL_SECONDS)
        with contextlib.suppress(NoDaemon):
            client = connect()
            return client, _newest_id(client)


def _newest_id(client: DaemonClient) -> int:
    newest: EventPageJson = client.get("/api/events", order="newest", limit=1)
    return max((event["id"] for event in newest["events"]), default=0)


def _print_live(listed: Sequence[EventViewJson], as_json: bool) -> None:
    width = max(map(len, EventKind))
    for event in listed:
        if as_json:
            print(json.dumps(event))
            continue
        at, subject = local_time(event["at"]), event["server_id"] or event["path"]
        kind = coloured(event["kind"], event["kind"].ljust(width))
        severity = coloured(event["severity"], event["severity"] and f"{event['severity']}  ")
        summary = single_line(event["summary"])
        echo(dim(at), "  ", kind, "  ", bold(f"{subject}  " if subject else ""), severity, summary)
    sys.stdout.flush()


def _print_events(listed: Sequence[EventViewJson]) -> None:
    rows: list[list[Part]] = [
        [
            local_time(event["at"]),
            coloured(event["kind"]),
            event["server_id"] or "",
            coloured(event["severity"]),
            _summary(event),
        ]
        for event in listed
    ]
    table(["AT", "KIND", "SERVER", "SEVERITY", "SUMMARY"], rows, cut_last=True)


def _summary(event: EventViewJson) -> str:
    named = event["server_id"] or not event["path"] or event["path"] in event["summary"]
    return single_line(event["summary"] if named else f"{event['path']}: {event['summary']}")


def _print_scans(reply: ScanPageJson) -> None:
    if not reply["scans"]:
        echo("No scan is on record. `tooldexctl rescan` runs one.")
        return
    rows: list[list[Part]] = [
        [
            str(scan["id"]),
            local_time(scan["started_at"]),
            scan["trigger"],
            _outcome(scan),
            *(f"{count:,}" for count in (scan["probed"], scan["failed"], scan["changed"])),
        ]
        for scan in reply["scans"]
    ]
    numbers = ["PROBED", "FAILED", "CHANGED"]
    table(["SCAN", "STARTED", "TRIGGER", "TOOK", *numbers], rows, right={"SCAN", "TOOK", *numbers})
    note_more(reply, reply["scans"], "scans")


def _outcome(scan: ScanViewJson) -> Part:
    if scan["status"] != "finished" or not scan["finished_at"]:
        return coloured(scan["status"])
    start, end = map(datetime.fromisoformat, (scan["started_at"], scan["finished_at"]))
    return milliseconds(max((end - start).total_seconds(), 0) * 1000)


def _print_scan(scan: ScanDetailJson) -> None:
    started = f"  {local_time(scan['started_at'])}  {scan['trigger']}  "
    echo(bold(f"Scan {scan['id']}"), started, _outcome(scan))
    if scan["probes"]:
        heading("Probes")
        rows: list[list[Part]] = [
            [
                probe["server_id"],
                coloured(probe["status"]),
                milliseconds(probe["duration_ms"]),
                "A new version." if probe["changed"] else single_line(probe["error"]),
            ]
            for probe in scan["probes"]
        ]
        table(["SERVER", "STATUS", "TOOK", "NOTE"], rows, right={"TOOK"}, cut_last=True)
    if scan["events"]:
        heading("Events")
        _print_events(scan["events"])
