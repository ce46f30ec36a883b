"""Grants and withdraws trust."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import BaseModel, Field
from sqlmodel import Session

from tooldexd.engine.context import Context
from tooldexd.engine.journal import Journal
from tooldexd.engine.probing.gate import NOT_TRUSTED, launch_policy
from tooldexd.model.change import Finding
from tooldexd.model.errors import Ambiguous, Conflict
from tooldexd.model.state import Trigger
from tooldexd.model.status import EventKind, Mode, Transport
from tooldexd.model.text import path_text
from tooldexd.store.queries import scans, servers, statuses
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.tables import ServerRow


class TrustItem(BaseModel):
    """Shows an entry exactly as its file has it, secrets included, for the user to judge."""

    server_id: str
    name: str
    digest: str = Field(description="Give it back to trust the entry as it is shown here.")
    trusted: bool
    source_path: str
    transport: Transport
    command: str | None
    args: list[str]
    env: dict[str, str]
    cwd: str | None
    url: str | None
    headers: dict[str, str]
    extras: dict[str, str]
    mode: Mode
    mode_reason: str
    client_approval: str | None
    findings: list[Finding]


def select_entries(
    db: Session, server: str | None, projects: Collection[Path] | None
) -> list[ServerRow]:
    """Select the identical entries of a name, or those of some projects, or all that need trust."""
    if server is not None:
        row, *others = found = find_servers(db, server)
        if others and {(e.policy.written, e.policy.needs_trust) for e in found} != {
            (row.policy.written, True)
        }:
            raise Ambiguous(server, [each.id for each in found])
        if not row.policy.needs_trust:
            raise Conflict(
                f"{row.id} is from your own files, so it needs no trust. "
                "`tooldexctl mode` says when it may start."
            )
        return found
    paths = None if projects is None else set(map(path_text, projects))
    rows = [row for row in servers.every(db) if row.policy.needs_trust]
    return [row for row in rows if paths is None or row.project_path in paths]


def preview(context: Context, rows: Collection[ServerRow]) -> list[TrustItem]:
    """Show entries as written. One whose file cannot be read just now is left out."""
    entries, held = context.config.entries, context.settled.held
    return [
        TrustItem(
            server_id=row.id,
            name=row.name,
            digest=resolved.trust_digest,
            trusted=row.trusted_digest == resolved.trust_digest,
            source_path=path_text(resolved.entry.source_path),
            mode=row.policy.mode,
            mode_reason=row.policy.mode_reason,
            client_approval=resolved.entry.client_approval,
            findings=list(resolved.findings),
            **asdict(resolved.entry.declared),
        )
        for row in rows
        if row.id not in held and (resolved := entries.get(row.id))
    ]


def grant(
    db: Session, context: Context, digests: Mapping[str, str], mode: Mode | None
) -> list[str]:
    """Trust all the entries, or none if any has changed since it was shown.

    Returns the ids of those that were not trusted before.
    """
    rows = {row.id: row for row in servers.by_ids(db, digests)}
    journal, granted = Journal(db, context.clock(), Trigger.COMMAND), []
    for entry_id, digest in digests.items():
        row, resolved = rows.get(entry_id), context.config.entries.get(entry_id)
        if not row or not resolved or resolved.trust_digest != digest:
            raise Conflict(
                f"{entry_id} changed after it was shown, so nothing was trusted. "
                "Run `tooldexctl trust` again to see it as it is now."
            )
        if row.trusted_digest != digest:
            journal.event(EventKind.TRUST_CHANGED, row, "You trusted it.")
            granted.append(entry_id)
        row.trusted_digest, row.chosen_mode = digest, mode or row.chosen_mode
        row.policy = launch_policy(resolved, row.chosen_mode, digest)
    statuses.record(db, rows.values(), journal.now)
    _finish_scan(journal)
    return granted


def withdraw(db: Session, context: Context, rows: Collection[ServerRow]) -> list[str]:
    journal = Journal(db, context.clock(), Trigger.COMMAND)
    trusted = [row for row in rows if row.trusted_digest]
    for row in trusted:
        row.trusted_digest = None
        barred = row.policy.barred or NOT_TRUSTED
        row.policy = replace(row.policy, trusted=False, barred=barred)
        journal.event(EventKind.TRUST_CHANGED, row, "You withdrew your trust.")
    statuses.record(db, trusted, journal.now)
    _finish_scan(journal)
    return [row.id for row in trusted]


def _finish_scan(journal: Journal) -> None:
    if journal.scan_id:
        scans.finish(journal.db, journal.scan_id, journal.now)
