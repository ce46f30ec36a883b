"""The words and colours by which pages show the closed vocabularies."""

import shlex
from typing import NamedTuple

from tooldexd.access.views import Access, Destructive
from tooldexd.clients.registry import CLIENTS
from tooldexd.model.change import Level, Severity
from tooldexd.model.gap import GapKind
from tooldexd.model.hints import FIX_SKIPPED_FILE, MALWARE_NOTE, UNATTENDED_STARTS
from tooldexd.model.status import Cause, EventKind, FileStatus, ProbeStatus
from tooldexd.reports.server_filter import StatusFilter, shown_status
from tooldexd.reports.views.servers import ServerView


class Label(NamedTuple):
    words: str
    # A class of the stylesheet: "red", "amber", "green", "blue", "violet" or "grey".
    tone: str


SEVERITIES = {
    Severity.SECURITY: Label("Security", "red"),
    Severity.BREAKING: Label("Breaking", "amber"),
    Severity.COMPATIBLE: Label("Compatible", "blue"),
    Severity.COSMETIC: Label("Cosmetic", "grey"),
}
LEVELS = {
    Level.HIGH: Label("High", "red"),
    Level.MEDIUM: Label("Medium", "amber"),
    Level.LOW: Label("Low", "grey"),
}
STATUSES = {
    ProbeStatus.FOUND: Label("Working", "green"),
    ProbeStatus.TIMEOUT: Label("Timed out", "red"),
    ProbeStatus.CONNECTION_FAILED: Label("Failing", "red"),
    ProbeStatus.PROTOCOL_ERROR: Label("Bad reply", "red"),
    ProbeStatus.MISSING_COMMAND: Label("No command", "amber"),
    ProbeStatus.NEEDS_AUTH: Label("Needs login", "violet"),
    ProbeStatus.NEEDS_INPUT: Label("Needs a value", "violet"),
    ProbeStatus.NOT_TRUSTED: Label("Needs trust", "violet"),
    ProbeStatus.DISABLED: Label("Switched off", "grey"),
    ProbeStatus.SKIPPED: Label("Not started", "grey"),
    ProbeStatus.INVALID: Label("Invalid", "amber"),
    ProbeStatus.PENDING: Label("Waiting", "grey"),
    ProbeStatus.NOT_RECORDED: Label("Not recorded", "grey"),
}
GAPS = {
    GapKind.BROKEN_FILE: Label("Broken file", "red"),
    GapKind.SKIPPED_FILE: Label("Skipped file", "red"),
    GapKind.NOT_PROBED: Label("Not probed", "amber"),
    GapKind.OVERDUE: Label("Overdue", "amber"),
    GapKind.STALE: Label("Stale", "amber"),
    GapKind.NOT_LISTED: Label("Not listed", "amber"),
    GapKind.UNCHECKED: Label("Unchecked", "amber"),
    GapKind.UNREVIEWED: Label("Unreviewed", "amber"),
    GapKind.NOT_AUDITED: Label("Not audited", "amber"),
    GapKind.PACKAGE_UNKNOWN: Label("Code unknown", "grey"),
    GapKind.REMOVED: Label("Removed", "grey"),
    GapKind.NOT_RECORDED: Label("Not recorded", "grey"),
    GapKind.LEFT_OUT: Label("Left out", "amber"),
    GapKind.TRUNCATED: Label("Cut short", "amber"),
}
STATUS_FILTERS: dict[StatusFilter, Label] = {
    ProbeStatus.FOUND: STATUSES[ProbeStatus.FOUND],
    "malware": Label("Malware", "red"),
    "overdue": GAPS[GapKind.OVERDUE],
    "stale": GAPS[GapKind.STALE],
}
STATUS_FILTERS.update([*STATUSES.items(), ("removed", GAPS[GapKind.REMOVED])])
EVENTS = {
    EventKind.SERVER_ADDED: Label("Added", "grey"),
    EventKind.SERVER_REMOVED: Label("Removed", "grey"),
    EventKind.CONFIG_CHANGED: Label("Config", "grey"),
    EventKind.BASELINE: Label("Baseline", "grey"),
    EventKind.SURFACE_CHANGED: Label("Changed", "blue"),
    EventKind.SERVER_FAILING: Label("Failing", "red"),
    EventKind.SERVER_RECOVERED: Label("Recovered", "green"),
    EventKind.TRUST_NEEDED: Label("Needs trust", "violet"),
    EventKind.TRUST_CHANGED: Label("Trust", "grey"),
    EventKind.FILE_BROKEN: Label("Broken file", "red"),
    EventKind.FILE_RECOVERED: Label("File fixed", "green"),
    EventKind.ACCESS_CHANGED: Label("Access", "grey"),
    EventKind.PACKAGE_CHANGED: Label("Package", "grey"),
    EventKind.MALWARE_FOUND: Label("Malware", "red"),
    EventKind.CALL_HELD: Label("Held call", "amber"),
    EventKind.BLOCK_CHANGED: Label("Block", "grey"),
    EventKind.DISMISSAL_CHANGED: Label("Dismissal", "grey"),
}
HOLDS = {"held": Label("Held", "amber"), "blocked": Label("Blocked", "red")}
NOT_ENFORCED = Label("No guard", "amber")
# Where no agent that loads the tool has the guard in force.
UNENFORCED = {
    "held": Label("would be held", "grey"),
    "blocked": Label("blocked, but no guard", "amber"),
}
# The kinds of event, as a filter offers them.
EVENT_FILTERS = {
    "outage": "Outages",
    EventKind.SURFACE_CHANGED: "Changed tools",
    EventKind.PACKAGE_CHANGED: "Changed packages",
    EventKind.MALWARE_FOUND: "Malware",
    EventKind.CALL_HELD: "Held calls",
    EventKind.BLOCK_CHANGED: "Blocks",
    EventKind.DISMISSAL_CHANGED: "Dismissals",
    EventKind.SERVER_ADDED: "Added servers",
    EventKind.SERVER_REMOVED: "Removed servers",
    EventKind.CONFIG_CHANGED: "Config changes",
    EventKind.ACCESS_CHANGED: "Access changes",
    EventKind.BASELINE: "First listings",
    EventKind.SERVER_FAILING: "Failures",
    EventKind.SERVER_RECOVERED: "Recoveries",
    EventKind.TRUST_NEEDED: "Requests for trust",
    EventKind.TRUST_CHANGED: "Trust changes",
    EventKind.FILE_BROKEN: "Broken files",
    EventKind.FILE_RECOVERED: "Fixed files",
}
# Each completes "just before", after the name of the event's server if it has one.
HAPPENED = {
    EventKind.SERVER_ADDED: "was added",
    EventKind.SERVER_REMOVED: "was removed",
    EventKind.CONFIG_CHANGED: "had its entry edited",
    EventKind.BASELINE: "was first listed",
    EventKind.SURFACE_CHANGED: "was seen to have changed",
    EventKind.SERVER_FAILING: "was seen to fail",
    EventKind.SERVER_RECOVERED: "worked again",
    EventKind.TRUST_NEEDED: "needed trust",
    EventKind.TRUST_CHANGED: "had its trust changed",
    EventKind.FILE_BROKEN: "a file broke",
    EventKind.FILE_RECOVERED: "a file was fixed",
    EventKind.ACCESS_CHANGED: "access changed",
    EventKind.PACKAGE_CHANGED: "got other code",
    EventKind.MALWARE_FOUND: "was found to have run malware",
    EventKind.CALL_HELD: "had a call held",
    EventKind.BLOCK_CHANGED: "had its blocks changed",
    EventKind.DISMISSAL_CHANGED: "a finding was dismissed or shown again",
}
FILES = {
    FileStatus.PARSE_ERROR: Label("Broken", "red"),
    FileStatus.READ_ERROR: Label("Unreadable", "red"),
    FileStatus.FOUND: Label("Found", "green"),
    FileStatus.EMPTY: Label("No servers", "grey"),
    FileStatus.NOT_FOUND: Label("Not found", "grey"),
}
SKIPPED_FILE = Label("Skipped", "red")
SKIPPED_FILE_STEP = FIX_SKIPPED_FILE
MALWARE = MALWARE_NOTE
UNATTENDED = UNATTENDED_STARTS
ACCESS = {
    Access.ALLOWED: Label("Allowed", "green"),
    Access.AUTO: Label("Model decides", "violet"),
    Access.ASK: Label("Asks", "blue"),
    Access.PARTIAL: Label("Partial", "amber"),
    Access.DENIED: Label("Denied", "red"),
    Access.UNKNOWN: Label("Unknown", "grey"),
    Access.NOT_CONFIGURED: Label("Not configured", "grey"),
}
DESTRUCTIVE = {
    Destructive.MARKED: Label("destructive", "amber"),
    Destructive.BY_NAME: Label("destructive name", "amber"),
}
CAUSES = {
    Cause.CONFIG: "After a config change",
    Cause.UPSTREAM: "Changed upstream",
    Cause.PROBE: "tooldexd now asks differently",
}

_FAMILIES = {
    "manifest": "Manifest",
    **{each.id: each.title.replace("`", "") for each in CLIENTS},
}


def client(name: str) -> str:
    """Name the client behind a family or a client id."""
    families = [family for family in _FAMILIES if name.startswith(family)]
    return _FAMILIES[max(families, key=len)] if families else name


def server_status(server: ServerView) -> Label:
    """Label a server by its status, but as working only while its listing is current."""
    return STATUS_FILTERS[shown_status(server)]


def command(verb: str, server_id: str, *more: str) -> str:
    """Build a command to paste. It is quoted, since a project's file chooses the id."""
    return shlex.join(["tooldexctl", verb, server_id, *more])


def hints(definition: dict[str, object]) -> list[Label]:
    """List the hints that the server sets outright."""
    annotations = definition.get("annotations")
    annotations = annotations if isinstance(annotations, dict) else {}
    known = {
        "readOnlyHint": Label("read-only", "grey"),
        "destructiveHint": Label("destructive", "amber"),
        "idempotentHint": Label("idempotent", "grey"),
        "openWorldHint": Label("open world", "grey"),
    }
    return [label for key, label in known.items() if annotations.get(key) is True]
