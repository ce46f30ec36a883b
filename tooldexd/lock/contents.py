"""Defines what a lock holds of each entry, and what a scan of the repository finds of it."""

from collections.abc import Collection, Mapping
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

    def __str__(self) -> str:
        return f"{self.file}:{self.name}"

    def is_among(self, names: Collection[str]) -> bool:
        return self.name in names or str(self) in names


@dataclass(frozen=True, slots=True)
class LockedLaunch:
    masked: MaskedLaunch
    # Of the whole entry as written, so that an edit shows which the masked launch does not.
    digest: str
    # The repository's own files switch it off.
    off: bool = False


@dataclass(frozen=True, slots=True)
class PortableListing:
    surface: Surface
    package: Package | None = None


class Acceptance(NamedTuple):
    rule: str
    reason: str


@dataclass(frozen=True, slots=True)
class LockedEntry:
    launch: LockedLaunch
    listing: PortableListing | None = None
    # Why it is not to be started.
    skip: str | None = None
    # By the finding's id.
    accepted: Mapping[str, Acceptance] = field(default_factory=dict)


Lock: TypeAlias = Mapping[EntryKey, LockedEntry]


class FilePosition(NamedTuple):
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
    place: FilePosition
    launch: LockedLaunch
    # Those in the entry's own text.
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    is_untracked: bool = False
    # Neither of these is set if it was not to be started.
    listing: PortableListing | None = None
    failure: ListingFailure | None = None
    # The lists that it offers besides its tools, and failed to give.
    unlisted: tuple[Subject, ...] = ()

    def findings_with(self, listing: PortableListing | None) -> list[Finding]:
        return [*self.findings, *(surface_findings(listing.surface, None) if listing else ())]


@dataclass(frozen=True, slots=True)
class RepositoryScan:
    entries: Mapping[EntryKey, ScannedEntry]
    # The cause for each file that cannot be read, and what is odd in the others.
    broken_files: Mapping[FilePosition, str] = field(default_factory=dict)
    warnings: tuple[tuple[FilePosition, str], ...] = ()
    # Its servers were started.
    is_trusted: bool = False
