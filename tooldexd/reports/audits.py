"""Reports what OSV's last answers say of the code that servers run now."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tooldexd.analysis.advisories import advisory_findings
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.judging.audits import releases_to_check
from tooldexd.model.change import Finding
from tooldexd.model.status import EventKind, ProbeStatus
from tooldexd.reports import gaps
from tooldexd.reports.dismissals import not_dismissed
from tooldexd.reports.gaps.packages import audit_gap
from tooldexd.reports.moment import Moment
from tooldexd.reports.views.packages import Audit
from tooldexd.store.queries import advisories, events, packages
from tooldexd.store.queries.packages import Period

_MALWARE = FindingRule.MALICIOUS_PACKAGE
_RAN_MALWARE = (
    "It has run known malware, and no longer does. Replace the credentials that it could read, "
    "then acknowledge it in `tooldexctl status`."
)


def audit(moment: Moment, skip: Collection[str], error: str | None = None) -> Audit:
    db, periods = moment.db, _switched_on(moment, packages.periods(moment.db, None))
    selection, times = releases_to_check(db, periods, skip), advisories.checked_at(db)
    answered = [times[release] for release in selection.asked if release in times]
    missed = audit_gap(moment, len(selection.asked), answered, error)
    every = [*package_findings(moment, periods), *_past_malware(moment)]
    found = not_dismissed(db, every)
    return Audit(
        checked=missed is None,
        error=error,
        checked_at=min(answered, default=None),
        releases=len(selection.asked),
        answered=len(answered),
        skipped=len(selection.skipped),
        findings=sorted(found, key=_order),
        dismissed=len(every) - len(found),
        gaps=[*filter(None, [missed]), *gaps.of_audit(moment, periods)],
    )


def package_findings(moment: Moment, periods: Sequence[Period]) -> list[Finding]:
    """Return the findings in these periods' code, unless its client has the entry switched off."""
    db = moment.db
    affected = advisories.affected(db)
    known = {row.package.release: about for row, about in affected}
    in_use = {each.code_id for each in periods}
    by_code = {
        code_id: list(advisory_findings(packages.load_code(db, code_id), known))
        for code_id in packages.codes_with(db, [row.id for row, _ in affected]) & in_use
    }
    return [
        replace(finding, server_id=period.server_id)
        for period in sorted(_switched_on(moment, periods), key=lambda each: each.server_id)
        for finding in by_code.get(period.code_id or 0, ())
    ]


def _switched_on(moment: Moment, periods: Sequence[Period]) -> list[Period]:
    states = ((each, moment.statuses[each.server_id].state) for each in periods)
    return [each for each, state in states if state.status is not ProbeStatus.DISABLED]


def _past_malware(moment: Moment) -> Iterator[Finding]:
    """Yield the malware that no longer runs and that nobody has acknowledged."""
    for found in events.unreviewed(moment.db):
        if found.event.kind is EventKind.MALWARE_FOUND and found.server:
            status = moment.statuses[found.server.id]
            if not status.runs_malware:
                finding = _MALWARE.finding(status.id, None, "history", found.event.summary)
                yield replace(finding, message=_RAN_MALWARE)


def _order(finding: Finding) -> tuple[bool, int]:
    return finding.rule != _MALWARE.id, finding.level.rank
