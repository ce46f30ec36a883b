"""Says when the entries of one name, in several clients or projects, are one server."""

from collections.abc import Sequence

from sqlmodel import Session

from tooldexd.model.errors import Ambiguous
from tooldexd.store.queries import surfaces, versions
from tooldexd.store.queries.lookup import find_servers, short_name
from tooldexd.store.tables import ServerRow


def find_one_server(db: Session, text: str) -> list[ServerRow]:
    """Find all the entries that a name fits, unless they are different servers."""
    found = find_servers(db, text)
    if not _are_one_server(db, found):
        raise Ambiguous(text, [each.id for each in found])
    return found


def widest_name(db: Session, server: ServerRow) -> str:
    """Return the name for an entry that also means its copies elsewhere, and no other server."""
    found = find_servers(db, server.name)
    is_shared = server in found and _are_one_server(db, found)
    return server.name if is_shared else short_name(db, server)


def _are_one_server(db: Session, found: Sequence[ServerRow]) -> bool:
    """Say whether entries are written alike, or all that were listed showed the same."""
    listed = filter(None, (versions.current(db, each) for each in found))
    shown = {surfaces.row(db, version.surface_id).fingerprint for version in listed}
    return len(shown) == 1 or len({each.policy.written for each in found}) == 1
