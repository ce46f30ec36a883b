"""Selects the releases that OSV is asked about, for the side that asks and the side that tells."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import Session

from tooldexd.analysis.advisories import is_skipped
from tooldexd.model.package import Ecosystem, Release
from tooldexd.store.queries import packages
from tooldexd.store.queries.packages import Period

AUDIT_INTERVAL = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Selection:
    asked: set[Release]
    # Those that `advisories_skip` keeps out.
    skipped: set[Release]


def releases_to_check(db: Session, periods: Iterable[Period], skip: Collection[str]) -> Selection:
    """Select the releases that came from a registry. OSV has no advisories about images."""
    rows = packages.published_in(db, {each.code_id for each in periods if each.code_id})
    releases = {row.package.release for row in rows if row.ecosystem is not Ecosystem.OCI}
    skipped = {release for release in releases if is_skipped(release, skip)}
    return Selection(releases - skipped, skipped)
