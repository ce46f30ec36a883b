"""Follows a log's cursor, and gives the pages as one reply."""

from __future__ import annotations

from collections.abc import Sized
from typing import TYPE_CHECKING, Any

from tooldexd.cli.client import DaemonClient
from tooldexd.cli.terminal.output import dim, echo_stderr
from tooldexd.reports.paging import MAX_PAGE_SIZE

if TYPE_CHECKING:
    from tooldexd.cli.replies import Paginated


# Rows shown without --limit. With --json there is no default limit.
DEFAULT_ROW_LIMIT = 50
_ON_FIRST_PAGE = ("prompts", "resource_templates")


def effective_limit(limit: int | None, as_json: bool) -> int:
    """Return how many rows to fetch, or 0 for all."""
    if limit is not None:
        return limit
    return 0 if as_json else DEFAULT_ROW_LIMIT


def fetch_pages(client: DaemonClient, path: str, field: str, limit: int, **query: object) -> Any:
    items: list[Any] = []
    cursor, first = None, None
    while True:
        size = min(limit - len(items), MAX_PAGE_SIZE) if limit else MAX_PAGE_SIZE
        page: dict[str, Any] = client.get(path, cursor=cursor, limit=size, **query)
        items += page[field]
        cursor, first = page["next_cursor"], first or page
        if cursor is None or 0 < limit <= len(items):
            return (
                page
                | {name: first[name] for name in _ON_FIRST_PAGE if name in first}
                | {field: items}
            )


def note_more(page: Paginated, shown: Sized, noun: str) -> None:
    if page["next_cursor"] is not None:
        echo_stderr(dim(f"There are more {noun} than these {len(shown):,}. --limit 0 shows all."))
