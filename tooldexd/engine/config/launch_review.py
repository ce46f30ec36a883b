"""Decides which new and edited entries wait for the user's review."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from tooldexd import __version__
from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.clients.registry import CLIENTS
from tooldexd.engine.config.swaps import is_swap
from tooldexd.engine.journal import Journal
from tooldexd.engine.keys import changed_fields
from tooldexd.model.entry import Entry, Scope
from tooldexd.model.text import path_text
from tooldexd.store.queries import readers
from tooldexd.store.tables import RevisionRow


@dataclass(frozen=True, slots=True)
class LaunchReview:
    # The first reading ever, or the first since an upgrade, which may read more than the last.
    is_baseline: bool
    known_ids: Collection[str]
    known_files: Collection[str]
    # Those that the user has named since the last reading.
    added_projects: Collection[str]

    def is_needed(self, entry: Entry, last: RevisionRow | None, now: RevisionRow) -> bool:
        """Say whether a revision waits for review. To trust an entry is to review it."""
        if self.is_baseline or entry.needs_trust or not (now.summary.command or now.summary.url):
            return False
        if last is None:
            # An entry that is known and has no revision was forgotten.
            return entry.id not in self.known_ids and not self._was_just_named(entry)
        changed = changed_fields((last.digests, last.summary), (now.digests, now.summary))
        edited = changed_fields(
            (replace(last.digests, expanded={}), last.summary), (now.digests, now.summary)
        )
        return is_swap(last.summary, now.summary, changed, edited)

    def _was_just_named(self, entry: Entry) -> bool:
        if entry.scope is Scope.CUSTOM:
            return path_text(entry.source_path) not in self.known_files
        return str(entry.project_path) in self.added_projects


def begin_review(
    journal: Journal,
    access: tuple[AccessSnapshot, AccessSnapshot],
    known_ids: Iterable[str],
    revisions: Iterable[RevisionRow],
    *,
    upgraded: bool,
) -> LaunchReview:
    """Note what was known before a snapshot is stored. `access` is the last one and the new one."""
    reader = " ".join([__version__, *sorted(client.id for client in CLIENTS)])
    is_new_reader = readers.note_reader(journal.db, reader, journal.now)
    last, now = access
    named = {p.path for p in now.projects if p.origin in ("added", "start_folder")}
    return LaunchReview(
        is_baseline=is_new_reader or upgraded,
        known_ids=set(known_ids),
        known_files={revision.source_path for revision in revisions},
        added_projects=named - {project.path for project in last.projects},
    )
