"""Loads the agents and what they may call, now or as it was."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.access.views import bearing_on, match_agents
from tooldexd.judging.changes import access_snapshot
from tooldexd.model.errors import Ambiguous, NotFound
from tooldexd.model.surface import Surface
from tooldexd.store.queries import access, servers, surfaces


@dataclass(frozen=True, slots=True)
class AccessState:
    """Holds what the views of the `access` package are computed from."""

    snapshot: AccessSnapshot
    surfaces: Mapping[str, Surface]


def rules_as_of(db: Session, at: datetime | None = None) -> AccessSnapshot:
    return access_snapshot(db, access.id_as_of(db, at))


def access_state(db: Session, at: datetime | None = None) -> AccessState:
    return AccessState(rules_as_of(db, at), surfaces_by_entry(db, at))


def access_state_around(db: Session, server_id: str) -> AccessState:
    """Load the access state, with only the surfaces that one entry's findings depend on."""
    snapshot, ids = rules_as_of(db), _surface_ids(db)
    names = surfaces.tool_names(db, set(ids.values()))
    needed = bearing_on(snapshot, server_id, {entry: names[key] for entry, key in ids.items()})
    return AccessState(snapshot, _loaded(db, {e: ids[e] for e in ids if e in needed}))


def find_agent(snapshot: AccessSnapshot, text: str, at: datetime | None = None) -> str:
    """Find an agent by id or short form. `at` is the snapshot's moment, if that is past."""
    found = match_agents(snapshot, text)
    if len(found) > 1:
        raise Ambiguous(text, found)
    if not found and at:
        raise NotFound(f"No agent was called {text!r} at that time.")
    if not found:
        raise NotFound(f"No agent is called {text!r}. `tooldexctl agents` lists them.")
    return found[0]


def surfaces_by_entry(db: Session, at: datetime | None = None) -> dict[str, Surface]:
    """Return each entry's surface at that moment. One that was never listed is left out."""
    return _loaded(db, _surface_ids(db, at))


def _surface_ids(db: Session, at: datetime | None = None) -> dict[str, int]:
    return {each.server.id: each.surface.id for each in servers.snapshots(db, at) if each.surface}


def _loaded(db: Session, ids: Mapping[str, int]) -> dict[str, Surface]:
    loaded = surfaces.load_many(db, ids.values())
    return {entry: loaded[surface_id] for entry, surface_id in ids.items()}
