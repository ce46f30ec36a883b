"""Says which stored versions have the tools that a repository's lock has."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sqlmodel import Session

from tooldexd.access.changes import reach
from tooldexd.analysis.findings import surface_findings
from tooldexd.analysis.fingerprint import fingerprint
from tooldexd.judging.changes import access_snapshot
from tooldexd.lock import LOCK_NAME
from tooldexd.lock.contents import EntryKey, Lock, LockedEntry
from tooldexd.lock.files import LockUnusable, read_lock
from tooldexd.lock.portable import portable_surface
from tooldexd.model.change import Level, Severity
from tooldexd.model.surface import Surface
from tooldexd.model.text import path_text
from tooldexd.store.queries import servers, surfaces, versions
from tooldexd.store.queries.versions import Step
from tooldexd.store.tables import ServerRow

# Any branch can bring a lock, and parsing one of this size already takes seconds.
MAX_UNASKED_BYTES = 2**20


class WaitingVersion(NamedTuple):
    server_id: str
    step: Step
    objection: str | None


@dataclass(frozen=True, slots=True)
class LockMatcher:
    folder: Path
    lock: Lock
    home: Path

    def matches(self, db: Session, server: ServerRow, surface_id: int) -> bool:
        locked = self._entry(db, server)
        if not (locked and locked.listing):
            return False
        return self._are_equal(locked.listing.surface, surfaces.load(db, surface_id))

    def waiting(self, db: Session) -> Iterator[WaitingVersion]:
        """Yield the unreviewed versions of the entries in the repository's files."""
        for server in servers.by_ids(db, {server_id for server_id, _ in versions.unreviewed(db)}):
            if self._key(db, server):
                numbers = versions.waiting(db, server.key)
                for step in versions.steps(db, server.key, numbers[0] - 1, numbers[-1]):
                    if step.unreviewed:
                        yield WaitingVersion(server.id, step, self.objection(db, server, step))

    def objection(self, db: Session, server: ServerRow, step: Step) -> str | None:
        """Say why the lock does not stand for the review of a version, unless it does."""
        locked = self._entry(db, server)
        if not (locked and locked.listing):
            return "The lock has no tools for it."
        old, new = (surfaces.load(db, each) for each in step.surface_ids)
        if not self._are_equal(locked.listing.surface, new):
            return "Its tools are not those that the lock has."
        found = surface_findings(locked.listing.surface, None)
        if any(each.level is Level.HIGH and each.id not in locked.accepted for each in found):
            return "It has a high finding that the lock has not accepted."
        by_rules = reach(access_snapshot(db, step.access_id), server.id, old, new).changes
        if any(each.severity is Severity.SECURITY for each in by_rules):
            return "It is a `security` change under your own rules, which the lock does not know."
        return None

    def _are_equal(self, *sides: Surface) -> bool:
        return len({fingerprint(portable_surface(s, self.folder, self.home)) for s in sides}) == 1

    def _entry(self, db: Session, server: ServerRow) -> LockedEntry | None:
        key = self._key(db, server)
        return self.lock.get(key) if key else None

    def _key(self, db: Session, server: ServerRow) -> EntryKey | None:
        path, folder = Path(servers.revision(db, server.revision_id).source_path), self.folder
        if not (server.project_path and path.is_relative_to(path_text(folder))):
            return None
        return EntryKey(server.name, str(path.relative_to(path_text(folder))))


def nearest_lock(server: ServerRow, home: Path) -> LockMatcher | None:
    """Find a usable lock in an entry's project, or above that in the same repository."""
    project = Path(server.project_path or "/")
    for folder in (project, *project.parents):
        with suppress(OSError):
            if folder in (home, folder.parent):
                break
            if (folder / LOCK_NAME).exists():
                with suppress(LockUnusable):
                    return LockMatcher(folder, read_lock(folder, MAX_UNASKED_BYTES), home)
            if (folder / ".git").exists():
                break
    return None
