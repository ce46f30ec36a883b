"""Decides which new and edited entries wait for the user's review."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from sqlmodel import Session

from tooldexd import __version__
from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.clients.registry import CLIENTS
from tooldexd.engine.config.reader import ConfigSnapshot
from tooldexd.engine.config.swaps import is_swap
from tooldexd.engine.journal import Journal
from tooldexd.engine.keys import changed_fields
from tooldexd.model.entry import Entry, Scope
from tooldexd.model.text import path_text
from tooldexd.store.queries import readers, servers
from tooldexd.store.tables import RevisionRow


@dataclass(frozen=True, slots=True)
class LaunchReview:
    db: Session
    # The first reading ever, or the first since an upgrade, which may read more than the last.
    is_baseline: bool
    known_ids: Collection[str]
    # Those that the user has named since the last reading.
    added_projects: Collection[str]
    added_files: Collection[str]

    def is_needed(self, entry: Entry, last: RevisionRow | None, now: RevisionRow) -> bool:
        """Say whether a revision waits for review. To trust an entry is to review it."""
        if self.is_baseline or entry.needs_trust or not (now.summary.command or now.summary.url):
            return False
        if last is None:
            # An entry that is known and has no revision was forgotten.
            return entry.id not in self.known_ids and not self._was_just_named(entry)
        # An entry that was invalid for a while is compared with what it ran before.
        last = servers.last_with_launch(self.db, now.server_key, now.id)
        if last is None:
            return True
        changed = changed_fields((last.digests, last.summary), (now.digests, now.summary))
        edited = changed_fields(
            (replace(last.digests, expanded={}), last.summary), (now.digests, now.summary)
        )
        return is_swap(last.summary, now.summary, changed, edited)

    def _was_just_named(self, entry: Entry) -> bool:
        if entry.scope is Scope.CUSTOM:
            return path_text(entry.source_path) in self.added_files
        return str(entry.project_path) in self.added_projects


def begin_review(
    journal: Journal,
    last: AccessSnapshot,
    config: ConfigSnapshot,
    known_ids: Iterable[str],
    *,
    upgraded: bool,
) -> LaunchReview:
    """Note what was known before a snapshot is stored. `last` has the rules stored before."""
    reader = " ".join([__version__, *sorted(client.id for client in CLIENTS)])
    is_new_reader = bool(readers.note(journal.db, "read_by", [reader], journal.now))
    files = {path_text(each.path) for each in config.discovery.sources if each.client == "custom"}
    named = {p.path for p in config.access.projects if p.origin in ("added", "start_folder")}
    return LaunchReview(
        is_baseline=is_new_reader or upgraded,
        known_ids=set(known_ids),
        db=journal.db,
        added_files=readers.note(journal.db, "read_file", files, journal.now),
        added_projects=named - {project.path for project in last.projects},
    )
