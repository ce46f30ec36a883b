"""Says `unpinned-package` once for each package, with the version to pin."""

from collections.abc import Sequence
from dataclasses import replace

from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.model.change import Finding, finding_id
from tooldexd.reports.moment import Moment
from tooldexd.store.queries import advisories, packages


def with_pins(moment: Moment, findings: Sequence[Finding]) -> list[Finding]:
    """Merge these findings for each package, and keep all others as they are."""
    rule = FindingRule.UNPINNED_PACKAGE
    if not (unpinned := [each for each in findings if each.rule == rule.id]):
        return list(findings)
    names, versions = _installed(moment)
    groups: dict[str, list[Finding]] = {}
    for finding in unpinned:
        typed = finding.excerpt.removesuffix("@latest").removesuffix(":latest")
        groups.setdefault(names.get(finding.server_id or "", typed), []).append(finding)
    merged = []
    for name, group in groups.items():
        first, *others = sorted(group, key=lambda each: each.server_id not in versions)
        if version := versions.get(server_id := first.server_id or ""):
            pin = f"`tooldexctl pin {moment.argument(server_id)}`"
            first = replace(first, message=f"{rule.meaning} Pin it to {version}: {pin}.")
        also_in = tuple(each.server_id or "" for each in others)
        merged.append(replace(first, also_in=also_in, id=finding_id(rule.id, name)))
    return [*(each for each in findings if each.rule != rule.id), *merged]


def _installed(moment: Moment) -> tuple[dict[str, str], dict[str, str]]:
    """Return each entry's package name, and its version where that is one to pin."""
    db = moment.db
    codes = {each.server_id: each.code_id for each in packages.periods(db, None) if each.code_id}
    own = packages.own_packages(db, codes.values())
    unfit = advisories.infected_codes(db) | packages.unpublished_codes(db)
    names = {key: own[code].name for key, code in codes.items()}
    states = {key: status.state for key, status in moment.statuses_of(codes).items()}
    # A release that has not been seen to work is none to recommend.
    working = {
        key for key, state in states.items() if not (state.package_changed or state.status.failed)
    }
    return names, {key: own[codes[key]].shown_version for key in working if codes[key] not in unfit}
