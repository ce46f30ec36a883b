"""Writes a period as Markdown: what changed, what the user decided, and the servers at its end."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from tooldexd.model.gap import Gap
from tooldexd.model.markdown import code, inline, table
from tooldexd.model.status import EventKind
from tooldexd.model.text import plural
from tooldexd.reports.moment import Moment
from tooldexd.reports.views.servers import ServerList, ServerView
from tooldexd.store.queries import dismissals, events, versions
from tooldexd.store.queries.events import EventFilter
from tooldexd.store.tables import EventRow, VersionRow

_CHANGES = (
    *(EventKind.SURFACE_CHANGED, EventKind.PACKAGE_CHANGED, EventKind.MALWARE_FOUND),
    *(EventKind.ACCESS_CHANGED, EventKind.CONFIG_CHANGED),
    *(EventKind.SERVER_ADDED, EventKind.SERVER_REMOVED),
)
_DECISIONS = (EventKind.DISMISSAL_CHANGED, EventKind.BLOCK_CHANGED, EventKind.TRUST_CHANGED)
_CHANGE_HEADINGS = ("When", "Server", "Severity", "Change", "Review")
_NOT_REVIEWED = "**Not reviewed**"
_NO_RECORD = (
    "A dash under Review means that no acknowledgement is on record: none was needed, or it was "
    "made before tooldexd dated them."
)


class PeriodReport:
    def __init__(self, end: Moment, since: datetime) -> None:
        self._db, self._since, self._until, self._now = end.db, since, end.time, end.now

    def markdown(self, inventory: ServerList, gaps: Sequence[Gap], whose: str) -> str:
        changes, earlier = list(self._changes()), list(self._waiting_from_before())
        decided = [[_time(at), _name(s), inline(what)] for at, s, what in sorted(self._decisions())]
        held = [
            [_time(e.at), _name(s), inline(e.summary)] for e, s in self._events(EventKind.CALL_HELD)
        ]
        missed = [
            [_name(g.server_id or g.path), inline(g.summary), inline(g.next_step)] for g in gaps
        ]
        limit = ", in what could be checked" if gaps else ""
        lines = [
            f"# MCP servers of {code(whose)}",
            "",
            f"From {_time(self._since)} to {_time(self._until)}, in UTC: "
            f"{plural(len(changes), 'change')}{limit}, and {plural(len(decided), 'decision')}.",
        ]
        if earlier:
            lines.append(f"**Still not reviewed: {plural(len(earlier), 'earlier change')}.**")
        if infected := sum(each.malware for each in inventory.servers):
            lines.append(f"**Known malware: {plural(infected, 'server')}.**")
        if missed:
            lines += _section("Not checked", ["About", "Gap", "Next step"], missed)
        if earlier:
            lines += _section("Earlier changes that still wait", _CHANGE_HEADINGS, earlier)
        lines += _section("Changes", _CHANGE_HEADINGS, changes)
        if any(row[-1] == "-" for row in changes):
            lines += ["", _NO_RECORD]
        lines += _section("Decisions", ["When", "Server", "Decision"], decided)
        if held:
            lines += _section("Calls that the guard stopped", ["When", "Server", "Call"], held)
        headings = ["Server", "Status", "Package", "Tools", "Last listed", "Launch"]
        lines += _section("Servers at the end", headings, list(map(_server_row, inventory.servers)))
        return "\n".join(lines) + "\n"

    def _events(self, *kinds: EventKind) -> Sequence[tuple[EventRow, str | None]]:
        only = EventFilter(kinds=kinds, since=self._since, until=self._until)
        return events.page(self._db, only, cursor=None, newest_first=False, limit=None)

    def _changes(self) -> Iterator[list[str]]:
        return (self._change_row(*each) for each in self._events(*_CHANGES))

    def _waiting_from_before(self) -> Iterator[list[str]]:
        """Yield the changes from before the period that nobody had reviewed at its end."""
        db, later = self._db, (self._until, self._now)
        numbers = {(key, each.number) for key, each in versions.unreviewed(db)}
        numbers |= {(e.server_id, e.version.number) for e in versions.reviewed_between(db, *later)}
        only = EventFilter(kinds=_CHANGES, until=self._since)
        for event, key in events.page(db, only, cursor=None, newest_first=False, limit=None):
            may_wait = event.unreviewed or event.reviewed_at or (key, event.version) in numbers
            if may_wait and event.at < self._since:
                row = self._change_row(event, key)
                if row[-1] == _NOT_REVIEWED:
                    yield row

    def _change_row(self, event: EventRow, server_id: str | None) -> list[str]:
        version = None
        if event.kind is EventKind.SURFACE_CHANGED and event.server_key and event.version:
            version = versions.numbered(self._db, event.server_key, event.version)
        what = f"v{version.number}" if version else event.kind.replace("_", " ").capitalize()
        said, review = f"{what}: {inline(event.summary)}", self._review(version or event)
        return [_time(event.at), _name(server_id), event.severity or "", said, review]

    def _review(self, row: VersionRow | EventRow) -> str:
        if row.reviewed_at and row.reviewed_at <= self._until:
            return f"Acknowledged {_time(row.reviewed_at)} by {inline(row.reviewed_by or '')}"
        return _NOT_REVIEWED if row.unreviewed or row.reviewed_at else "-"

    def _decisions(self) -> Iterator[tuple[datetime, str, str]]:
        db, period = self._db, (self._since, self._until)
        for each in versions.reviewed_between(db, *period):
            yield from _acknowledged(each.version, each.server_id, f"v{each.version.number}")
        for event, server_id in events.reviewed_between(db, *period):
            yield from _acknowledged(event, server_id, event.kind.replace("_", " "))
        recorded = self._events(*_DECISIONS)
        yield from ((event.at, server_id or "", event.summary) for event, server_id in recorded)
        # A dismissal from before format 0007 has no event.
        times = {event.at for event, _ in recorded}
        for row in dismissals.by_finding(db).values():
            if self._since <= row.at <= self._until and row.at not in times:
                yield (
                    row.at,
                    ", ".join(row.server_names),
                    f"Dismissed {row.finding_id}: {row.reason}",
                )


def _acknowledged(
    row: VersionRow | EventRow, server_id: str | None, what: str
) -> Iterator[tuple[datetime, str, str]]:
    if row.reviewed_at:
        said = f"Acknowledged by {row.reviewed_by}: {what}: {row.summary}"
        yield row.reviewed_at, server_id or "", said


def _server_row(server: ServerView) -> list[str]:
    listed = server.last_seen
    marks = {"malware": server.malware, "blocked": server.block and server.block.server}
    return [
        code(server.id),
        ", ".join(
            [code(server.probe_status), *(f"**{k}**" for k, holds in marks.items() if holds)]
        ),
        code(str(server.package)) if server.package else "not known" if server.command else "",
        f"{server.tool_count:,}" if listed else "not known",
        _time(listed) if listed else "never",
        _name(server.launch),
    ]


def _section(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return ["", f"## {title}", "", *(table(headings, rows) if rows else ["None on record."])]


def _name(text: str | None) -> str:
    return code(text) if text else ""


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}"
