"""Answers each of the server's questions from the daemon's replies.

The daemon's own summaries and next steps can quote a server, or name a command that approves it.
So the sentences here are made from enums and numbers alone.
"""

from __future__ import annotations

import json
from collections import Counter
from typing import TYPE_CHECKING

from tooldexd.cli.client import DaemonClient, server_route
from tooldexd.cli.mcp_server.answer import MAX_QUOTE_CHARACTERS, Answer
from tooldexd.cli.text.formatting import ago
from tooldexd.model.text import plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import (
        ChangeJson,
        DiffJson,
        PackagePageJson,
        PeriodDiffJson,
        ServerListJson,
        ServerViewJson,
        StatusJson,
    )

MAX_ENTRIES_NAMED = 3
MAX_STDERR_LINES = 5
_CAUSES = {
    "found": "Its last probe listed its tools.",
    "timeout": "It did not answer in time.",
    "connection_failed": "It exited, or could not be reached.",
    "protocol_error": "It answered, but not as MCP requires.",
    "missing_command": "Its program was not found.",
    "needs_auth": "It wants a login or a key.",
    "needs_input": "Its entry lacks a value, such as a variable.",
    "not_trusted": "It is from a project's file that the user has not trusted, so was not started.",
    "disabled": "It is switched off in its client.",
    "skipped": "tooldexd did not start it, as by its mode.",
    "invalid": "Its entry is not valid.",
    "pending": "It has not been probed yet.",
}
_USER_REVIEWS = "Only the user can review a change. They can run `tooldexctl status`."


def status(daemon: DaemonClient, answer: Answer) -> None:
    reply: StatusJson = daemon.get("/api/status")
    totals = f"{plural(reply['servers'], 'server')} with {plural(reply['tools'], 'tool')}"
    answer.say(f"{totals}. In the user's queue: {plural(len(reply['queue']), 'item')}.")
    for item in reply["queue"]:
        names = list(map(answer.server, item["server_ids"][:MAX_ENTRIES_NAMED]))
        more = len(item["server_ids"]) - len(names)
        where = ", ".join(names) + (f" and {more} more" if more else "") or "a file"
        kind = " ".join(filter(None, [item["severity"], item["kind"]]))
        answer.say(f"- {kind}: {where}{answer.quote(item['summary'])}")
    if (high := reply["high_findings"]) != 0:
        answer.end_with(f"High findings: {'not worked out yet' if high is None else high}.")
    if reply["daemon"]["paused"]:
        answer.end_with("tooldexd is paused, and probes nothing unasked.")
    if reply["daemon"]["problems"]:
        answer.end_with("tooldexd itself has a problem. The user can run `tooldexctl doctor`.")
    if reply["unreviewed"]:
        answer.end_with(_USER_REVIEWS)
    answer.note_gaps(reply["gaps"])


def list_servers(daemon: DaemonClient, answer: Answer, client: str | None) -> None:
    reply: ServerListJson = daemon.get("/api/servers", tools=False, client=client)
    answer.say(f"{plural(len(reply['servers']), 'server')}.")
    if client and not reply["servers"]:
        every: ServerListJson = daemon.get("/api/servers", tools=False)
        clients = ", ".join(sorted({each["family"] for each in every["servers"]})) or "none"
        answer.say(f"No server has a client of that name. These clients have servers: {clients}.")
    for each in sorted(reply["servers"], key=lambda each: each["probe_status"] == "found"):
        answer.say(f"- {answer.server(each['id'])}: {each['probe_status']}, {_size(answer, each)}")
    answer.note_gaps(reply["gaps"])


def what_changed(daemon: DaemonClient, answer: Answer, server: str | None, since: str) -> None:
    if server:
        one: DiffJson = daemon.get(server_route(server, "diff"), since=since)
        diffs, gaps = [one], one["gaps"]
    else:
        period: PeriodDiffJson = daemon.get("/api/diff", since=since)
        diffs, gaps = period["servers"], period["gaps"]
        if not diffs:
            answer.say("No server's tools were seen to change.")
        answer.end_with(
            f"Also in that time: {plural(period['edits'], 'edit')} of entries, "
            f"{plural(period['package_changes'], 'change')} of packages and "
            f"{period['access_changes']} of agents' access."
        )
    for diff in diffs:
        _say_diff(answer, diff, in_full=bool(server))
    if not all(diff["reviewed"] for diff in diffs):
        answer.end_with(_USER_REVIEWS)
    answer.note_gaps(gaps)


def explain_server(daemon: DaemonClient, answer: Answer, name: str) -> None:
    server: ServerViewJson = daemon.get(server_route(name), tools=False)
    status, exit_code = server["probe_status"], server["exit_code"]
    cause = _CAUSES.get(status, "") if server["present"] else "It is no longer in its config file."
    answer.say(
        f"{answer.server(server['id'])}: {status}. {cause}{answer.quote(server['probe_error'])}"
    )
    answer.say(f"{server['transport']}, mode {server['mode']}, {_size(answer, server)}.")
    if server["failing_since"]:
        code = "" if exit_code is None else f" Exit code {exit_code}."
        tail = " | ".join((server["stderr_tail"] or "").splitlines()[-MAX_STDERR_LINES:])
        stderr = f" It wrote to stderr.{answer.quote(tail[-MAX_QUOTE_CHARACTERS:])}" if tail else ""
        answer.say(f"It began to fail {ago(server['failing_since'])}.{code}{stderr}")
    if missing := server["missing_variables"]:
        answer.say(
            f"It lacks {plural(len(missing), 'variable')}.{answer.quote(', '.join(missing))}"
        )
    if server["malware"]:
        answer.say("Its package or a dependency is known malware. Tell the user.")
    if server["block"]:
        answer.say(f"The user has blocked {'it' if server['block']['server'] else 'some tools'}.")
    if status != "found":
        answer.end_with("For the next step, the user can run `tooldexctl show` with its name.")
    answer.note_gaps(server["gaps"])


def find_package(daemon: DaemonClient, answer: Answer, name: str, since: str | None) -> None:
    reply: PackagePageJson = daemon.get("/api/packages", name=name, since=since)
    earlier = f", and {reply['earlier']} that ended earlier" if reply["earlier"] else ""
    answer.say(f"{plural(reply['total'], 'use')} on record{earlier}.")
    if similar := [answer.package(*each.partition(" ")[::2]) for each in reply["similar"]]:
        answer.say(f"These have run, and come near: {', '.join(similar)}.")
    for use in reply["packages"]:
        facts = [
            "its own package" if use["direct"] else "a dependency",
            f"until {ago(use['until'])}" if use["until"] else "still there",
            *(["known malware"] if use["malware"] else []),
        ]
        package = answer.package(use["name"], use["version"])
        answer.say(f"- {answer.server(use['server_id'])}: {package}, {', '.join(facts)}")
    answer.note_gaps(reply["gaps"])


def _size(answer: Answer, server: ServerViewJson) -> str:
    listed, own = server["last_seen"], server["package"]
    tools = (
        f"{plural(server['tool_count'], 'tool')} as of {ago(listed)}" if listed else "never listed"
    )
    return f"{tools}, {answer.package(own['name'], own['version'])}" if own else tools


def _say_diff(answer: Answer, diff: DiffJson, *, in_full: bool) -> None:
    sides = (side["package"] for side in (diff["old"], diff["new"]) if side)
    releases = dict.fromkeys(answer.package(own["name"], own["version"]) for own in sides if own)
    counts = Counter(change["rule"] for change in diff["changes"])
    facts = [
        diff["status"],
        diff["severity"],
        " -> ".join(releases),
        diff["changed_before"] and f"seen {ago(diff['changed_before'])}",
        None if diff["reviewed"] else "not reviewed",
        "its code changed" if diff["package_changes"] else None,
    ]
    rules = ", ".join(f"{count} {rule}" for rule, count in counts.items())
    line = f"{answer.server(diff['server_id'])}: {', '.join(filter(None, facts))}."
    first = diff["changes"][0] if diff["changes"] and not in_full else None
    answer.say(f"{line} {rules}{answer.quote(_describe(first) if first else None)}".rstrip())
    for change in diff["changes"] if in_full else ():
        if number := answer.quote(_describe(change)):
            answer.say(f"- {change['severity']} {change['rule']}{number}")


def _describe(change: ChangeJson) -> str:
    new = (
        ""
        if change["after"] is None
        else f" Now: {json.dumps(change['after'], ensure_ascii=False)}"
    )
    return f"{change['tool'] or 'The server'}: {change['message']}{new}"
