"""Lists the packages that servers run or ran, also as dependencies."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime

from sqlmodel import Session

from tooldexd.analysis.advisories import name_matches
from tooldexd.model.errors import BadInput
from tooldexd.model.package import Package
from tooldexd.reports import gaps
from tooldexd.reports.moment import Moment
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE
from tooldexd.reports.views.packages import PackagePage, PackageUse
from tooldexd.store.queries import advisories, packages
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.queries.packages import Period

MAX_SIMILAR = 8
# As advisories and runners write it: `@scope/name@1.2.3`, or `name==1.2`.
_NAME_AND_VERSION = re.compile(r"(@?[^\s@=<>~^!,:]+)(?:(?:@|==| +)v?([\w.+!*-]+))?")


def list_packages(
    moment: Moment,
    *,
    name: str | None = None,
    server: str | None = None,
    since: datetime | None = None,
    cursor: int | None = None,
    limit: int | None = DEFAULT_PAGE_SIZE,
) -> PackagePage:
    """List each server's own package, or with `name` every use of that package."""
    db, start = moment.db, cursor or 0
    if since and since > moment.time:
        raise BadInput("The period ends before it starts. Give an earlier `since`.")
    row = find_server(db, server) if server else None
    periods = packages.periods(db, packages.ALWAYS, moment.past, row.key if row else None)
    uses = _uses(db, periods, _matcher(name) if name else None)
    wanted = [use for use in uses if use.until is None or (since and use.until >= since)]
    wanted.sort(key=lambda use: (use.name, use.server_id, -use.first_seen.timestamp()))
    for use in wanted:
        use.last_seen = min(use.last_seen, moment.time)
    end = start + (limit or len(wanted))
    return PackagePage(
        packages=wanted[start:end],
        total=len(wanted),
        earlier=len(uses) - len(wanted) if name else 0,
        similar=_similar(db, name) if name and not uses else [],
        next_cursor=end if wanted[end:] else None,
        gaps=gaps.of_packages(moment, row.id if row else None, since, dependencies=bool(name)),
    )


def _matcher(text: str) -> Callable[[Package], bool]:
    found = _NAME_AND_VERSION.fullmatch(text.strip())
    if not found or not re.fullmatch(r"[\d*].*", found[2] or "*"):
        raise BadInput(
            f"{text!r} is no package name. Write it as `lodash`, `lodash@4.17.20`, `lodash@4.*` or "
            "`@acme/*`."
        )
    name, version = found[1], found[2] or "*"
    return lambda each: (
        name_matches(each.ecosystem, each.name, name)
        and name_matches(each.ecosystem, each.version, version)
    )


def _similar(db: Session, text: str) -> list[str]:
    """Return the other releases of a name, or else the names that contain it."""
    name = _NAME_AND_VERSION.sub(r"\1", text.strip())
    known = [row.package for row in packages.every(db)]
    found = {str(each) for each in known if name_matches(each.ecosystem, each.name, name)}
    found = found or {
        each.name for each in known if name_matches(each.ecosystem, each.name, f"*{name}*")
    }
    return sorted(found)[:MAX_SIMILAR]


def _uses(
    db: Session, periods: Iterable[Period], matches: Callable[[Package], bool] | None
) -> list[PackageUse]:
    """Return one use for each unbroken time in which a server had a package."""
    periods = list(periods)
    found = _in_codes(db, {each.code_id for each in periods if each.code_id}, matches)
    known = {row.package: about for row, about in advisories.affected(db)}
    audited = advisories.checked_at(db)
    infected = advisories.infected_codes(db, in_dependencies=True)
    uses: list[PackageUse] = []
    lasting: dict[int, dict[Package, PackageUse]] = {}
    for period in periods:
        before, now = lasting.get(period.server_key, {}), {}
        for package, is_direct, via in found.get(period.code_id, ()):
            if not (use := before.get(package)):
                about = known.get(package, ())
                use = PackageUse(
                    **package.release._asdict(),
                    integrity=package.integrity,
                    server_id=period.server_id,
                    direct=is_direct,
                    via=via,
                    first_seen=period.first_seen,
                    last_seen=period.last_seen,
                    until=None,
                    advisories=[each.id for each in about],
                    audited=package.release in audited,
                    malware_in_dependencies=False,
                    malware=any(each.is_malware for each in about),
                )
                uses.append(use)
            use.last_seen, use.until, use.via = period.last_seen, period.until, via
            use.malware_in_dependencies = is_direct and period.code_id in infected
            now[package] = use
        lasting[period.server_key] = now
    return uses


def _in_codes(
    db: Session, code_ids: set[int], matches: Callable[[Package], bool] | None
) -> dict[int | None, list[tuple[Package, bool, list[str]]]]:
    """Return each code's matching packages, whether each is its own, and what pulls it in."""
    if matches is None:
        return {key: [(own, True, [])] for key, own in packages.own_packages(db, code_ids).items()}
    wanted = {row.id: row.package for row in packages.every(db) if matches(row.package)}
    matching = set(wanted.values())
    codes = (
        (key, packages.load_code(db, key)) for key in packages.codes_with(db, wanted) & code_ids
    )
    return {
        key: [
            (each.package, position == 0, code.pulled_in_by(each))
            for position, each in enumerate(code.components)
            if each.package in matching
        ]
        for key, code in codes
    }
