"""Lists what needs attention, both for each entry and with each thing said once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from tooldexd.analysis.rules import VOIDED_WORDS
from tooldexd.analysis.tokens import large_growth
from tooldexd.judging.same_change import event_key, unreviewed_versions, versions_key
from tooldexd.model.change import Severity, rank_of
from tooldexd.model.gap import GapKind
from tooldexd.reports import attention
from tooldexd.reports.moment import Moment
from tooldexd.reports.package_review import lasting_malware
from tooldexd.reports.views.servers import ServerList
from tooldexd.reports.views.status import Attention, AttentionKind, QueueItem
from tooldexd.store.queries import events, servers

T = TypeVar("T")

# The most pressing first. An item ranks by its severity, or by its kind if it has none.
_URGENCY: list[Severity | AttentionKind] = [
    Severity.SECURITY,
    "launch_changed",
    Severity.BREAKING,
    "failing",
    "broken_file",
    "invalid",
    "needs_auth",
    "needs_input",
    "overdue",
    Severity.COMPATIBLE,
    "new_server",
    Severity.COSMETIC,
    "not_trusted",
]
_TO_READ = (Severity.COMPATIBLE, Severity.COSMETIC, "new_server")
# What is said of several entries with one kind of chore, and their next step.
_CHORES: dict[AttentionKind, tuple[str, str]] = {
    "needs_auth": (
        "They refuse access.",
        "`tooldexctl show NAME` says whether each needs a login or a key.",
    ),
    "needs_input": (
        "They lack a value.",
        "`tooldexctl servers --status needs_input` says which.",
    ),
    "overdue": ("They are overdue for a listing.", "`tooldexctl gaps` says why, and what to do."),
    "not_trusted": (
        "They come from projects' files, and are not started until you trust them.",
        "Run `tooldexctl trust --all` to see what they would run.",
    ),
}
MAX_STEPS_IN_LINE = 3
_SECTIONS = ("attention", "read", "chore")


class ReviewQueue:
    def __init__(self, moment: Moment, inventory: ServerList) -> None:
        self._moment = moment
        self._names = {entry.id: entry.name for entry in servers.names(moment.db)}
        self.by_entry: list[Attention] = []
        self.items: list[QueueItem] = []
        # The versions and events that wait, in all entries.
        self.unreviewed = 0
        self._add_events({g.path for g in inventory.gaps if g.kind is GapKind.SKIPPED_FILE})
        self._add_faults(lasting_malware(moment, list(self.by_entry)))
        self._add_versions()
        self._add_faults(attention.problems(moment, inventory))
        self.by_entry.sort(key=_urgency)
        self.items.sort(key=lambda item: (_SECTIONS.index(item.section), _urgency(item)))

    def _add_events(self, skipped: set[str | None]) -> None:
        for alike in _grouped(events.unreviewed(self._moment.db), event_key):
            own = [attention.of_events(self._moment, [each], skipped) for each in alike]
            item = attention.of_events(self._moment, alike, skipped)
            paths = dict.fromkeys(each.path for each in own if each.path != item.path)
            details = [*item.details, *(f"The same in {path}." for path in paths)]
            self._add(item, own, details=details, event_ids=[each.event.id for each in alike])
            self.unreviewed += len(alike)

    def _add_versions(self) -> None:
        moment, waiting = self._moment, unreviewed_versions(self._moment.db)
        steps = attention.release_steps(moment, waiting)
        for ids in _grouped(sorted(waiting), lambda key: versions_key(waiting[key])):
            own = [attention.of_versions(moment, key, [waiting[key]], steps[key]) for key in ids]
            # A client's own rules can make a change worse there, and that entry then leads.
            own.sort(key=lambda each: (rank_of(each.severity), VOIDED_WORDS not in each.summary))
            lead, *_ = ordered = [each.server_id or "" for each in own]
            item = attention.of_versions(moment, lead, [waiting[k] for k in ordered], steps[lead])
            growth = large_growth(waiting[lead][0].old_tokens, waiting[lead][-1].new_tokens)
            self._add(item, own, details=[growth] if growth else [])
            self.unreviewed += sum(len(waiting[key]) for key in ids)

    def _add_faults(self, found: Iterable[Attention]) -> None:
        for first, *others in _grouped(found, self._fault_key):
            fields: dict[str, Any] = {}
            if others and first.kind in _CHORES:
                summary, step = _CHORES[first.kind]
                step = self._own_steps([first, *others]) or step
                fields = {"summary": summary, "next_step": step, "since": None, "path": None}
            elif any(each.next_step != first.next_step for each in others):
                fields = {"next_step": f"For the first: {first.next_step}"}
            self._add(first, [first, *others], **fields)

    def _own_steps(self, chores: Sequence[Attention]) -> str:
        """Join the next steps of a few servers into one line. One command trusts any number."""
        steps = {each.next_step: self._moment.short_name(each.server_id or "") for each in chores}
        if len(steps) > MAX_STEPS_IN_LINE or chores[0].kind == "not_trusted":
            return ""
        return " ".join(f"{name}: {step}" for step, name in steps.items())

    def _fault_key(self, item: Attention) -> Hashable:
        if item.kind in _CHORES:
            return item.kind
        return item.kind, item.summary, self._names.get(item.server_id or "", item.path)

    def _add(self, item: Attention, own: Sequence[Attention], **fields: Any) -> None:
        ids = list(dict.fromkeys(each.server_id for each in own if each.server_id))
        section = "read" if (item.severity or item.kind) in _TO_READ else "attention"
        fields |= {
            "section": "chore" if item.kind in _CHORES else section,
            "server_ids": ids,
            "names": list(dict.fromkeys(self._names[key] for key in ids)),
        }
        self.by_entry += own
        self.items.append(QueueItem(**dict(item) | fields))


def _grouped(values: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return list(groups.values())


def _urgency(item: Attention) -> tuple[int, bool, bool, str]:
    rank = _URGENCY.index(item.severity or item.kind)
    return rank, item.kind != "package", item.kind != "change", item.server_id or ""
