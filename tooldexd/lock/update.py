"""Makes the next lock from the last one, a scan, and what the user skips or accepts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from tooldexd.lock.contents import (
    Acceptance,
    EntryKey,
    Lock,
    LockedEntry,
    PortableListing,
    RepositoryScan,
    ScannedEntry,
)
from tooldexd.model.errors import NotFound
from tooldexd.model.text import one_line, some_of

MAX_NAMES_SUGGESTED = 10


@dataclass(frozen=True, slots=True)
class Decisions:
    """Holds the names of servers to skip or to start again, and the ids of findings to accept."""

    skip: Collection[str] = ()
    unskip: Collection[str] = ()
    accept: Collection[str] = ()
    reason: str = ""


def skips(last: Lock, keys: Collection[EntryKey], decisions: Decisions) -> dict[EntryKey, str]:
    """Return the reason for each entry that the next lock skips."""
    names = sorted({key.name for key in keys})
    if unknown := sorted({*decisions.skip, *decisions.unskip} - {*names, *map(str, keys)}):
        known = some_of(list(map(one_line, names)), MAX_NAMES_SUGGESTED) or "none"
        raise NotFound(f"The repository has no server called {unknown[0]!r}. It has {known}.")
    kept = {key: reason for key in keys if key in last and (reason := last[key].skip)}
    added = {key: decisions.reason for key in keys if key.is_among(decisions.skip)}
    return {key: why for key, why in (kept | added).items() if not key.is_among(decisions.unskip)}


def next_lock(
    last: Lock, scan: RepositoryScan, skipped: Mapping[EntryKey, str], decisions: Decisions
) -> Lock:
    """Lock every entry. One that was not listed keeps the listing that was last reviewed."""
    lock = {
        key: replace(_locked(entry, last.get(key), decisions), skip=skipped.get(key))
        for key, entry in scan.entries.items()
    }
    accepted = {finding_id for entry in lock.values() for finding_id in entry.accepted}
    if unknown := sorted(set(decisions.accept) - accepted):
        advice = "`tooldexctl check` prints each one's."
        if not scan.is_trusted:
            advice = "If it is in tools that the lock does not have yet, add --trust-project."
        raise NotFound(f"No finding has the id {unknown[0]!r}. {advice}")
    return lock


def with_missing_lists(entry: ScannedEntry, last: PortableListing | None) -> PortableListing | None:
    """Return an entry's listing, with the last one's lists in place of those that it lacks."""
    if not (entry.listing and last):
        return entry.listing or last
    kept = {subject: last.surface.listed(subject) for subject in entry.unlisted}
    return replace(entry.listing, surface=entry.listing.surface.with_lists(kept))


def _locked(entry: ScannedEntry, last: LockedEntry | None, decisions: Decisions) -> LockedEntry:
    listing = with_missing_lists(entry, last.listing if last else None)
    reasons = {key: each.reason for key, each in last.accepted.items()} if last else {}
    reasons |= dict.fromkeys(decisions.accept, decisions.reason)
    findings = entry.findings_with(listing) if reasons else ()
    accepted = {f.id: Acceptance(f.rule, reasons[f.id]) for f in findings if f.id in reasons}
    return LockedEntry(entry.launch, listing, accepted=accepted)
