"""The agents and what they may call, now or as it was."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.access.views import match_agents
from tooldexd.model.errors import Ambiguous, NotFound
from tooldexd.model.surface import Surface
from tooldexd.reports.inventory import surfaces_by_entry
from tooldexd.reports.verdict import access_snapshot
from tooldexd.store.queries import access


@dataclass(frozen=True, slots=True)
class AccessState:
    """What the views of the `access` package are computed from."""

    snapshot: AccessSnapshot
    surfaces: Mapping[str, Surface]


def rules_as_of(db: Session, at: datetime | None = None) -> AccessSnapshot:
    return access_snapshot(db, access.id_as_of(db, at))


def access_state(db: Session, at: datetime | None = None) -> AccessState:
    return AccessState(rules_as_of(db, at), surfaces_by_entry(db, at))


def find_agent(snapshot: AccessSnapshot, text: str) -> str:
    found = match_agents(snapshot, text)
    if len(found) > 1:
        raise Ambiguous(text, found)
    if not found:
        raise NotFound(f"No agent is called {text!r}. `tooldexctl agents` lists them.")
    return found[0]
