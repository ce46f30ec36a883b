"""Exports a stored version as a profile."""

import shlex
from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from sqlmodel import Session

from tooldexd.analysis.profile import make_profile
from tooldexd.model.errors import NotFound
from tooldexd.model.state import Handshake
from tooldexd.model.surface import Surface
from tooldexd.reports import gaps
from tooldexd.reports.comparison import diff_profiles
from tooldexd.reports.moment import Moment
from tooldexd.reports.views.history import Diff
from tooldexd.store.queries import scans, servers, surfaces, versions
from tooldexd.store.queries.lookup import find_server, short_name
from tooldexd.store.tables import ServerRow, VersionRow


class PastListing(NamedTuple):
    at: datetime
    handshake: Handshake


def listings_as_of(
    db: Session, shown: Collection[VersionRow], at: datetime
) -> dict[int, PastListing]:
    """Return, by entry key, the last listing by then of the versions that were seen again later."""
    keys = [version.server_key for version in shown if version.last_seen > at]
    probes = scans.probes_as_of(db, at, keys, successful=True).values()
    handshakes = versions.handshakes(db, {p.handshake_id for p in probes if p.handshake_id})
    return {p.server_key: PastListing(p.at, handshakes[p.handshake_id or 0]) for p in probes}


def server_profile(db: Session, text: str, at: datetime | None = None) -> dict[str, Any]:
    server = find_server(db, text)
    version = versions.as_of(db, server.key, at) if at else latest_version(db, server)
    if version is None:
        raise NotFound(f"{server.id} had not been listed by that time.")
    surface = surfaces.load(db, version.surface_id)
    if at and (then := listings_as_of(db, [version], at).get(server.key)):
        (entry,) = servers.snapshots(db, then.at, keys=[server.key], absent_too=True)
        return _profile(db, surface, then.at, entry.revision.id, then.handshake)
    return last_profile(db, version, surface)


def diff_servers(moment: Moment, old: str, new: str) -> Diff:
    """Compare two entries, such as the same server in two clients."""
    db = moment.db
    ids = [find_server(db, name).id for name in (old, new)]
    profiles = [server_profile(db, each, moment.past) for each in ids]
    diff = diff_profiles(ids[0], profiles[0], ids[1], profiles[1])
    diff.gaps = gaps.of_servers(moment, ids)
    return diff


def latest_version(db: Session, server: ServerRow) -> VersionRow:
    version = versions.current(db, server)
    if version is None:
        raise NotFound(
            f"{server.id} has never been listed, so it has no version. "
            f"`tooldexctl show {shlex.quote(short_name(db, server))}` says why."
        )
    return version


def first_profile(db: Session, version: VersionRow, surface: Surface) -> dict[str, Any]:
    handshake = versions.handshake(db, version.handshake_id)
    return _profile(db, surface, version.first_seen, version.revision_id, handshake)


def last_profile(db: Session, version: VersionRow, surface: Surface) -> dict[str, Any]:
    handshake = versions.handshake(db, version.last_handshake_id)
    return _profile(db, surface, version.last_seen, version.last_revision_id, handshake)


def _profile(
    db: Session, surface: Surface, at: datetime, revision_id: int, handshake: Handshake
) -> dict[str, Any]:
    return make_profile(
        surface=surface,
        summary=servers.revision(db, revision_id).summary,
        transport=handshake.transport,
        profiled_at=at,
        protocol_version=handshake.protocol_version,
        server_info=handshake.server_info,
        page_count=handshake.page_count,
        signed_in=handshake.signed_in,
        client_capabilities=handshake.client_capabilities,
        unknown_lists=handshake.unknown_lists,
    )
