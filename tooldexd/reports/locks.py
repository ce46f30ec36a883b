"""Says of a diff whether it ends at the tools that a repository's lock has."""

import shlex
from pathlib import Path

from sqlmodel import Session

from tooldexd.judging.locks import LockMatcher, nearest_lock
from tooldexd.lock import LOCK_NAME
from tooldexd.model.text import path_text
from tooldexd.reports.views.history import Diff, LockMatch
from tooldexd.store.queries import servers, surfaces, versions
from tooldexd.store.tables import ServerRow, VersionRow


def with_lock(diff: Diff, db: Session, home: Path) -> Diff:
    """Name the lock that its new side matches, in its own entry or in one that shares it."""
    if not (diff.changes and diff.server_id and diff.new and diff.new.version):
        return diff
    ends = {each.server_id: max(each.versions) for each in diff.shared if each.versions}
    ends[diff.server_id] = diff.new.version
    rows = sorted(servers.by_ids(db, ends), key=lambda each: each.id != diff.server_id)
    found = [(row, versions.numbered(db, row.key, ends[row.id])) for row in rows]
    own = found[0][1]
    for server, version in found:
        # An entry may share only some of the steps.
        if not (own and version and _fingerprint(db, own) == _fingerprint(db, version)):
            continue
        if (lock := nearest_lock(server, home)) and lock.matches(db, server, version.surface_id):
            diff.lock = _match(db, lock, server, version)
            break
    return diff


def _fingerprint(db: Session, version: VersionRow) -> str:
    return surfaces.row(db, version.surface_id).fingerprint


def _match(db: Session, lock: LockMatcher, server: ServerRow, version: VersionRow) -> LockMatch:
    folder = path_text(lock.folder)
    steps = versions.steps(db, server.key, version.number - 1, version.number)
    objection = lock.objection(db, server, steps[0]) if version.unreviewed else None
    command = shlex.join(["tooldexctl", "ack", "--lock", folder])
    return LockMatch(
        path=f"{folder}/{LOCK_NAME}",
        ack_command=command if version.unreviewed and not objection else None,
        objection=objection,
    )
