"""Says when what waits for review in several entries is one change."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from sqlmodel import Session

from tooldexd.store.queries import versions
from tooldexd.store.queries.events import UnreviewedEvent
from tooldexd.store.queries.versions import UnreviewedVersion
from tooldexd.store.tables import NoticeRow


def unreviewed_versions(db: Session) -> dict[str, list[UnreviewedVersion]]:
    """Return each entry's unreviewed versions, oldest first, by its id."""
    waiting = defaultdict(list)
    for server_id, version in versions.unreviewed(db):
        waiting[server_id].append(version)
    return dict(waiting)


def versions_key(waiting: Iterable[UnreviewedVersion]) -> Hashable:
    """Return what is equal for entries that went through the same surfaces."""
    return tuple((each.old_fingerprint, each.new_fingerprint) for each in waiting)


def event_key(found: UnreviewedEvent) -> Hashable:
    """Return what is equal for events that say the same of their entries, masked values too."""
    event, server = found.event, found.server
    if not (server and found.new_digests and found.new_launch and event.severity is None):
        return event.kind, event.severity, event.summary, event.details, event.path
    summary = event.summary.replace(event.path or "", "")
    written = tuple(sorted(found.new_digests.written.items()))
    return event.kind, summary, server.name, server.present, written, repr(found.old_launch)


def notice_key(db: Session, notice: NoticeRow) -> Hashable:
    """Return what is equal for the notices of one step between the same two surfaces."""
    if not (notice.server_key and notice.version):
        return notice.id
    return versions.fingerprints(db, notice.server_key, notice.version - 1, notice.version)
