"""Prints the daemon's status."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING

from tooldexd import __version__
from tooldexd.cli.client import connect
from tooldexd.cli.terminal.output import RED, YELLOW, Span, bold, echo, fields, print_reply
from tooldexd.cli.text.formatting import ago, single_line, tokens
from tooldexd.cli.text.gaps import gaps_of, print_gaps, qualified
from tooldexd.cli.text.review_queue import print_queue, queue_of
from tooldexd.model.text import plural, some_of
from tooldexd.model.when import span_in_words

if TYPE_CHECKING:
    from tooldexd.cli.replies import StatusJson

# Whoever asks for the status wants to hear soon of a daemon that is stuck.
STATUS_TIMEOUT = 15.0


def report_status(as_json: bool) -> None:
    print_reply(connect(timeout=STATUS_TIMEOUT).get("/api/status"), as_json, _print_status)


def _print_status(reply: StatusJson) -> None:
    _print_daemon(reply)
    echo()
    guard = reply.get("guard")
    if reply["attention"]:
        print_queue(queue_of(reply))
    elif not reply["servers"]:
        claim = qualified("No server was found", reply)
        echo(f"{claim} `tooldexctl files --all` shows where tooldexd looked.")
    elif reply["high_findings"] is None:
        echo("No change waits for review. The tools are still being checked for findings.")
    elif not (
        reply["high_findings"] or reply["daemon"]["problems"] or (guard and guard["problems"])
    ):
        echo(qualified("Nothing needs attention", reply))
    if reply["high_findings"]:
        found = plural(reply["high_findings"], "high finding")
        echo(Span(found, RED), " in the current tools and rules. Read `tooldexctl findings`.")
    problems = [item for item in reply["attention"] if not (item["severity"] or item["event_id"])]
    said = {item["server_id"] or item["path"] for item in problems}
    print_gaps([gap for gap in gaps_of(reply) if (gap["server_id"] or gap["path"]) not in said])


def _print_daemon(reply: StatusJson) -> None:
    daemon, guard = reply["daemon"], reply.get("guard")
    uptime = span_in_words(timedelta(seconds=daemon["uptime_seconds"]))
    echo(
        bold(f"tooldexd {daemon['version']}"), f" is running: process {daemon['pid']}, up {uptime}"
    )
    statuses = ", ".join(f"{count:,} {name}" for name, count in reply["by_status"].items())
    scanned = ago(reply["scanned_at"]) if reply["scanned_at"] else "not yet"
    paused = "Automatic probes are off until `tooldexctl resume`."
    stale = f"This is tooldexctl {__version__}. `tooldexctl restart` upgrades the daemon."
    fields(
        [
            ("Dashboard", daemon["url"]),
            ("Servers", f"{reply['servers']:,} ({statuses})" if statuses else "0"),
            ("Tools", f"{reply['tools']:,} ({tokens(reply['tokens'])})" if reply["tools"] else "0"),
            ("Scanned", scanned + (", and scanning now" if daemon["scanning"] else "")),
            ("Unreviewed", _unreviewed(reply)),
            ("Guard", guard and guard["summary"]),
            *(("Problem", Span(problem, RED)) for problem in (guard["problems"] if guard else ())),
            ("Muted", some_of(reply.get("muted", []))),
            ("Paused", Span(paused, YELLOW) if daemon["paused"] else None),
            ("Version", Span(stale, YELLOW) if daemon["version"] != __version__ else None),
            *(("Problem", Span(single_line(problem), RED)) for problem in daemon["problems"]),
        ]
    )


def _unreviewed(reply: StatusJson) -> str | None:
    if not reply["unreviewed"]:
        return None
    items = [item for item in queue_of(reply) if item["severity"] or item["event_id"]]
    grouped = f", in {plural(len(items), 'item')}" if 0 < len(items) < reply["unreviewed"] else ""
    return plural(reply["unreviewed"], "change") + grouped
