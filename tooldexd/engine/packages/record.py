"""Writes the code that an entry runs to its history."""

from dataclasses import replace

from tooldexd.analysis.code_changes import code_change, is_part_of, is_same_code
from tooldexd.engine.journal import Journal
from tooldexd.engine.packages.identity import Identity
from tooldexd.engine.packages.malware import report_malware
from tooldexd.engine.packages.monitor import InstallSurvey
from tooldexd.model.change import Severity
from tooldexd.model.package import Code, Package, PackageState
from tooldexd.model.status import EventKind
from tooldexd.store.queries import packages, servers, statuses
from tooldexd.store.tables import InstalledRow, ServerRow


def record_probed(
    journal: Journal, server: ServerRow, ran: Identity | None, *, is_listed: bool
) -> PackageState | None:
    """Store the code that a probe ran, or that it is not known. Call it before the new health."""
    before = server.policy.package_state(server.health)
    last = packages.latest(journal.db, server.key)
    if ran is None and not is_listed:
        return before and replace(before, unprobed=False)
    if ran is None:
        if last and last.code_id:
            _begin(journal, server, None)
        return None
    state = _record_code(journal, server, last, ran)
    has_changed = bool(before and (before.unlisted or before.code_id != state.code_id))
    return replace(state, unlisted=has_changed and not is_listed)


def record_survey(journal: Journal, survey: InstallSurvey) -> None:
    """Store what has changed on disk, unless a probe has stored something newer meanwhile."""
    rows = servers.by_ids(journal.db, survey.news)
    for server in rows:
        compared_with, seen = survey.news[server.id]
        if not (server.health and server.policy.package_state(server.health) == compared_with):
            continue
        state = replace(compared_with, install=seen.install, problem=seen.problem)
        if seen.code:
            last = packages.latest(journal.db, server.key)
            state = _record_code(journal, server, last, Identity(seen.code, seen.install))
            state = replace(state, unlisted=True, unprobed=True)
            if begun := packages.latest(journal.db, server.key):
                begun.after_downtime = server.id in survey.unwatched
        server.health = replace(server.health, package=state)
    statuses.record(journal.db, rows, journal.now)


def _record_code(
    journal: Journal, server: ServerRow, last: InstalledRow | None, ran: Identity
) -> PackageState:
    db = journal.db
    known = last if last and last.code_id else packages.latest(db, server.key, known=True)
    old = packages.load_code(db, known.code_id) if known and known.code_id else None
    is_same = old and (
        is_same_code(old, ran.code) or (not ran.is_complete and is_part_of(ran.code, old))
    )
    if old and is_same and last and last.code_id:
        last.last_seen = max(last.first_seen, journal.now)
        # A lock that was damaged can be readable now.
        if ran.is_complete and _hashed(ran.code) - _hashed(old):
            last.code_id = packages.save_code(db, ran.code)
        code_id = last.code_id
    else:
        if old and not is_same:
            _announce(journal, server, old, ran.code)
        code_id = packages.save_code(db, ran.code)
        _begin(journal, server, code_id)
    before = server.policy.package_state(server.health)
    # An install that is merely started again says nothing of what its source gives now.
    if not (before and before.code_id == code_id):
        packages.note_source(db, server.policy.source, code_id)
    malware = report_malware(journal, server, code_id)
    return PackageState(code_id, ran.install, malware=malware, source=server.policy.source)


def _begin(journal: Journal, server: ServerRow, code_id: int | None) -> None:
    now = journal.now
    row = InstalledRow(server_key=server.key, code_id=code_id, first_seen=now, last_seen=now)
    packages.add(journal.db, row)


def _announce(journal: Journal, server: ServerRow, old: Code, new: Code) -> None:
    change = code_change(old, new, packages.seen_before(journal.db, server.key, new))
    event = (EventKind.PACKAGE_CHANGED, server, change.summary)
    severity = Severity.SECURITY if change.is_replacement else None
    journal.event(*event, severity=severity, details=change.details, unreviewed=bool(severity))
    if severity:
        journal.notice(*event, severity=severity)


def _hashed(code: Code) -> set[Package]:
    return {each.package for each in code.components if each.package.integrity}
