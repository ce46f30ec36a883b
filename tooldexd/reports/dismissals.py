"""Applies the user's dismissals to findings."""

from collections.abc import Iterable
from dataclasses import replace

from sqlmodel import Session

from tooldexd.model.change import Finding
from tooldexd.store.queries import dismissals, servers


def with_reasons(db: Session, findings: Iterable[Finding]) -> list[Finding]:
    """Give each dismissed finding the user's reason."""
    rows = dismissals.by_finding(db)
    names = {entry.id: entry.name for entry in servers.names(db)} if rows else {}

    def marked(finding: Finding) -> Finding:
        row, name = rows.get(finding.id), names.get(finding.server_id)
        is_covered = row and (name is None or name in row.server_names)
        return replace(finding, dismissed=row.reason) if row and is_covered else finding

    return list(map(marked, findings))


def not_dismissed(db: Session, findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in with_reasons(db, findings) if each.dismissed is None]
