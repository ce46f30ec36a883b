"""Defines the report of a check, and the rules that only a check has."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, Literal

from tooldexd.analysis.grouping import ChangeGroup
from tooldexd.lock.contents import FilePosition
from tooldexd.model.change import Finding, Level, Severity
from tooldexd.model.text import plural


@dataclass(frozen=True, slots=True)
class Result:
    """Holds one thing that a check found. All its texts can come from a server or the branch."""

    kind: Literal["error", "entry", "package", "change", "finding", "gap"]
    rule: str
    message: str
    fails: bool = False
    # The entry's name, and each place of that name for which the same holds.
    server: str | None = None
    places: tuple[FilePosition, ...] = ()
    severity: Severity | None = None
    next_step: str | None = None
    # The lines of a launch that the lock has, and those that the file has in their place.
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    # The tools, prompts or templates that it is about.
    tools: tuple[str, ...] = ()
    group: ChangeGroup | None = None
    finding: Finding | None = None
    # Only a terminal shows it, since it may hold a secret that only the server knows.
    stderr: str | None = None

    @property
    def level(self) -> Level | None:
        return self.finding.level if self.finding else None

    @property
    def label(self) -> str:
        return str(self.severity or self.level or self.kind)

    @property
    def is_minor(self) -> bool:
        return self.severity is Severity.COSMETIC or self.level is Level.LOW

    @property
    def sentence(self) -> str:
        """Say all of it but the values, for a format that has one message for each result."""
        about = ": ".join(filter(None, [self.server, ", ".join(self.tools), self.message]))
        excerpt = f"At {self.finding.path}: {self.finding.excerpt}" if self.finding else None
        lines = (*(f"Was {line}" for line in self.removed), *(f"Now {line}" for line in self.added))
        return "\n".join(filter(None, [about, excerpt, *lines, self.next_step]))


class CheckRule(Enum):
    """Lists the rules that are about the lock itself. An id is its name in kebab case."""

    LOCK_UNUSABLE = "error", "The lock is missing, malformed, conflicted or of a newer format."
    FILE_BROKEN = "error", "A config file cannot be read, so its servers are not known."
    SERVER_NOT_LISTED = "error", "A server could not be listed, and the lock does not skip it."
    SERVER_ADDED = "entry", "A new server, which was not locked."
    SERVER_REMOVED = "entry", "It was locked, and is no longer in its file."
    LAUNCH_CHANGED = "entry", "Its launch is not the one that was locked."
    TOOLS_NOT_LOCKED = "entry", "Its launch was locked, but not its tools."
    PACKAGE_CHANGED = "package", "It runs another release than the lock has."
    PACKAGE_REPLACED = "package", "The same launch runs another package, or other contents."
    NOT_STARTED = "gap", "No server was started, so no tools or packages were checked."
    SERVER_SKIPPED = "gap", "The lock says to skip this server."
    LIST_MISSING = "gap", "A server failed to give its prompts or resource templates."
    PACKAGE_UNKNOWN = "gap", "The lock has a package, and which one ran now is not known."
    FILE_WARNING = "gap", "Something in a config file is not read, or not by every client."

    def __init__(self, kind: Literal["error", "entry", "package", "gap"], meaning: str) -> None:
        self.id = self.name.lower().replace("_", "-")
        self.kind = kind
        self.meaning = meaning

    def result(self, message: str | None = None, **fields: Any) -> Result:
        return Result(self.kind, self.id, message or self.meaning, **fields)


@dataclass(frozen=True, slots=True)
class CheckReport:
    # Those that fail come first.
    results: tuple[Result, ...]
    entries: int = 0
    listed: int = 0
    accepted: int = 0
    # The way from the top of the git repository to the lock's folder.
    prefix: str = ""

    @property
    def failures(self) -> list[Result]:
        return [each for each in self.results if each.fails]

    @property
    def gaps(self) -> list[Result]:
        return [each for each in self.results if each.kind == "gap"]

    @property
    def differences(self) -> list[Result]:
        return [each for each in self.results if each.kind in ("entry", "package", "change")]

    @property
    def verdict(self) -> str:
        """Sum it up in words that claim no more than was checked."""
        if self.failures:
            return f"Failed, with {plural(len(self.failures), 'problem')}."
        entries = plural(self.entries, "entry", "entries")
        matches = f"The lock matches {entries}"
        if self.differences:
            matches += f" but for {plural(len(self.differences), 'change')} below --fail-on"
        elif not self.entries:
            matches = "The repository's own files declare no server, and the lock has none"
        return f"Passed. {matches}{', in what could be checked' if self.gaps else ''}."

    @property
    def next_step(self) -> str | None:
        if not self.differences:
            return None
        return "If the differences are intended, run `tooldexctl lock --trust-project`, and commit."

    def path(self, place: FilePosition) -> str:
        return self.prefix + place.file


def merged(results: Iterable[Result]) -> tuple[Result, ...]:
    """Say once what holds for a server in several files, and put what fails first."""
    alike: dict[str, Result] = {}
    for each in results:
        key = repr(replace(each, places=()))
        places = (*(alike[key].places if key in alike else ()), *each.places)
        alike[key] = replace(each, places=tuple(dict.fromkeys(places)))
    return tuple(sorted(alike.values(), key=lambda each: (not each.fails, each.is_minor)))
