"""Reads the config files, stores what changed and plans the probes, for every scan."""

import asyncio
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from tooldexd.engine.config.debounce import Debouncer, SettledState
from tooldexd.engine.config.reader import ConfigReader, ConfigSnapshot
from tooldexd.engine.config.reconcile import reconcile
from tooldexd.engine.context import Context, candidates
from tooldexd.engine.journal import Journal
from tooldexd.engine.packages.record import record_survey
from tooldexd.engine.probing.planner import Candidate, plan
from tooldexd.engine.scan import Scan
from tooldexd.files.privacy import denial_message
from tooldexd.model.state import Trigger
from tooldexd.store.queries import flags, servers


@dataclass(frozen=True, slots=True)
class PlannedScan:
    scan: Scan
    # None if the scan has nothing to record.
    scan_id: int | None = None
    wanted: Sequence[Candidate] = ()


class ConfigSync:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.reader = ConfigReader(context.setup, context.store, context.key, context.installs)
        with context.store.read() as db:
            self._debouncer = Debouncer(flags.broken_files(db))
        self._last_fresh = float("-inf")

    async def read(self, scans: Collection[Scan]) -> tuple[ConfigSnapshot, SettledState]:
        fresh = any(s.trigger is Trigger.RESCAN and s.asked_at > self._last_fresh for s in scans)
        if fresh:
            self._last_fresh = time.monotonic()
        config = await asyncio.to_thread(self.reader.read, fresh=fresh)
        problems = {"env file": config.problem, "privacy": denial_message(config.watches.denied)}
        for key, problem in problems.items():
            if problem:
                self._context.problems.report(key, problem)
            else:
                self._context.problems.clear(key)
        return config, self._debouncer.update(config, time.monotonic())

    async def apply(
        self,
        config: ConfigSnapshot,
        settled: SettledState,
        scans: Sequence[Scan],
        busy: Collection[str],
        *,
        force: bool,
    ) -> list[PlannedScan]:
        """Store a config snapshot and plan its probes.

        `force` stores it even if nothing changed. The changes are recorded under the first scan.
        """
        context = self._context
        has_changed = force or (config, settled) != (context.config, context.settled)
        news = config.installs.news

        def apply(db: Session) -> list[PlannedScan]:
            journals = [Journal(db, context.clock(), scan.trigger) for scan in scans]
            if has_changed:
                reconcile(journals[0], config, settled)
            if news:
                record_survey(journals[0], config.installs)
            present, taken = candidates(servers.every(db), config, settled), set(busy)
            planned = []
            for journal, scan in zip(journals, scans, strict=True):
                conditions = replace(context.conditions(db, taken, config), in_use=scan.in_use)
                wanted = plan(present, scan.reason_for, conditions)
                taken.update(each.launch for each in wanted)
                if wanted or scan.trigger is Trigger.RESCAN:
                    journal.begin_scan()
                planned.append(PlannedScan(scan, journal.scan_id, wanted))
            return planned

        if not (has_changed or news) and all(scan.trigger is Trigger.WATCHER for scan in scans):
            planned = list(map(PlannedScan, scans))
        else:
            planned = await context.store.write(apply)
        context.config, context.settled = config, settled
        if has_changed or news:
            context.change_signal.notify()
        return planned
