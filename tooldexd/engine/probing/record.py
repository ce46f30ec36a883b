"""Writes a probe's result to an entry's history."""

from dataclasses import replace

from tooldexd.engine.alerts.outages import (
    FLAPPING_ALERT,
    STEADY_SUCCESSES,
    failure_needs_alert,
    record_answer,
)
from tooldexd.engine.config.resolve import ResolvedEntry
from tooldexd.engine.journal import Journal
from tooldexd.engine.keys import DigestKey
from tooldexd.engine.packages.identity import Identity
from tooldexd.engine.packages.record import record_probed
from tooldexd.engine.probing.compare import Comparer
from tooldexd.engine.probing.versioning import VersionRecorder
from tooldexd.model.change import Severity
from tooldexd.model.probe import ProbeResult
from tooldexd.model.state import Health
from tooldexd.model.status import EventKind
from tooldexd.model.when import span_in_words
from tooldexd.store.queries import scans
from tooldexd.store.tables import ProbeRow, ServerRow


def record(
    journal: Journal,
    server: ServerRow,
    resolved: ResolvedEntry,
    result: ProbeResult,
    threshold: Severity,
    key: DigestKey,
    ran: Identity | None = None,
    comparer: Comparer | None = None,
) -> None:
    """Store a probe, with the version, events and notices that follow from it.

    `ran` is its code, if known. `threshold` is the mildest change that gives an alert.
    `comparer` has what was worked out of the result before the transaction.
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
        health = replace(health, package=record_probed(journal, server, ran, is_listed=True))
        comparer = comparer or Comparer(result, key)
        recorder = VersionRecorder(journal, server, health.package, threshold, comparer)
        earlier = recorder.last_handshake()
        probe.changed = recorder.record(result.transport or resolved.summary.transport)
        probe.handshake_id = recorder.handshake_id
        is_same = recorder.last_handshake() == earlier and not probe.changed
        probe.routine = is_same and not (before and before.failures)
    scans.add_probe(journal.db, probe)
    server.health = health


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
        is_bare=False,
    )
    if result.surface is not None:
        successes = min(before.successes + 1, STEADY_SUCCESSES) if before else 1
        alerts = before.outage_alerts if before and successes < STEADY_SUCCESSES else 0
        return replace(
            health,
            stderr_tail=None,
            unlisted=result.unlisted,
            successes=successes,
            outage_alerts=alerts,
        )
    return replace(
        health,
        succeeded_at=before.succeeded_at if before else None,
        failing_since=(before.failing_since if before else None) or journal.now,
        failures=same_launch.failures + 1 if same_launch else 1,
        corrected=bool(before and before.corrected),
        alerted=bool(before and before.alerted),
        outage_alerts=before.outage_alerts if before else 0,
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
    # An outage that outlasts a mute gives its alert then.
    if server.is_muted(journal.now):
        return health
    if not failure_needs_alert(journal, resolved, health, unreachable=result.unreachable):
        return health
    if health.outage_alerts == 1:
        summary = f"{FLAPPING_ALERT} {summary}"
    journal.notice(EventKind.SERVER_FAILING, server, summary)
    return replace(health, alerted=True, outage_alerts=health.outage_alerts + 1)
