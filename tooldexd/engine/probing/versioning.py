"""Stores a listing as an entry's next version, or as one more sighting of the last."""

from tooldexd.engine.alerts.changes import change_needs_alert, change_needs_review
from tooldexd.engine.journal import Journal
from tooldexd.engine.keys import changed_fields
from tooldexd.engine.probing.compare import Comparer, Listing
from tooldexd.engine.probing.repeats import (
    Repeat,
    is_accepted_return,
    is_left_unaccepted,
    repeat_of_twins,
)
from tooldexd.model.change import Severity
from tooldexd.model.package import PackageState, release_change
from tooldexd.model.probe import CLIENT_CAPABILITIES
from tooldexd.model.state import Circumstances, Handshake
from tooldexd.model.status import Cause, EventKind, Transport
from tooldexd.model.surface import LISTED_SUBJECTS, Subject, Surface
from tooldexd.model.text import joined_with_and, plural
from tooldexd.store import retention
from tooldexd.store.queries import access, packages, servers, surfaces, versions
from tooldexd.store.queries.surfaces import PreparedSurface
from tooldexd.store.tables import ServerRow, VersionRow

# These packages only pass on what a server elsewhere lists, whose code is not known.
_BRIDGES = frozenset({"mcp-remote", "mcp-proxy", "supergateway", "@smithery/cli"})


class VersionRecorder:
    def __init__(
        self,
        journal: Journal,
        server: ServerRow,
        package: PackageState | None,
        threshold: Severity,
        comparer: Comparer,
    ) -> None:
        """Build the recorder. `threshold` is the mildest change that gives an alert."""
        self._journal = journal
        self._db = journal.db
        self._server = server
        self._package = package
        self._threshold = threshold
        self._comparer = comparer
        self.handshake_id: int | None = None

    def last_handshake(self) -> Handshake | None:
        last = versions.current(self._db, self._server)
        return versions.handshake(self._db, last.last_handshake_id) if last else None

    def record(self, transport: Transport) -> bool:
        """Store a successful listing, and return whether it made a version."""
        listings = self._comparer.listings(self._db, versions.current(self._db, self._server))
        made = [self._record(listing, transport) for listing in listings]
        return any(made)

    def _record(self, listing: Listing, transport: Transport) -> bool:
        db, server, now = self._db, self._server, self._journal.now
        result, is_bare, surface = listing.result, listing.is_bare, listing.masked.surface
        earlier = self.last_handshake()
        handshake = Handshake(
            transport=transport,
            protocol_version=result.protocol_version,
            server_info=result.server_info,
            page_count=result.page_count,
            signed_in=result.signed_in,
            client_capabilities=() if is_bare else tuple(CLIENT_CAPABILITIES),
            unmasked=self._comparer.unmasked_digest(listing, earlier),
            unlisted=() if is_bare else result.unlisted,
        )
        handshake_id = self.handshake_id = versions.save_handshake(db, handshake)
        last, revision_id = (
            versions.current(db, server),
            servers.revision(db, server.revision_id).id,
        )
        code_id = self._package.code_id if self._package else None
        old, remasked = None, None
        if last:
            old, remasked = self._comparer.previous(db, last, listing, earlier)
        if last and remasked:
            for each in versions.between(db, server.key, 1, last.number):
                each.surface_id = surfaces.save(db, remasked[each.surface_id]).id
            db.flush()
            retention.drop_unused_surfaces(db)
        if last and old is None:
            last.last_seen = max(last.first_seen, now)
            last.last_revision_id, last.last_handshake_id = revision_id, handshake_id
            last.last_code_id = code_id
            return False

        saved = surfaces.save(db, listing.masked)
        version = VersionRow(
            server_key=server.key,
            number=last.number + 1 if last else 1,
            surface_id=saved.id,
            first_seen=now,
            last_seen=now,
            cause=listing.cause or Cause.BASELINE,
            summary=_baseline_summary(old.surface if old else None, surface),
            same_as=versions.latest_number_with(db, server.key, saved.fingerprint),
            revision_id=revision_id,
            last_revision_id=revision_id,
            handshake_id=handshake_id,
            last_handshake_id=handshake_id,
            access_id=access.id_as_of(db),
            code_id=code_id,
            last_code_id=code_id,
        )
        if last and old and not listing.cause:
            self._add_change(last, version, old, listing.masked)
        else:
            came_or_went = old.surface.tool_names ^ surface.tool_names if old else ()
            versions.add(db, server, version, dict.fromkeys(came_or_went))
            self._journal.event(EventKind.BASELINE, server, version.summary, version=version.number)
        return True

    def _add_change(
        self, last: VersionRow, version: VersionRow, old: PreparedSurface, new: PreparedSurface
    ) -> None:
        db, server, journal, comparer = self._db, self._server, self._journal, self._comparer
        was, now = (
            versions.handshake(db, k) for k in (last.last_handshake_id, version.handshake_id)
        )
        login = ("login",) if was.signed_in != now.signed_in else ()
        version.config_fields = (*self._edited_fields(last, version), *login)
        version.cause = Cause.CONFIG if version.config_fields else Cause.UPSTREAM
        back_again = (each for each in was.unknown_lists if each not in now.unknown_lists)
        known = Circumstances(
            in_place=self._is_in_place(last, version),
            recovered=tuple(each for each in back_again if not self._has_listed(version, each)),
            ignore=server.policy.ignore,
        )
        version.circumstances = known if known != Circumstances() else None
        verdict = comparer.verdict(db, server, version.access_id, (old, new), known)
        changes, severity = verdict.changes, verdict.severity
        version.severity, version.summary = severity, verdict.summary
        last.left_unaccepted = is_left_unaccepted(db, last)
        repeat = Repeat()
        if change_needs_review(severity):
            version.same_as = version.same_as or comparer.returned_to(db, server, last, new)
            if earlier := versions.numbered(db, server.key, version.same_as or 0):
                then = comparer.reach(db, server, earlier.access_id, (old, new)).changes
                is_known = is_accepted_return(db, server, earlier, changes, then)
                repeat = Repeat(is_reviewed=is_known, is_alerted=is_known)
            else:
                repeat = repeat_of_twins(db, last, version, changes)
            version.unreviewed = not repeat.is_reviewed
        versions.add(db, server, version, verdict.by_tool)

        own = packages.own_packages(db, [last.last_code_id, version.code_id])
        step = release_change(own.get(last.last_code_id), own.get(version.code_id))
        back = f"Back to v{version.same_as}. " if version.same_as else ""
        summary = back + ": ".join(filter(None, [step, version.summary]))
        event = (EventKind.SURFACE_CHANGED, server, summary)
        journal.event(*event, severity=severity, version=version.number)
        is_news = version.unreviewed and not repeat.is_alerted
        if is_news and change_needs_alert(severity, self._threshold):
            version.alerted = journal.notice(*event, severity=severity, version=version.number)

    def _edited_fields(self, last: VersionRow, version: VersionRow) -> list[str]:
        """Return the fields that the user changed since the previous surface was last seen."""
        db = self._db
        old, new = (servers.revision(db, k) for k in (last.last_revision_id, version.revision_id))
        return changed_fields((old.digests, old.summary), (new.digests, new.summary))

    def _has_listed(self, version: VersionRow, subject: Subject) -> bool:
        """Say whether a version's code gave that list before."""
        return any(
            each.version.code_id == version.code_id and subject not in each.handshake.unknown_lists
            for each in versions.page(self._db, server_key=version.server_key)
        )

    def _is_in_place(self, last: VersionRow, version: VersionRow) -> bool:
        """Say whether two versions came from one entry and one code, all of it published."""
        package, health = self._package, self._server.health
        if not package or package.code_id != last.last_code_id or version.config_fields:
            return False
        if (package.install and package.install.is_partial) or (health and health.corrected):
            return False
        code = packages.load_code(self._db, package.code_id)
        return code.package.name not in _BRIDGES and all(c.published for c in code.components)


def _baseline_summary(old: Surface | None, new: Surface) -> str:
    """Describe a first listing, or the first that declared capabilities and listed prompts."""
    if old is None:
        return f"First listed, with {plural(len(new.tools), 'tool')}."
    counts = {each: len(new.names(each) - old.names(each)) for each in LISTED_SUBJECTS}
    more = joined_with_and([plural(n, f"more {each.noun}") for each, n in counts.items() if n])
    return f"tooldexd now asks as real clients do, and is shown {more or 'other definitions'}."
