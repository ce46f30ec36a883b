"""Defines the enums of the public interface."""

from enum import StrEnum


class Transport(StrEnum):
    STDIO = "stdio"
    HTTP = "http"
    SSE = "sse"


class FileStatus(StrEnum):
    FOUND = "found"
    NOT_FOUND = "not_found"
    EMPTY = "empty"
    PARSE_ERROR = "parse_error"
    READ_ERROR = "read_error"


class ProbeStatus(StrEnum):
    FOUND = "found"
    TIMEOUT = "timeout"
    CONNECTION_FAILED = "connection_failed"
    PROTOCOL_ERROR = "protocol_error"
    MISSING_COMMAND = "missing_command"
    NEEDS_AUTH = "needs_auth"
    NEEDS_INPUT = "needs_input"
    NOT_TRUSTED = "not_trusted"
    DISABLED = "disabled"
    SKIPPED = "skipped"
    INVALID = "invalid"
    PENDING = "pending"
    # Only in the past, from before statuses were stored.
    NOT_RECORDED = "not_recorded"

    @property
    def failed(self) -> bool:
        """Return whether the server was started or contacted, and did not work."""
        return self in (self.TIMEOUT, self.CONNECTION_FAILED, self.PROTOCOL_ERROR)


class Mode(StrEnum):
    """Says when an entry may be started. The strictest mode comes last."""

    SCHEDULED = "scheduled"
    ON_CHANGE = "on_change"
    ON_RESCAN = "on_rescan"
    MANUAL = "manual"
    OFF = "off"

    @property
    def strictness(self) -> int:
        return list(Mode).index(self)


class Cause(StrEnum):
    BASELINE = "baseline"
    CONFIG = "config"
    UPSTREAM = "upstream"
    # tooldexd itself now asks differently.
    PROBE = "probe"


class EventKind(StrEnum):
    SERVER_ADDED = "server_added"
    SERVER_REMOVED = "server_removed"
    CONFIG_CHANGED = "config_changed"
    BASELINE = "baseline"
    SURFACE_CHANGED = "surface_changed"
    SERVER_FAILING = "server_failing"
    SERVER_RECOVERED = "server_recovered"
    TRUST_NEEDED = "trust_needed"
    TRUST_CHANGED = "trust_changed"
    FILE_BROKEN = "file_broken"
    FILE_RECOVERED = "file_recovered"
    ACCESS_CHANGED = "access_changed"
    PACKAGE_CHANGED = "package_changed"
    MALWARE_FOUND = "malware_found"
    CALL_HELD = "call_held"
    BLOCK_CHANGED = "block_changed"
    DISMISSAL_CHANGED = "dismissal_changed"


# The events that begin and end an outage.
OUTAGE_KINDS = (EventKind.SERVER_FAILING, EventKind.SERVER_RECOVERED)
# The events about the code that a server runs.
PACKAGE_KINDS = (EventKind.PACKAGE_CHANGED, EventKind.MALWARE_FOUND)
