"""Defines what a lock holds of each entry, and what a scan of the repository finds of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tooldexd.analysis.findings import surface_findings
from tooldexd.model.change import Finding
from tooldexd.model.package import Package
from tooldexd.model.summary import MaskedLaunch
from tooldexd.model.surface import Subject, Surface


class EntryKey(NamedTuple):
    name: str
    # Relative to the lock's folder.
    file: str


@dataclass(frozen=True, slots=True)
class LockedLaunch:
    masked: MaskedLaunch
    # Of the launch as written but for its credentials, so that an edit under a mask shows too.
    digest: str | None = None
    # The repository's own files switch it off.
    off: bool = False


@dataclass(frozen=True, slots=True)
class Listing:
    surface: Surface
    package: Package | None = None


class Acceptance(NamedTuple):
    rule: str
    reason: str


@dataclass(frozen=True, slots=True)
class LockedEntry:
    launch: LockedLaunch
    listing: Listing | None = None
    # Why it is not to be started.
    skip: str | None = None
    # By the finding's id.
    accepted: Mapping[str, Acceptance] = field(default_factory=dict)


Lock: TypeAlias = Mapping[EntryKey, LockedEntry]


class Place(NamedTuple):
    # Relative to the lock's folder.
    file: str
    line: int = 1


@dataclass(frozen=True, slots=True)
class ListingFailure:
    cause: str
    hint: str | None = None
    stderr: str | None = None


@dataclass(frozen=True, slots=True)
class ScannedEntry:
    place: Place
    launch: LockedLaunch
    # Those in the entry's own text.
    findings: tuple[Finding, ...] = ()
    # Neither of these is set if it was not to be started.
    listing: Listing | None = None
    failure: ListingFailure | None = None
    # The lists that it offers besides its tools, and failed to give.
    unlisted: tuple[Subject, ...] = ()

    def findings_with(self, listing: Listing | None) -> list[Finding]:
        return [*self.findings, *(surface_findings(listing.surface, None) if listing else ())]


@dataclass(frozen=True, slots=True)
class RepositoryScan:
    entries: Mapping[EntryKey, ScannedEntry]
    # The cause for each file that cannot be read, and what is odd in the others.
    broken_files: Mapping[Place, str] = field(default_factory=dict)
    warnings: tuple[tuple[Place, str], ...] = ()
    # Its servers were started.
    is_trusted: bool = False
