"""Reports what OSV's last answers say of the code that servers run now."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlmodel import Session

from tooldexd.analysis.advisories import advisory_findings
from tooldexd.judging.audits import releases_to_check
from tooldexd.model.change import Finding
from tooldexd.reports import gaps
from tooldexd.reports.gaps.packages import audit_gap
from tooldexd.reports.moment import Moment
from tooldexd.reports.views.packages import Audit
from tooldexd.store.queries import advisories, packages
from tooldexd.store.queries.packages import Period


def audit(moment: Moment, skip: Collection[str], error: str | None = None) -> Audit:
    db, periods = moment.db, packages.periods(moment.db, None)
    selection, times = releases_to_check(db, periods, skip), advisories.checked_at(db)
    answered = [times[release] for release in selection.asked if release in times]
    missed = audit_gap(moment, len(selection.asked), answered, error)
    return Audit(
        checked=missed is None,
        error=error,
        checked_at=min(answered, default=None),
        releases=len(selection.asked),
        answered=len(answered),
        skipped=len(selection.skipped),
        findings=sorted(package_findings(db, periods), key=lambda finding: finding.level.rank),
        gaps=[*filter(None, [missed]), *gaps.of_audit(moment, periods)],
    )


def package_findings(db: Session, periods: Sequence[Period]) -> list[Finding]:
    affected = advisories.affected(db)
    known = {row.package.release: about for row, about in affected}
    in_use = {each.code_id for each in periods}
    by_code = {
        code_id: list(advisory_findings(packages.load_code(db, code_id), known))
        for code_id in packages.codes_with(db, [row.id for row, _ in affected]) & in_use
    }
    return [
        replace(finding, server_id=period.server_id)
        for period in sorted(periods, key=lambda each: each.server_id)
        for finding in by_code.get(period.code_id or 0, ())
    ]
