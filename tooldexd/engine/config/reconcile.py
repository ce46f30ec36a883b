"""Stores a config snapshot: revisions, launch policies, statuses, broken files and access."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from tooldexd.access.changes import access_changes, newly_skipped_files
from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.access.stored import dump_snapshot
from tooldexd.engine.config.debounce import SettledState
from tooldexd.engine.config.launch_review import LaunchReview, begin_review
from tooldexd.engine.config.reader import ConfigSnapshot
from tooldexd.engine.config.resolve import ResolvedEntry
from tooldexd.engine.journal import Journal
from tooldexd.engine.keys import changed_fields
from tooldexd.engine.probing.gate import NOT_TRUSTED, launch_policy
from tooldexd.judging.access_state import rules_as_of, surfaces_by_entry
from tooldexd.judging.malware import KnownMalware
from tooldexd.model.change import Severity
from tooldexd.model.entry import Blocker
from tooldexd.model.hints import FIX_SKIPPED_FILE
from tooldexd.model.state import Digests, LaunchPolicy
from tooldexd.model.status import EventKind, ProbeStatus
from tooldexd.model.text import path_text
from tooldexd.store.queries import access, flags, servers, statuses
from tooldexd.store.tables import RevisionRow, ServerRow

_HELD = Blocker(
    ProbeStatus.SKIPPED,
    "A file that it depends on is broken.",
    "`tooldexctl files` says where. It is probed once that is fixed.",
)


def reconcile(journal: Journal, config: ConfigSnapshot, settled: SettledState) -> None:
    db = journal.db
    _mark_files(journal, settled)
    last_access = rules_as_of(db)
    upgraded = _is_read_differently(last_access, config.access)
    rows = {server.id: server for server in servers.every(db)}
    revisions = servers.latest_revisions(db)
    before = {key: (row.policy, row.present) for key, row in rows.items()}
    review = begin_review(journal, last_access, config, rows, upgraded=upgraded)
    update = partial(_update, malware=config.malware, upgraded=upgraded)
    for entry_id, resolved in config.entries.items():
        server = rows.get(entry_id)
        if entry_id not in settled.held:
            server = rows[entry_id] = server or _add(journal, resolved)
            update(journal, server, revisions.get(server.key), resolved, review)
        elif server is None and not settled.broken.keys().isdisjoint(resolved.files):
            server = rows[entry_id] = _add(journal, resolved)
            update(journal, server, None, resolved, review)
            server.policy = replace(server.policy, barred=server.policy.barred or _HELD)
    for entry_id in sorted(settled.gone):
        if (server := rows.get(entry_id)) and server.present:
            away = server.project_path in config.missing_projects
            _remove(journal, server, revisions[server.key], away=away)
    for server in (row for key, row in rows.items() if key not in before):
        _inherit_block(journal, server, rows.values())
    recorded = statuses.recorded_keys(db)
    changed = [
        row
        for row in rows.values()
        if before.get(row.id) != (row.policy, row.present)
        or row.key not in recorded
        # The release that stored its status did not know that its listing left something out.
        or (row.health and row.health.is_bare)
    ]
    statuses.record(db, changed, journal.now)
    _note_access(journal, last_access, config.access, rows)


def _is_read_differently(last: AccessSnapshot, now: AccessSnapshot) -> bool:
    """Say whether an upgrade has corrected how some client's files are read."""
    revisions = {agent.id: agent.revision for agent in last.agents}
    return any(revisions.get(agent.id, agent.revision) != agent.revision for agent in now.agents)


def _mark_files(journal: Journal, settled: SettledState) -> None:
    marked = flags.broken_files(journal.db)
    for path, error in settled.broken.items():
        if path not in marked:
            journal.event(EventKind.FILE_BROKEN, None, f"{path}: {error}", path=path)
        flags.mark_broken(journal.db, path, journal.now, error)
    for path in sorted(marked.keys() - settled.unknown):
        flags.mark_fixed(journal.db, path)
        journal.event(EventKind.FILE_RECOVERED, None, f"{path} is no longer broken.", path=path)


def _add(journal: Journal, resolved: ResolvedEntry) -> ServerRow:
    entry = resolved.entry
    server = ServerRow(
        id=entry.id,
        name=entry.name,
        client=entry.client,
        family=entry.family,
        scope=entry.scope,
        project_path=path_text(entry.project_path) if entry.project_path else None,
    )
    servers.add(journal.db, server)
    return server


def _inherit_block(journal: Journal, server: ServerRow, others: Iterable[ServerRow]) -> None:
    """Block in a new entry what is blocked in one that is written alike, as in a new worktree."""
    for other in others:
        if other.block and (other.name, other.policy.written) == (
            server.name,
            server.policy.written,
        ):
            server.block = other.block
            journal.event(EventKind.BLOCK_CHANGED, server, f"Blocked as {other.id} is.")
            return


def _update(
    journal: Journal,
    server: ServerRow,
    last: RevisionRow | None,
    resolved: ResolvedEntry,
    review: LaunchReview,
    *,
    malware: KnownMalware,
    upgraded: bool,
) -> None:
    facts: dict[str, Any] = {
        "present": True,
        "disabled": resolved.entry.disabled,
        "source_path": path_text(resolved.entry.source_path),
        "summary": resolved.summary,
        "digests": _with_missing_kept(last.digests, resolved.digests) if last else resolved.digests,
    }
    if last is None or any(getattr(last, name) != value for name, value in facts.items()):
        revision = RevisionRow(server_key=server.key, at=journal.now, **facts)
        servers.add_revision(journal.db, server, revision)
        journal.begin_scan()
        unreviewed = review.is_needed(resolved.entry, last, revision)
        _announce(journal, server, last, revision, upgraded=upgraded, unreviewed=unreviewed)
    policy = launch_policy(resolved, server.chosen_mode, server.trusted_digest)
    policy = replace(policy, names_malware=malware.is_named_by(resolved.source, resolved.release))
    if policy != server.policy:
        _announce_trust(journal, server, policy, upgraded=upgraded)
        if policy.launch != server.policy.launch:
            server.client_view = None
            if server.health:
                server.health = replace(server.health, corrected=upgraded)
        server.policy = policy


def _with_missing_kept(last: Digests, now: Digests) -> Digests:
    """Keep the digest of a value whose variable is missing, to compare when it is back."""
    if last.key != now.key:
        return now
    unedited = {
        name: digest
        for name, digest in last.expanded.items()
        if last.written.get(name) == now.written.get(name)
    }
    return replace(now, expanded={**unedited, **now.expanded})


def _announce(
    journal: Journal,
    server: ServerRow,
    last: RevisionRow | None,
    revision: RevisionRow,
    *,
    upgraded: bool,
    unreviewed: bool,
) -> None:
    path = revision.source_path
    fields = last and changed_fields(
        (last.digests, last.summary), (revision.digests, revision.summary)
    )
    edits = [f"{', '.join(fields)} changed."] if fields else []
    if last is None or not (last.present or last.away):
        added = f"{'Back in' if last else 'Added to'} {path}."
        summary = " ".join([added, *edits])
        journal.event(EventKind.SERVER_ADDED, server, summary, path=path, unreviewed=unreviewed)
        return
    if last.disabled != revision.disabled:
        edits.append(f"Switched {'off' if revision.disabled else 'on'} in its client.")
    if edits and upgraded:
        edits.append("The cause may be that this release reads more of its client's files.")
    if edits:
        summary = " ".join(edits)
        journal.event(EventKind.CONFIG_CHANGED, server, summary, path=path, unreviewed=unreviewed)


def _announce_trust(
    journal: Journal, server: ServerRow, now: LaunchPolicy, *, upgraded: bool
) -> None:
    before = server.policy
    if before.trusted and not now.trusted and upgraded:
        summary = "It was edited, or this release reads more of its files. Trust it to start it."
        journal.event(EventKind.TRUST_NEEDED, server, summary)
    elif before.trusted and not now.trusted:
        summary = "It was edited, so tooldexd does not start it until you trust it again."
        journal.event(EventKind.TRUST_NEEDED, server, summary)
        journal.notice(EventKind.TRUST_NEEDED, server, summary)
    elif now.barred == NOT_TRUSTED and before.barred != NOT_TRUSTED and not before.needs_trust:
        journal.event(EventKind.TRUST_NEEDED, server, NOT_TRUSTED.message)
    elif now.needs_trust and now.trusted and before.needs_trust and not before.trusted:
        journal.event(EventKind.TRUST_CHANGED, server, "It is again exactly what you trusted.")


def _remove(journal: Journal, server: ServerRow, last: RevisionRow, *, away: bool) -> None:
    revision = RevisionRow(
        server_key=server.key,
        at=journal.now,
        present=False,
        away=away,
        disabled=last.disabled,
        source_path=last.source_path,
        summary=last.summary,
        digests=last.digests,
    )
    servers.add_revision(journal.db, server, revision)
    journal.begin_scan()
    if not away:
        summary = f"No longer in {last.source_path}."
        journal.event(EventKind.SERVER_REMOVED, server, summary, path=last.source_path)


def _note_access(
    journal: Journal, last: AccessSnapshot, now: AccessSnapshot, rows: dict[str, ServerRow]
) -> None:
    db = journal.db
    if last == now:
        return
    is_first = access.id_as_of(db) is None
    access.add(db, journal.now, dump_snapshot(now))
    if is_first:
        return
    # Even if no access moved, since the same edit may have added a deny rule.
    for each in newly_skipped_files(last, now):
        summary = f"{each.file}: {each.summary} {FIX_SKIPPED_FILE}"
        journal.notice(EventKind.FILE_BROKEN, None, summary, severity=Severity.SECURITY)
    for change in access_changes(last, now, surfaces_by_entry(db)):
        server = rows.get(change.server_id or "")
        event = (EventKind.ACCESS_CHANGED, server, change.summary)
        # Whoever takes a tool away from an agent knows it, and needs no reminder.
        widens = change.severity is Severity.SECURITY
        journal.event(
            *event,
            severity=change.severity,
            path=change.skipped_file,
            details=change.details,
            unreviewed=widens,
        )
        if widens:
            journal.notice(*event, severity=change.severity)
