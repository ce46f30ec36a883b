"""Writes a probe's result to an entry's history."""

from dataclasses import replace

from tooldexd.analysis.grouping import headline
from tooldexd.engine.alerts.changes import change_needs_alert, change_needs_review
from tooldexd.engine.alerts.outages import failure_needs_alert, record_answer
from tooldexd.engine.config.resolve import ResolvedEntry
from tooldexd.engine.journal import Journal
from tooldexd.engine.keys import DigestKey, changed_fields
from tooldexd.engine.packages.identity import Identity
from tooldexd.engine.packages.record import record_probed
from tooldexd.engine.probing.compare import previous_if_different, unmasked_digest
from tooldexd.judging.changes import judge, tools_named_by
from tooldexd.model.change import Severity, worst
from tooldexd.model.package import release_change
from tooldexd.model.probe import ProbeResult
from tooldexd.model.state import Handshake, Health
from tooldexd.model.status import Cause, EventKind
from tooldexd.model.text import plural
from tooldexd.model.when import span_in_words
from tooldexd.store.queries import access, packages, scans, servers, surfaces, versions
from tooldexd.store.tables import ProbeRow, ServerRow, VersionRow


def record(
    journal: Journal,
    server: ServerRow,
    resolved: ResolvedEntry,
    result: ProbeResult,
    threshold: Severity,
    key: DigestKey,
    ran: Identity | None = None,
) -> None:
    """Store a probe, with the version, events and notices that follow from it.

    `ran` is its code, if known. `threshold` is the mildest change that gives an alert.
    """
    before = server.health
    health = _health(journal, before, resolved, result)
    probe = ProbeRow(
        server_key=server.key,
        scan_id=journal.begin_scan(),
        at=journal.now,
        status=result.status,
        duration_ms=result.duration_ms,
        error=result.error,
    )
    if result.surface is None:
        health = _record_failure(journal, server, resolved, health, result)
        health = replace(health, package=record_probed(journal, server, ran, is_listed=False))
    else:
        if before and before.failing_since and _is_failing(before):
            lasted = span_in_words(journal.now - before.failing_since)
            journal.event(EventKind.SERVER_RECOVERED, server, f"It works again, after {lasted}.")
        record_answer(journal, resolved)
        # An upgrade is no edit, but a poisoned tool must alert whenever it is first seen.
        threshold = Severity.SECURITY if before and before.corrected else threshold
        last = versions.current(journal.db, server)
        earlier = versions.handshake(journal.db, last.last_handshake_id) if last else None
        handshake = _handshake(resolved, result, unmasked_digest(result, earlier, key))
        probe.handshake_id = versions.save_handshake(journal.db, handshake)
        health = replace(health, package=record_probed(journal, server, ran, is_listed=True))
        code_id = health.package.code_id if health.package else None
        probe.changed = _record_surface(
            journal, server, result, probe.handshake_id, code_id, threshold
        )
        is_same = handshake == earlier and not probe.changed
        probe.routine = is_same and not (before and before.failures)
    scans.add_probe(journal.db, probe)
    server.health = health


def _handshake(resolved: ResolvedEntry, result: ProbeResult, unmasked: str) -> Handshake:
    return Handshake(
        transport=result.transport or resolved.summary.transport,
        protocol_version=result.protocol_version,
        server_info=result.server_info,
        page_count=result.page_count,
        signed_in=result.signed_in,
        unmasked=unmasked,
    )


def _health(
    journal: Journal, before: Health | None, resolved: ResolvedEntry, result: ProbeResult
) -> Health:
    same_launch = before if before and before.launch == resolved.launch_digest else None
    health = Health(
        status=result.status,
        probed_at=journal.now,
        duration_ms=result.duration_ms,
        launch=resolved.launch_digest or "",
        programs=resolved.programs_digest,
        succeeded_at=journal.now,
        error=result.error,
        hint=result.entry_hint or result.hint,
        login=result.login,
        exit_code=result.exit_code,
        stderr_tail=result.stderr_tail,
        warnings=result.warnings,
        retry_after=result.retry_after,
        era=result.era,
        transport=result.transport,
    )
    if result.surface is not None:
        return replace(health, stderr_tail=None)
    return replace(
        health,
        succeeded_at=before.succeeded_at if before else None,
        failing_since=(before.failing_since if before else None) or journal.now,
        failures=same_launch.failures + 1 if same_launch else 1,
        corrected=bool(before and before.corrected),
        alerted=bool(before and before.alerted),
        era=same_launch.era if same_launch else None,
        transport=same_launch.transport if same_launch else None,
    )


def _is_failing(health: Health | None) -> bool:
    """Return whether a server is failing. One that has only ever asked for a login is not."""
    return bool(health and health.failures and (health.status.failed or health.succeeded_at))


def _record_failure(
    journal: Journal,
    server: ServerRow,
    resolved: ResolvedEntry,
    health: Health,
    result: ProbeResult,
) -> Health:
    summary = result.error or result.status
    if _is_failing(health) and not _is_failing(server.health):
        journal.event(EventKind.SERVER_FAILING, server, summary)
    if not failure_needs_alert(journal, resolved, health, unreachable=result.unreachable):
        return health
    journal.notice(EventKind.SERVER_FAILING, server, summary)
    return replace(health, alerted=True)


def _record_surface(
    journal: Journal,
    server: ServerRow,
    result: ProbeResult,
    handshake_id: int,
    code_id: int | None,
    threshold: Severity,
) -> bool:
    """Store a surface, and return whether it made a new version."""
    db, last, surface = journal.db, versions.current(journal.db, server), result.surface
    assert surface is not None
    revision_id = servers.revision(db, server.revision_id).id
    old = previous_if_different(db, last, result, handshake_id) if last else None
    if last and old is None:
        last.last_seen = max(last.first_seen, journal.now)
        last.last_revision_id, last.last_handshake_id = revision_id, handshake_id
        last.last_code_id = code_id
        return False

    saved = surfaces.save(db, surface)
    version = VersionRow(
        server_key=server.key,
        number=last.number + 1 if last else 1,
        surface_id=saved.id,
        first_seen=journal.now,
        last_seen=journal.now,
        cause=Cause.BASELINE,
        summary=f"First listed, with {plural(saved.tool_count, 'tool')}.",
        same_as=versions.latest_number_with(db, server.key, saved.fingerprint),
        revision_id=revision_id,
        last_revision_id=revision_id,
        handshake_id=handshake_id,
        last_handshake_id=handshake_id,
        access_id=access.id_as_of(db),
        code_id=code_id,
        last_code_id=code_id,
    )
    if last is None or old is None:
        versions.add(db, server, version, ())
        journal.event(EventKind.BASELINE, server, version.summary, version=version.number)
        return True

    changes = judge(db, server.id, old, surface, version.access_id).changes
    version.config_fields = _config_changes(journal, last, version)
    version.cause = Cause.CONFIG if version.config_fields else Cause.UPSTREAM
    severity = version.severity = worst(c.severity for c in changes) or Severity.COSMETIC
    version.summary = headline(changes)
    version.unreviewed = change_needs_review(severity)
    versions.add(db, server, version, (name for c in changes for name in tools_named_by(c)))
    own = packages.own_packages(db, [last.last_code_id, code_id])
    step = release_change(own.get(last.last_code_id), own.get(code_id))
    event = (EventKind.SURFACE_CHANGED, server, ": ".join(filter(None, [step, version.summary])))
    journal.event(*event, severity=severity, version=version.number)
    if change_needs_alert(severity, threshold):
        journal.notice(*event, severity=severity, version=version.number)
    return True


def _config_changes(journal: Journal, last: VersionRow, version: VersionRow) -> tuple[str, ...]:
    """Return the fields that the user changed since the previous surface was last seen."""
    db = journal.db
    old, new = (servers.revision(db, key) for key in (last.last_revision_id, version.revision_id))
    fields = changed_fields((old.digests, old.summary), (new.digests, new.summary))
    handshakes = (
        versions.handshake(db, key) for key in (last.last_handshake_id, version.handshake_id)
    )
    return (*fields, "login") if len({each.signed_in for each in handshakes}) > 1 else tuple(fields)
