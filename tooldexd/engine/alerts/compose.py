"""Composes one alert from all the notices of a scan. It does no I/O."""

from collections.abc import Callable, Hashable, Sequence
from urllib.parse import quote

from tooldexd.analysis.rules import VOIDED_WORDS
from tooldexd.model.alert import Alert, AlertItem
from tooldexd.model.change import Severity, rank_of, worst
from tooldexd.model.status import EventKind
from tooldexd.model.text import one_line, some_of
from tooldexd.store.tables import NoticeRow

MAX_LINES = 8
_TITLE_ENDINGS = {
    EventKind.SERVER_FAILING: "is failing",
    EventKind.TRUST_NEEDED: "needs trust again",
    EventKind.MALWARE_FOUND: "has run known malware",
}

# These kinds can be about any number of servers.
_TITLES = {
    EventKind.ACCESS_CHANGED: "An agent may now do more without asking",
    EventKind.FILE_BROKEN: "A client skips a file of rules",
}
_PAGES = {EventKind.ACCESS_CHANGED: "matrix", EventKind.FILE_BROKEN: "files"}


def compose(
    notices: Sequence[tuple[NoticeRow, str | None]],
    dashboard: str | None,
    step_of: Callable[[NoticeRow], Hashable] = id,
) -> Alert:
    """Build the alert. What the same server did in several clients takes one line.

    Notices with an equal `step_of` are about one change, and the worst speaks for the others.
    """
    leads: dict[Hashable, NoticeRow] = {}
    groups: dict[tuple[EventKind, Severity | None, str], list[tuple[NoticeRow, str]]] = {}
    for notice, server_id in sorted(notices, key=lambda each: _reading_order(each[0])):
        lead = leads.setdefault(step_of(notice), notice)
        key = (lead.kind, lead.severity, lead.summary)
        groups.setdefault(key, []).append((notice, server_id or ""))
    items = [_item(group, dashboard) for group in groups.values()]
    lines = [_line(item) for item in items[:MAX_LINES]]
    if len(items) > MAX_LINES:
        lines.append(f"And {len(items) - MAX_LINES} more. Run `tooldexctl status`.")
    rest = f", and {len(items) - 1:,} more to review" if len(items) > 1 else ""
    return Alert(
        title=_title(items[0]) + rest,
        body="\n".join(lines),
        severity=worst(item.severity for item in items),
        url=items[0].url,
        items=tuple(items),
    )


def _reading_order(item: NoticeRow) -> tuple[int, bool, bool]:
    """Sort the worst first. A skipped file leads, as the cause of others, then a voided rule."""
    is_skipped_file = item.kind is EventKind.FILE_BROKEN
    return rank_of(item.severity), not is_skipped_file, VOIDED_WORDS not in item.summary


def _item(group: Sequence[tuple[NoticeRow, str]], dashboard: str | None) -> AlertItem:
    notice, server_id = group[0]
    name = quote(server_id, safe="")
    page = f"diff?server={name}&to={notice.version}" if notice.version else f"servers/{name}"
    return AlertItem(
        kind=notice.kind,
        server_ids=tuple(dict.fromkeys(server_id for _, server_id in group if server_id)),
        severity=notice.severity,
        summary=notice.summary,
        url=dashboard and f"{dashboard}/{_PAGES.get(notice.kind, page)}",
    )


def _title(item: AlertItem) -> str:
    if item.kind in _TITLES:
        return _TITLES[item.kind]
    name = one_line(item.server_ids[0], 80)
    if item.severity and item.kind not in _TITLE_ENDINGS:
        return f"{item.severity.capitalize()} change in {name}"
    return f"{name} {_TITLE_ENDINGS[item.kind]}"


def _line(item: AlertItem) -> str:
    if item.kind is EventKind.FILE_BROKEN:
        return item.summary
    names = some_of([one_line(server_id, 80) for server_id in item.server_ids])
    return f"{names or 'Several servers'}: {item.summary}"
