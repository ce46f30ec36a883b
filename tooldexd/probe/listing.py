"""Gets every page of a list, and lists tools again when the result may be incomplete."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from tooldexd.model.status import ProbeStatus
from tooldexd.model.surface import Definition, Subject, tool_name
from tooldexd.model.text import plural
from tooldexd.probe import limits
from tooldexd.probe.attempt import Attempt
from tooldexd.probe.definitions import definition_warnings
from tooldexd.probe.failure import Failure

# Servers that register tools after the handshake were seen to take up to a second.
LATE_TOOLS_TIMEOUT = 1.5
# Some servers announce a change at every turn.
MAX_LISTINGS = 4
REPORT_HINT = "Try another release of the server, or report this to its author."

# Gives the raw result for a cursor.
Fetch: TypeAlias = Callable[[str | None], Awaitable[dict[str, Any]]]


class ListRequest(NamedTuple):
    method: str
    # The result's key for the list, and the capability by which a server offers it.
    key: str
    capability: str


LISTS = {
    Subject.TOOL: ListRequest("tools/list", "tools", "tools"),
    Subject.PROMPT: ListRequest("prompts/list", "prompts", "prompts"),
    Subject.RESOURCE_TEMPLATE: ListRequest(
        "resources/templates/list", "resourceTemplates", "resources"
    ),
}


@dataclass(frozen=True, slots=True)
class Listing:
    items: tuple[Definition, ...] = ()
    page_count: int = 0
    warnings: tuple[str, ...] = ()


async def settled_listing(fetch: Fetch, attempt: Attempt) -> Listing:
    if settle := attempt.options.settle:
        attempt.extend(settle)
        await asyncio.sleep(settle)
    listing, took = await _stable_listing(fetch, attempt)
    deadline = time.monotonic() + LATE_TOOLS_TIMEOUT
    for attempts_left in reversed(range(MAX_LISTINGS)):
        if not _seems_partial(listing, attempt) or (wait := deadline - time.monotonic()) <= 0:
            break
        attempt.extend(wait + took)
        # A notice ends the wait early, except at the last turn, which must use it up.
        woken = attempt.list_changed.wait() if attempts_left else asyncio.sleep(wait)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(woken, wait)
        listing, took = await _stable_listing(fetch, attempt)
    return listing


def _seems_partial(listing: Listing, attempt: Attempt) -> bool:
    return not listing.items or not attempt.options.known_tools <= {*map(tool_name, listing.items)}


async def _stable_listing(fetch: Fetch, attempt: Attempt) -> tuple[Listing, float]:
    """List until no change is announced meanwhile. Returns the listing and the seconds taken."""
    started = time.monotonic()
    for _ in range(MAX_LISTINGS):
        attempt.list_changed.clear()
        attempt.budget.reset()
        listing = await all_pages(fetch)
        if not attempt.list_changed.is_set():
            break
    else:
        attempt.notes.warn("The server kept announcing changes. Its last listing was kept.")
    return listing, time.monotonic() - started


async def all_pages(fetch: Fetch, subject: Subject = Subject.TOOL) -> Listing:
    """Fetch every page of one list. Raises a Failure rather than return a part of it."""
    items: list[Any] = []
    cursor: str | None = None
    seen: set[str] = set()
    nulls: set[str] = set()
    for number in range(1, limits.MAX_PAGES + 1):
        page = await fetch(cursor)
        found = _items_of(page, subject)
        nulls |= {key for key in (LISTS[subject].key, "nextCursor") if page.get(key, "") is None}
        # An empty cursor is valid, but some servers mean "no more" by it, and then start over.
        if cursor == "" and found == items[: len(found)] and page.get("nextCursor") in seen:
            return _listing(subject, items, number - 1, nulls)
        items += found
        if len(items) > limits.MAX_TOOLS:
            raise limits.exceeded(f"more than {limits.MAX_TOOLS:,} {subject.noun}s")
        if (cursor := _cursor_of(page)) is None:
            return _listing(subject, items, number, nulls)
        if cursor in seen:
            raise protocol_error(
                f"repeated a cursor on page {number}, so its listing would never end"
            )
        seen.add(cursor)
    raise limits.exceeded(f"more than {limits.MAX_PAGES:,} pages of {subject.noun}s")


def _items_of(page: dict[str, Any], subject: Subject) -> list[Any]:
    items = page.get(LISTS[subject].key, False)
    # Go writes an empty slice as null.
    if items is None or isinstance(items, list):
        return items or []
    raise protocol_error(f"answered `{LISTS[subject].method}` without a list of {subject.noun}s")


def _cursor_of(page: dict[str, Any]) -> str | None:
    cursor = page.get("nextCursor")
    if cursor is None or isinstance(cursor, str):
        return cursor
    raise protocol_error("sent a `nextCursor` that is not a string")


def _listing(subject: Subject, items: list[Any], page_count: int, nulls: set[str]) -> Listing:
    objects = tuple(item for item in items if isinstance(item, dict))
    warnings = [
        f"Some clients refuse a whole list that has `{key}: null`." for key in sorted(nulls)
    ]
    if non_objects := len(items) - len(objects):
        warnings.append(
            f"Left out {plural(non_objects, 'item')} of the {subject.noun} list: not a JSON object."
        )
    if subject is Subject.TOOL:
        warnings += definition_warnings(objects)
    return Listing(objects, page_count, tuple(warnings))


def protocol_error(what: str) -> Failure:
    return Failure(ProbeStatus.PROTOCOL_ERROR, f"The server {what}.", REPORT_HINT)
