"""Problems in the current tools and entries."""

from dataclasses import replace

from sqlmodel import Session

from tooldexd.analysis.findings import surface_findings
from tooldexd.model.change import Finding, Level
from tooldexd.reports.lookup import server_key
from tooldexd.reports.views.servers import FindingList
from tooldexd.store.queries import servers, surfaces
from tooldexd.store.tables import SurfaceRow


class Findings:
    """Checking every schema is slow, so it remembers the result for each current surface."""

    def __init__(self) -> None:
        self._by_digest: dict[bytes, list[Finding]] = {}

    def current(self, db: Session, server: str | None = None) -> FindingList:
        """The highest level first."""
        key = server_key(db, server)
        current = servers.snapshots(db, keys=None if key is None else [key])
        findings = [finding for found in current for finding in found.server.standing.findings]
        findings += [
            replace(finding, server_id=found.server.id)
            for found in current
            if found.surface
            for finding in self._of_surface(db, found.surface)
        ]
        if key is None:
            in_use = {found.surface.digest for found in current if found.surface}
            self._by_digest = {d: f for d, f in self._by_digest.copy().items() if d in in_use}
        findings.sort(key=lambda finding: tuple(Level).index(finding.level))
        return FindingList(findings=findings, total=len(findings))

    def _of_surface(self, db: Session, row: SurfaceRow) -> list[Finding]:
        known = self._by_digest.get(row.digest)
        if known is None:
            known = self._by_digest[row.digest] = surface_findings(surfaces.load(db, row.id), None)
        return known
