"""Writes events and the inventory as log records, with no text that a server sent."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from uuid import UUID

from sqlmodel import Session

from tooldexd.engine.keys import DigestKey
from tooldexd.model.change import Severity
from tooldexd.model.entry_state import entry_state
from tooldexd.model.log_record import Attribute, LogLevel, LogRecord
from tooldexd.model.status import EventKind
from tooldexd.store.queries import packages, servers
from tooldexd.store.tables import EventRow, ServerRow

INVENTORY = "inventory"
# Only tooldexd's own words, paths and the names of packages are in the summaries of these.
_SUMMARY_IS_SENT = frozenset(
    {
        EventKind.SERVER_ADDED,
        EventKind.SERVER_REMOVED,
        EventKind.CONFIG_CHANGED,
        EventKind.BASELINE,
        EventKind.SERVER_RECOVERED,
        EventKind.TRUST_NEEDED,
        EventKind.TRUST_CHANGED,
        EventKind.PACKAGE_CHANGED,
        EventKind.MALWARE_FOUND,
    }
)
_WITH_DEPENDENCIES = (EventKind.BASELINE, EventKind.PACKAGE_CHANGED)
_WARNINGS = (
    Severity.BREAKING,
    EventKind.SERVER_FAILING,
    EventKind.FILE_BROKEN,
    EventKind.CALL_HELD,
)


def event_record(db: Session, key: DigestKey, event: EventRow) -> LogRecord:
    server = db.get(ServerRow, event.server_key) if event.server_key else None
    fields: dict[str, Attribute | None] = {
        "event.id": event.id,
        "severity": event.severity,
        "version": event.version,
        "path": event.path,
    }
    if server:
        fields |= _server_fields(
            db, server, event.at, dependencies=event.kind in _WITH_DEPENDENCIES
        )
    said = event.kind.replace("_", " ").capitalize()
    said += f" ({event.severity})." if event.severity else "."
    said = event.summary if event.kind in _SUMMARY_IS_SENT else said
    level: LogLevel = "WARN" if event.severity in _WARNINGS or event.kind in _WARNINGS else "INFO"
    return LogRecord(
        id=record_id(key, event.id, event.at),
        at=event.at,
        kind=event.kind,
        level="ERROR" if event.severity is Severity.SECURITY else level,
        body=f"{server.id}: {said}" if server else said,
        attributes=_attributes(fields),
    )


def inventory_records(db: Session, key: DigestKey, now: datetime) -> Iterator[LogRecord]:
    """Yield one for each entry, so that a package is found long after its last event."""
    for server in (each for each in servers.every(db) if each.present):
        status = entry_state(server.policy, server.health, None, present=True).status
        fields = _server_fields(db, server, None, dependencies=True) | {"server.status": status}
        body = f"{server.id}: It is configured, with the status {status}."
        yield LogRecord(
            record_id(key, server.id, now), now, INVENTORY, "INFO", body, _attributes(fields)
        )


def record_id(key: DigestKey, *parts: object) -> str:
    """Return a UUID that is the same for the same parts, on this machine alone."""
    return str(UUID(key.digest(["log record", *parts]), version=4))


def _server_fields(
    db: Session, server: ServerRow, at: datetime | None, *, dependencies: bool
) -> dict[str, Attribute | None]:
    fields: dict[str, Attribute | None] = {
        "server.id": server.id,
        "server.name": server.name,
        "server.client": server.client,
        "server.transport": servers.revision(db, server.revision_id).summary.transport
        if server.revision_id
        else None,
    }
    code_id = packages.code_ids_as_of(db, at, [server.key]).get(server.key)
    if own := packages.own_packages(db, [code_id]).get(code_id):
        fields |= {f"package.{name}": value for name, value in asdict(own).items()}
    if code_id and dependencies:
        every = (each.package for each in packages.load_code(db, code_id).components)
        fields["packages"] = tuple(dict.fromkeys(f"{each.name}@{each.version}" for each in every))
    return fields


def _attributes(fields: dict[str, Attribute | None]) -> dict[str, Attribute]:
    return {f"tooldexd.{name}": value for name, value in fields.items() if value is not None}
