"""Compares a probe's listing with what entries have stored. What is masked is no difference."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from sqlmodel import Session

from tooldexd.access.changes import Reach, reach
from tooldexd.analysis.circumstances import in_circumstances
from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.fingerprint import fingerprint
from tooldexd.analysis.grouping import headline
from tooldexd.engine.alerts.changes import change_needs_review
from tooldexd.engine.keys import DigestKey
from tooldexd.judging.changes import access_snapshot, for_entry, severity_by_tool
from tooldexd.judging.newly_asked import with_newly_asked
from tooldexd.masking.definitions import DefinitionScrubber
from tooldexd.masking.repair import Repair
from tooldexd.model.change import Change, Severity, worst
from tooldexd.model.probe import ProbeResult
from tooldexd.model.state import Circumstances, Handshake
from tooldexd.model.status import Cause
from tooldexd.model.surface import EXTRA_SUBJECTS, Definition, Subject, Surface, tool_name
from tooldexd.store.queries import access, surfaces, versions
from tooldexd.store.queries.surfaces import PreparedSurface
from tooldexd.store.tables import ServerRow, VersionRow

T = TypeVar("T")
# The old surface and the new one.
Sides: TypeAlias = tuple[PreparedSurface, PreparedSurface]
# What is to take the place of stored surfaces, by their ids.
Remasked: TypeAlias = Mapping[int, PreparedSurface]

# Each costs a diff. An exact return is found however far back it goes.
MAX_EARLIER_COMPARED = 5


@dataclass(frozen=True, slots=True, eq=False)
class Listing:
    result: ProbeResult
    masked: PreparedSurface
    is_bare: bool = False
    # Set if it differs from the last version only by what tooldexd now asks for.
    cause: Cause | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    changes: list[Change]
    severity: Severity
    summary: str
    by_tool: Mapping[str, Severity]


class Comparer:
    """Works out all that is slow in storing one probe's listing. It only reads the database.

    Each answer is kept by the content that it follows from. So a transaction finds the answers that
    `prepare` worked out before it, and cannot be given one that has gone out of date.
    """

    def __init__(self, result: ProbeResult, key: DigestKey) -> None:
        self._result = result
        self._key = key
        self._known: dict[Hashable, Any] = {}
        self.verdict_count = 0

    def prepare(self, db: Session, server: ServerRow, *, has_code: bool) -> None:
        """Ask all that recording the listing for an entry may ask."""
        last = versions.current(db, server)
        earlier = versions.handshake(db, last.last_handshake_id) if last else None
        listing, *later = self.listings(db, last)
        for each in (listing, *later):
            self.unmasked_digest(each, earlier)
        old, remasked = self.previous(db, last, listing, earlier) if last else (None, {})
        new = [listing.masked] if old or not last else []
        for surface in (*new, *(each.masked for each in later), *remasked.values()):
            surface.prepare(db)
        if not (last and old):
            return
        sides, access_id = (old, listing.masked), access.id_as_of(db)
        # Whether its code is the same is settled only as that is stored.
        for in_place in {False, has_code and last.last_code_id is not None}:
            known = Circumstances(in_place=in_place, ignore=server.policy.ignore)
            verdict = self.verdict(db, server, access_id, sides, known)
        if change_needs_review(verdict.severity):
            number = versions.latest_number_with(db, server.key, listing.masked.fingerprint)
            number = number or self.returned_to(db, server, last, listing.masked, remasked)
            if returned := versions.numbered(db, server.key, number or 0):
                self.reach(db, server, returned.access_id, sides)

    def listings(self, db: Session, last: VersionRow | None) -> list[Listing]:
        """Return what is to be stored after an entry's last version, in order."""
        result = self._result
        known = self._stored(db, last.surface_id) if last and result.unlisted else None
        was_bare = bool(last and versions.handshake(db, last.last_handshake_id).is_bare)

        def build() -> list[Listing]:
            full = result
            if known:
                full = _with_lists(full, {s: known.surface.listed(s) for s in full.unlisted})
            if not was_bare:
                return [_listing(full)]
            # What the server itself changed is stored first, apart from what is only now asked for.
            bare = _listing(full.bare or _with_lists(full, dict.fromkeys(EXTRA_SUBJECTS, ())))
            bare, capable = replace(bare, is_bare=True), _listing(full)
            is_rewritten = self._is_rewritten_for_clients(bare.masked, capable.masked)
            return [bare, replace(capable, cause=None if is_rewritten else Cause.PROBE)]

        return self._once(("listings", known, was_bare), build)

    def unmasked_digest(self, listing: Listing, earlier: Handshake | None) -> str:
        """Return the value for `Handshake.unmasked`. A listing with nothing masked needs none."""
        sent = listing.result.unmasked
        if sent is None or (
            not (earlier and earlier.unmasked)
            and self._once(("whole", listing), lambda: sent.surface == listing.masked.surface)
        ):
            return ""
        return self._once(("sent", listing), lambda: self._key.digest(fingerprint(sent.surface)))

    def previous(
        self, db: Session, last: VersionRow, listing: Listing, earlier: Handshake | None
    ) -> tuple[PreparedSurface | None, Remasked]:
        """Return the last surface, or None if the listing means the same.

        With it come the entry's surfaces masked as the listing is, if that changes the last.
        """
        if surfaces.row(db, last.surface_id).digest == listing.masked.digest:
            return None, {}
        before, now = earlier and earlier.unmasked, self.unmasked_digest(listing, earlier)
        stored, remasked = self._stored(db, last.surface_id), {}
        old = self._masked_like(listing, stored, may_be_damaged=before is None)
        if old is not stored:
            # All of them, or the diff up to the last would show the masks instead.
            for version in versions.between(db, last.server_key, 1, last.number):
                each = self._stored(db, version.surface_id)
                each = self._masked_like(listing, each, may_be_damaged=before is None)
                remasked[version.surface_id] = each
        # Both sides are fingerprinted now, so that a new formula cannot make a version.
        is_same = (now and now == before) or old.fingerprint == listing.masked.fingerprint
        return None if is_same else old, remasked

    def verdict(
        self,
        db: Session,
        server: ServerRow,
        access_id: int | None,
        sides: Sides,
        known: Circumstances,
    ) -> Verdict:
        reached = self.reach(db, server, access_id, sides)

        def build() -> Verdict:
            changes = for_entry(self._diff(sides), sides[0].surface, reached, known).changes
            severity = worst({each.severity for each in changes}) or Severity.COSMETIC
            self.verdict_count += 1
            return Verdict(changes, severity, headline(changes), severity_by_tool(changes))

        return self._once(("verdict", sides, known, repr(reached.changes)), build)

    def reach(self, db: Session, server: ServerRow, access_id: int | None, sides: Sides) -> Reach:
        return self._once(
            ("reach", server.id, access_id, sides),
            lambda: reach(access_snapshot(db, access_id), server.id, *(s.surface for s in sides)),
        )

    def returned_to(
        self,
        db: Session,
        server: ServerRow,
        last: VersionRow,
        new: PreparedSurface,
        remasked: Remasked | None = None,
    ) -> int | None:
        """Return a recent version that differs only cosmetically, as by a date in its text."""
        for earlier in versions.before_real_changes(db, server.key, MAX_EARLIER_COMPARED):
            is_bare = versions.handshake(db, earlier.last_handshake_id).is_bare
            if is_bare or surfaces.row(db, earlier.surface_id).tool_count == len(new.surface.tools):
                since = (
                    versions.steps(db, server.key, earlier.number, last.number) if is_bare else []
                )
                old = (remasked or {}).get(earlier.surface_id) or self._stored(
                    db, earlier.surface_id
                )
                if self._is_alike(db, (old, new), since, server.policy.ignore):
                    return earlier.number
        return None

    def _is_alike(
        self, db: Session, sides: Sides, since: list[versions.Step], ignore: tuple[str, ...]
    ) -> bool:
        def compare() -> bool:
            old, _ = with_newly_asked(db, sides[0].surface, since)
            new, known = sides[1].surface, Circumstances(ignore=ignore)
            # Nearly every earlier version really differs, and one tool is enough to show that.
            return all(
                change.severity is Severity.COSMETIC
                for only in (_a_changed_tool(old, new), None)
                for change in in_circumstances(diff_surfaces(old, new, only), old, known)
            )

        return self._once(("alike", sides, tuple(s.surface_ids for s in since), ignore), compare)

    def _is_rewritten_for_clients(self, bare: PreparedSurface, full: PreparedSurface) -> bool:
        """Say whether capable clients are shown a `security` change of what a bare probe is."""
        shown = {(subject, name) for subject in Subject for name in bare.surface.names(subject)}
        return any(
            change.tool is None or change.owner in shown
            for change in self._diff((bare, full))
            if change.severity is Severity.SECURITY
        )

    def _masked_like(
        self, listing: Listing, stored: PreparedSurface, *, may_be_damaged: bool
    ) -> PreparedSurface:
        """Mask a stored surface as the listing is masked, or return it if that changes nothing.

        `may_be_damaged` says that it was stored by a release that also masked names.
        """

        def remask() -> PreparedSurface:
            if (sent := listing.result.unmasked) is None:
                return stored
            surface = stored.surface
            if may_be_damaged:
                surface = Repair(sent.surface, sent.launch_values).surface(surface)
            surface = DefinitionScrubber(sent.secrets, sent.surface).surface(surface)
            if surface == stored.surface:
                return stored
            masked = PreparedSurface(surface)
            return self._once(masked.digest, lambda: masked)

        return self._once(("masked", listing, stored, may_be_damaged), remask)

    def _diff(self, sides: Sides) -> list[Change]:
        old, new = sides
        return self._once(("diff", sides), lambda: diff_surfaces(old.surface, new.surface))

    def _stored(self, db: Session, surface_id: int) -> PreparedSurface:
        digest = surfaces.row(db, surface_id).digest
        return self._once(digest, lambda: PreparedSurface(surfaces.load(db, surface_id)))

    def _once(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = work()
        answer: T = self._known[key]
        return answer


def _a_changed_tool(old: Surface, new: Surface) -> set[str]:
    """Return the name of one tool that is new or defined otherwise, if there is any."""
    before = {tool_name(tool): tool for tool in old.tools}
    names = (tool_name(tool) for tool in new.tools if before.get(tool_name(tool)) != tool)
    return set(islice(names, 1))


def _listing(result: ProbeResult) -> Listing:
    assert result.surface is not None
    return Listing(result, PreparedSurface(result.surface))


def _with_lists(
    result: ProbeResult, lists: Mapping[Subject, tuple[Definition, ...]]
) -> ProbeResult:
    """Replace some lists of a successful result, both as masked and as sent."""
    assert result.surface is not None
    sent = result.unmasked
    sent = sent and replace(sent, surface=sent.surface.with_lists(lists))
    return replace(result, surface=result.surface.with_lists(lists), unmasked=sent)
