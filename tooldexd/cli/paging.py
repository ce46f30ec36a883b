"""Follows a log's cursor, and gives the pages as one reply."""

from typing import Any

from tooldexd.cli.client import Client
from tooldexd.cli.terminal.output import Reply, dim, note
from tooldexd.reports.paging import LARGEST_PAGE

# How much of a log a person is shown unasked. A script gets all of it.
SCREENFUL = 50


def how_many(limit: int | None, as_json: bool) -> int:
    """0 for all."""
    if limit is not None:
        return limit
    return 0 if as_json else SCREENFUL


def fetch(client: Client, path: str, field: str, limit: int, **query: object) -> dict[str, Any]:
    items: list[Any] = []
    cursor = None
    while True:
        size = min(limit - len(items), LARGEST_PAGE) if limit else LARGEST_PAGE
        page: dict[str, Any] = client.get(path, cursor=cursor, limit=size, **query)
        items += page[field]
        cursor = page["next_cursor"]
        if cursor is None or 0 < limit <= len(items):
            return page | {field: items}


def note_more(reply: Reply, field: str) -> None:
    if reply["next_cursor"] is not None:
        note(dim(f"There are more {field} than these {len(reply[field]):,}. --limit 0 shows all."))
