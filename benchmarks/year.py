"""Builds a database with a year of hourly probes of 50 servers, each with a release a week.

The engine's own code reads the config, sets each server's pace, records every change and thins the
old probes. Unchanged probes, which would take it a quarter of an hour, are added in bulk and
checked against some that it records.
"""

import base64
import contextlib
import functools
import hashlib
import heapq
import os
import random
import tempfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.catalog import Catalog
from benchmarks.scratch import scratch_home
from tests.support.daemons import write_config
from tests.support.mocks import MockServer
from tooldexd.engine.config.debounce import Debouncer
from tooldexd.engine.config.reader import ConfigReader
from tooldexd.engine.config.reconcile import reconcile
from tooldexd.engine.config.resolve import ResolvedEntry
from tooldexd.engine.journal import Journal
from tooldexd.engine.keys import DigestKey
from tooldexd.engine.packages.identity import Identity
from tooldexd.engine.packages.monitor import InstallMonitor
from tooldexd.engine.probing.planner import Candidate, PlanConditions, due_at
from tooldexd.engine.probing.record import record
from tooldexd.model.package import Code, Component, Ecosystem, Package
from tooldexd.model.probe import ProbeResult
from tooldexd.model.state import Trigger
from tooldexd.model.status import ProbeStatus
from tooldexd.model.surface import Surface
from tooldexd.model.when import utc_now
from tooldexd.settings import load_setup
from tooldexd.store.queries import flags, outbox, scans, servers, statuses, versions
from tooldexd.store.retention import thin
from tooldexd.store.store import Store

SERVERS = 50
WEEKS = 52
# About what the TypeScript SDK brings.
DEPENDENCIES = 90
WEEK = timedelta(weeks=1)
DURATION_MS = 400
_DURATION = timedelta(milliseconds=DURATION_MS)
# What an unchanged probe and its scan have in common with all others of their server.
_SHAPE = """
    SELECT p.status, p.duration_ms, p.handshake_id, p.changed, p.routine, p.error,
           s.trigger, p.at - s.started_at, s.finished_at - p.at, s.interrupted
    FROM probes p JOIN scans s ON s.id = p.scan_id WHERE p.server_key = ? ORDER BY p.id DESC LIMIT 2
"""
_LISTED = "UPDATE statuses SET listed_at = ? WHERE server_key = ?"


@dataclass(frozen=True)
class Year:
    database: Path
    probes: int
    # Kept for as long as the year is.
    folder: tempfile.TemporaryDirectory


@dataclass
class _Server:
    resolved: ResolvedEntry
    catalog: Catalog
    next_release: datetime
    releases: int = 0
    key: int = 0
    handshake_id: int = 0
    last_seen: datetime | None = None
    pace: timedelta | None = None


@functools.cache
def year():
    folder = tempfile.TemporaryDirectory(prefix="tooldexd-bench-")
    database = Path(folder.name, "year.db")
    with scratch_home() as home, contextlib.closing(Store(database)) as store:
        configure(home, server_names())
        probes = _Writer(store).write_year()
    return Year(database, probes, folder)


def server_names(count=SERVERS):
    return [f"server-{number}" for number in range(count)]


def configure(home, names):
    mocks = home.with_name("mocks")
    write_config(home / ".cursor/mcp.json", {name: MockServer(mocks, name) for name in names})


class _Writer:
    def __init__(self, store):
        self._store = store
        self._setup = load_setup(os.environ, {"stale_after_stdio": "1h"})
        self._start = utc_now().replace(microsecond=0) - WEEKS * WEEK
        self._key = DigestKey("benchmark")
        reader = ConfigReader(self._setup, store, self._key, InstallMonitor(store))
        self._reading = reader.read(fresh=True)
        chance = random.Random(0)
        self._servers = [
            _Server(resolved, Catalog(entry_id), self._start + chance.random() * WEEK)
            for entry_id, resolved in self._reading.entries.items()
        ]
        self._due = []
        self._probes = 0

    def write_year(self):
        """Write a year of history, thinned daily as by the daemon, and count its probes."""
        self._store.write_now(self._begin)
        for week in range(1, WEEKS + 1):
            self._store.write_now(functools.partial(self._live, until=self._start + week * WEEK))
        self._store.write_now(self._end)
        return self._probes

    def _begin(self, db):
        journal = Journal(db, self._start, Trigger.STARTUP)
        reconcile(journal, self._reading, Debouncer(()).update(self._reading, 0))
        scans.finish(db, journal.scan_id, self._start)
        for number, server in enumerate(self._servers):
            row = self._record(db, server, self._start)
            candidate = Candidate(server.resolved, row.policy, row.health)
            due = due_at(candidate, PlanConditions(server.last_seen))
            server.pace = timedelta(milliseconds=_in_ms(due) - _in_ms(self._start))
            heapq.heappush(self._due, (self._start + server.pace, number))

    def _live(self, db, until):
        unchanged = []
        while self._due[0][0] < until:
            at, number = self._due[0]
            server = self._servers[number]
            heapq.heapreplace(self._due, (at + server.pace, number))
            if at < server.next_release:
                server.last_seen = at + _DURATION
                unchanged.append((_in_ms(at), server.key, server.handshake_id))
                continue
            self._add_in_bulk(db, unchanged)
            unchanged = []
            server.catalog.release()
            server.releases += 1
            server.next_release += WEEK
            self._record(db, server, at)
        self._add_in_bulk(db, unchanged)
        thin(db, until)

    def _end(self, db):
        for at, number in sorted(self._due):
            server = self._servers[number]
            self._add_in_bulk(db, [(_in_ms(at), server.key, server.handshake_id)])
            self._record(db, server, at)
            recorded, in_bulk = db.connection().exec_driver_sql(_SHAPE, (server.key,))
            assert recorded == in_bulk, f"the engine wrote {recorded}, and the benchmark {in_bulk}"
        # A daemon that is started on this database is to leave it as it is.
        flags.set_flag(db, flags.Flag.PAUSED, utc_now())

    def _record(self, db, server, at):
        """Record a scheduled scan of this server alone, as jitter makes nearly all of them."""
        (row,) = servers.by_ids(db, [server.resolved.entry.id])
        if last := versions.current(db, row):
            last.last_seen = server.last_seen
            db.connection().exec_driver_sql(_LISTED, (_in_ms(server.last_seen), row.key))
        journal = Journal(
            db, at + _DURATION, Trigger.SCHEDULE, scans.begin(db, Trigger.SCHEDULE, at)
        )
        result = ProbeResult(
            ProbeStatus.FOUND,
            DURATION_MS,
            Surface(tuple(server.catalog.tools)),
            protocol_version="2025-11-25",
            server_info={"name": row.name, "version": f"1.{server.releases}.0"},
            page_count=1,
        )
        threshold = self._setup.settings.notify_threshold
        ran = Identity(_code(row.name, server.releases, (at - self._start) // WEEK))
        record(journal, row, server.resolved, result, threshold, self._key, ran)
        statuses.record(db, [row], journal.now)
        scans.finish(db, journal.scan_id, journal.now)
        outbox.take_notices(db)
        server.key, server.last_seen = row.key, journal.now
        server.handshake_id = versions.current(db, row).last_handshake_id
        self._probes += 1
        return row

    def _add_in_bulk(self, db, probes):
        if not probes:
            return
        run = db.connection().exec_driver_sql
        first = run("SELECT max(id) + 1 FROM scans").scalar()
        run(
            "INSERT INTO scans (id, trigger, started_at, finished_at, interrupted) "
            f"VALUES (?1, 'schedule', ?2, ?2 + {DURATION_MS}, 0)",
            [(scan_id, at) for scan_id, (at, _, _) in enumerate(probes, first)],
        )
        run(
            "INSERT INTO probes "
            "(scan_id, at, server_key, handshake_id, status, duration_ms, changed, routine) "
            f"VALUES (?, ? + {DURATION_MS}, ?, ?, 'found', {DURATION_MS}, 0, 1)",
            [(scan_id, *probe) for scan_id, probe in enumerate(probes, first)],
        )
        self._probes += len(probes)


def _code(name, releases, week):
    """Invent an npm install. All servers have the same dependencies, of which two move a week."""
    own = _package(name, f"1.{releases}.0")
    dependencies = (
        _package(f"dependency-{number}", f"2.{(2 * week + number) // DEPENDENCIES}.0")
        for number in range(DEPENDENCIES)
    )
    return Code((Component(own), *(Component(each, parent=0) for each in dependencies)))


def _package(name, version):
    digest = base64.b64encode(hashlib.sha512(f"{name}@{version}".encode()).digest())
    return Package(Ecosystem.NPM, name, version, f"sha512-{digest.decode()}")


def _in_ms(moment):
    return round(moment.timestamp() * 1000)
