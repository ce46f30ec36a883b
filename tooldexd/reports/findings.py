"""Lists the problems in the current tools, entries and agents."""

import threading
from collections.abc import Callable, Collection
from dataclasses import replace

from sqlmodel import Session

from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.access.views import agent_findings
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.findings import surface_findings
from tooldexd.judging.access_state import access_state, access_state_around, find_agent, rules_as_of
from tooldexd.model.change import Finding
from tooldexd.model.errors import Conflict, NotFound
from tooldexd.model.gap import GapKind
from tooldexd.reports import gaps
from tooldexd.reports.agents import find_agents
from tooldexd.reports.audits import audit, package_findings
from tooldexd.reports.dismissals import not_dismissed, with_reasons
from tooldexd.reports.moment import Moment
from tooldexd.reports.unpinned import with_pins
from tooldexd.reports.views.servers import FindingList
from tooldexd.store.queries import packages, servers, surfaces
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.tables import SurfaceRow


class Findings:
    """Computes findings, and caches each current surface's, since schemas are slow to check."""

    def __init__(self, audits_skip: Collection[str] | None = None) -> None:
        """Build the cache. `audits_skip` is None unless OSV is asked daily."""
        self._audits_skip = audits_skip
        self._by_digest: dict[bytes, list[Finding]] = {}
        self._checking = threading.Lock()

    def report(
        self, moment: Moment, server: str | None, agent: str | None, *, dismissed: bool = False
    ) -> FindingList:
        """Return the current findings, with the gaps in what was checked for them."""
        every = with_reasons(moment.db, self._every(moment, server, agent))
        found = [each for each in every if dismissed or each.dismissed is None]
        if agent:
            server_id = find_server(moment.db, server).id if server else None
            missed = gaps.of_agents(moment, find_agents(moment, [agent]), server_id)
        else:
            missed = gaps.of_selection(moment, server)
        if self._audits_skip is not None:
            missed += (
                g for g in audit(moment, self._audits_skip).gaps if g.kind is GapKind.NOT_AUDITED
            )
        count = sum(each.dismissed is not None for each in every)
        return FindingList(findings=found, total=len(found), dismissed=count, gaps=missed)

    def current(self, moment: Moment, server: str | None = None) -> list[Finding]:
        return not_dismissed(moment.db, self._every(moment, server))

    def to_dismiss(self, moment: Moment, wanted: str) -> list[Finding]:
        """Return the findings with an id. Raises if there is none, or they must stay in sight."""
        if not (found := [each for each in self._every(moment) if each.id == wanted]):
            raise NotFound(f"No finding has the id {wanted!r}. `tooldexctl findings` lists them.")
        if found[0].rule == FindingRule.MALICIOUS_PACKAGE.id:
            raise Conflict(
                "Known malware cannot be dismissed. `tooldexctl status` says what to do."
            )
        return found

    def _every(
        self, moment: Moment, server: str | None = None, agent: str | None = None
    ) -> list[Finding]:
        """Return the current findings, dismissed or not, the highest level first.

        An agent's are those that name it, and those in the entries and tools of its servers.
        """
        db = moment.db
        concerns_agent = _concerning(rules_as_of(db), agent) if agent else None
        row = find_server(db, server) if server else None
        current = servers.snapshots(db, keys=None if row is None else [row.key])
        findings = [finding for found in current for finding in found.server.policy.findings]
        findings += [
            replace(finding, server_id=found.server.id)
            for found in current
            if found.surface
            for finding in self._of_surface(db, found.surface)
        ]
        findings += package_findings(
            moment, packages.periods(db, None, None, row.key if row else None)
        )
        if row is None:
            in_use = {found.surface.digest for found in current if found.surface}
            self._by_digest = {d: f for d, f in self._by_digest.copy().items() if d in in_use}
        state = access_state(db) if row is None else access_state_around(db, row.id)
        ids = {found.server.id for found in current}
        findings += [
            finding
            for finding in agent_findings(state.snapshot, state.surfaces)
            if row is None or finding.server_id in ids
        ]
        findings = with_pins(moment, list(filter(concerns_agent, findings)))
        return sorted(findings, key=lambda finding: finding.level.rank)

    def _of_surface(self, db: Session, row: SurfaceRow) -> list[Finding]:
        if (known := self._by_digest.get(row.digest)) is None:
            # Requests that come during a long check wait for it, and do not each repeat it.
            with self._checking:
                if (known := self._by_digest.get(row.digest)) is None:
                    known = surface_findings(surfaces.load(db, row.id), None)
                    self._by_digest[row.digest] = known
        return known


def _concerning(snapshot: AccessSnapshot, text: str) -> Callable[[Finding], bool]:
    agent_id = find_agent(snapshot, text)
    loaded = {s.id for agent in snapshot.agents if agent.id == agent_id for s in agent.servers}
    return lambda each: agent_id in each.agent_ids if each.agent_ids else each.server_id in loaded
