"""Finds the entry that a user means."""

import difflib

from sqlmodel import Session

from tooldexd.model.errors import Ambiguous, NotFound
from tooldexd.model.names import forms_of, matching, shortest_names
from tooldexd.store.queries import servers
from tooldexd.store.tables import ServerRow


def find_server(db: Session, text: str) -> ServerRow:
    """Find the one entry that an id or short form means."""
    first, *others = found = find_servers(db, text)
    if others:
        raise Ambiguous(text, [server.id for server in found])
    return first


def find_servers(db: Session, text: str) -> list[ServerRow]:
    """Find all that it fits, by id. Removed entries are found if no present one matches."""
    found = sorted(matching(servers.named_in(db, text), text), key=lambda server: server.id)
    if found:
        return [server for server in found if server.present] or found
    names = {form for server in servers.every(db) for form in (server.name, server.id)}
    close = difflib.get_close_matches(text[:200], names, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else "`tooldexctl servers` lists them."
    raise NotFound(f"No server is called {text!r}. {advice}")


def server_key(db: Session, text: str | None) -> int | None:
    return find_server(db, text).key if text else None


def short_names(db: Session) -> dict[str, str]:
    """Return, by id, the shortest name of each entry that fits no other, not even a removed one."""
    return shortest_names(servers.names(db))


def short_name(db: Session, server: ServerRow) -> str:
    """Return the same for one entry, reading only those that it could be mistaken for."""
    others = servers.named_in(db, " ".join(forms_of(server)))
    return shortest_names(others).get(server.id, server.id)
