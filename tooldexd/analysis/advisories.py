"""Merges the advisories about one release, and turns them into findings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.releases import is_later, version_key
from tooldexd.model.advisory import Advisory
from tooldexd.model.change import Finding, Level
from tooldexd.model.package import Code, Component, Ecosystem, Release, normalized_name


@dataclass(frozen=True, slots=True)
class Flaw:
    """Holds what all the advisories that are aliases of one another say of a release."""

    ids: tuple[str, ...]
    summary: str
    level: Level
    is_malware: bool
    fixed_in: str | None


def name_matches(ecosystem: Ecosystem, name: str, pattern: str) -> bool:
    """Match a name with a glob, in any case and in any spelling that its registry allows."""
    spell = normalized_name if ecosystem is Ecosystem.PYPI else str.lower
    return fnmatchcase(spell(name), spell(pattern))


def is_skipped(release: Release, patterns: Iterable[str]) -> bool:
    return any(name_matches(release.ecosystem, release.name, each) for each in patterns)


def flaws(release: Release, advisories: Iterable[Advisory]) -> list[Flaw]:
    groups: list[list[Advisory]] = []
    for advisory in sorted(advisories, key=lambda each: each.id):
        related = [group for group in groups if any(advisory.ids & each.ids for each in group)]
        groups = [group for group in groups if group not in related]
        groups.append([*(each for group in related for each in group), advisory])
    return sorted((_flaw(release, group) for group in groups), key=lambda flaw: flaw.level.rank)


def advisory_findings(code: Code, known: Mapping[Release, Sequence[Advisory]]) -> Iterator[Finding]:
    """Yield the findings in a server's code, without the server's id."""
    for position, component in enumerate(code.components):
        release = component.package.release
        for flaw in flaws(release, known.get(release, ()) if component.published else ()):
            is_malware = flaw.is_malware
            rule = FindingRule.MALICIOUS_PACKAGE if is_malware else FindingRule.VULNERABLE_PACKAGE
            path = "dependencies" if position else "package"
            finding = rule.finding(None, None, path, _excerpt(code, component, flaw))
            yield replace(finding, level=flaw.level)


def _flaw(release: Release, group: Sequence[Advisory]) -> Flaw:
    is_malware = any(each.is_malware for each in group)
    rated = min((each.level for each in group if each.level), key=lambda x: x.rank, default=None)
    own = [each.id for each in group]
    fixes = filter(None, (_next_fix(release, each) for each in group))
    return Flaw(
        ids=(*own, *sorted({name for each in group for name in each.aliases} - set(own))),
        summary=next((each.summary for each in group if each.summary), ""),
        level=Level.HIGH if is_malware else rated or Level.MEDIUM,
        is_malware=is_malware,
        # Where aliases disagree, only the latest is fixed by the word of all.
        fixed_in=max(fixes, key=lambda fix: version_key(release.ecosystem, fix), default=None),
    )


def _next_fix(release: Release, advisory: Advisory) -> str | None:
    ecosystem, name, version = release
    fixes = advisory.fixes.get(f"{ecosystem}/{name}", ())
    later = (fix for fix in fixes if is_later(ecosystem, fix, version))
    return min(later, key=lambda fix: version_key(ecosystem, fix), default=None)


def _excerpt(code: Code, component: Component, flaw: Flaw) -> str:
    chain = " > ".join(code.pulled_in_by(component))
    subject = f"{component.package}, pulled in by {chain}" if chain else str(component.package)
    ids = ", ".join(flaw.ids)
    about = f"{flaw.summary.rstrip('.')} ({ids})" if flaw.summary else ids
    fix = f"Fixed in {flaw.fixed_in}." if flaw.fixed_in else "No fixed version is known."
    return f"{subject}: {about}. {fix}"
