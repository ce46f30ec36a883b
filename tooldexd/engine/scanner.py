"""Runs the loop that takes requests for scans. It never waits for a probe."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Mapping

from tooldexd.engine.alerts.dispatcher import Dispatcher
from tooldexd.engine.config.sync import ConfigSync, PlannedScan
from tooldexd.engine.config.watcher import Watcher
from tooldexd.engine.context import Context
from tooldexd.engine.probing.pool import Pool
from tooldexd.engine.probing.scheduler import Scheduler
from tooldexd.engine.problems import log_unexpected_error
from tooldexd.engine.scan import Scan
from tooldexd.model.errors import Conflict, StoreError, TooldexError
from tooldexd.model.state import Trigger
from tooldexd.store.queries import scans

logger = logging.getLogger(__name__)

# A fallback for what the watcher and the scheduler miss, such as a disk being mounted.
MAX_READ_INTERVAL_SECONDS = 600.0
RETRY_DELAY_SECONDS = 15.0
MIN_READ_INTERVAL_SECONDS = 0.02
# Someone who asked is kept waiting this long for a half-saved file, so as to get a true answer.
SETTLE_TIMEOUT = 3.0
_USER_TRIGGERS = (Trigger.RESCAN, Trigger.COMMAND)
_PROBLEM_KEY = "scan"


class Scanner:
    def __init__(self, context: Context, dispatcher: Dispatcher) -> None:
        self._context = context
        self._dispatcher = dispatcher
        self._sync = ConfigSync(context)
        self.pool = Pool(context, lambda: self._request_unattended(Trigger.WATCHER))
        self.watcher = Watcher(
            context.setup.platform,
            self._sync.reader.recheck,
            lambda: self._request_unattended(Trigger.WATCHER),
            context.problems,
        )
        self.scheduler = Scheduler(
            context, self.pool, lambda: self._request_unattended(Trigger.SCHEDULE)
        )
        self._pending: list[Scan] = []
        self._running: set[Scan] = set()
        self._wake = asyncio.Event()
        self._read_again_in: float | None = None
        # At start and after a failure, the database may be behind and hold scans that never ended.
        self._synced = False

    @property
    def unfinished(self) -> list[Scan]:
        return [*self._pending, *self._running]

    def request(self, scan: Scan) -> Scan:
        self._pending.append(scan)
        self._wake.set()
        return scan

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                while True:
                    await self._wait()
                    await self._context.state_guard.verify()
                    for planned in await self._take_requests():
                        self._start(tasks, planned)
        finally:
            for scan in self.unfinished:
                scan.end(Conflict("The daemon stopped before the scan ended."))

    def _request_unattended(self, trigger: Trigger) -> None:
        """Ask for an unattended scan, unless one is already waiting."""
        if all(scan.trigger in _USER_TRIGGERS for scan in self._pending):
            self.request(Scan(trigger))

    async def _wait(self) -> None:
        try:
            async with asyncio.timeout(self._read_again_in or MAX_READ_INTERVAL_SECONDS):
                await self._wake.wait()
        except TimeoutError:
            self._request_unattended(Trigger.WATCHER if self._read_again_in else Trigger.SCHEDULE)
        self._wake.clear()

    async def _take_requests(self) -> list[PlannedScan]:
        # A rescan comes first, so that the changes in the snapshot are recorded under it.
        taken = sorted(self._pending, key=lambda scan: scan.trigger is not Trigger.RESCAN)
        self._pending, self._read_again_in = [], None
        self._running.update(taken)
        try:
            return await self._plan(taken)
        except Exception as error:
            failure = self._report_failure(error, "reading the config files")
            for scan in taken:
                self._end(scan, failure)
            return []

    async def _plan(self, taken: list[Scan]) -> list[PlannedScan]:
        config, settled = await self._sync.read(taken)
        self.watcher.follow(config.watches)
        postponed = [scan for scan in taken if settled.settles_in and _can_wait(scan)]
        ready = [scan for scan in taken if scan not in postponed] or [Scan(Trigger.WATCHER)]
        # A command has changed what follows from the files, even if they are the same.
        force = not self._synced or any(scan.trigger is Trigger.COMMAND for scan in taken)
        if not self._synced:
            alive = [scan.id for scan in self._running if scan.id]
            await self._dispatcher.enqueue(lambda db: scans.close_unfinished(db, alive))
            self._synced = True
        planned = await self._sync.apply(config, settled, ready, self.pool.busy, force=force)
        if self._synced:
            self._context.problems.clear(_PROBLEM_KEY)
        self._running.difference_update(postponed)
        self._pending += postponed
        delays = (settled.settles_in, config.discovery.recheck_after, config.installs.settles_in)
        waits = [delay for delay in delays if delay is not None]
        self._read_again_in = max(min(waits), MIN_READ_INTERVAL_SECONDS) if waits else None
        return planned

    def _start(self, tasks: asyncio.TaskGroup, planned: PlannedScan) -> None:
        scan = planned.scan
        by_launch: dict[str, list[str]] = defaultdict(list)
        for each in planned.wanted:
            by_launch[each.launch].append(each.id)
        for launch, entry_ids in by_launch.items():
            self.pool.enter(launch, entry_ids)
        scan.begin(planned.scan_id, [each.id for each in planned.wanted])
        if scan.id is None:
            self._end(scan, None)
        else:
            logger.debug("Scan %d (%s) probes %s", scan.id, scan.trigger, scan.planned)
            tasks.create_task(self._run_probes(scan, scan.id, by_launch))

    async def _run_probes(
        self, scan: Scan, scan_id: int, by_launch: Mapping[str, list[str]]
    ) -> None:
        context, failure = self._context, None

        async def probe(launch: str, entry_ids: list[str]) -> None:
            nonlocal failure
            try:
                await self.pool.probe(scan, launch, entry_ids)
            except StoreError as error:
                failure = self._report_failure(error, "storing a probe")
                return
            scan.mark_probed(entry_ids)
            # A scan lasts as long as its slowest server, and the rest may fall due meanwhile.
            self.scheduler.reset_soon()

        async with asyncio.TaskGroup() as probes:
            for launch, entry_ids in by_launch.items():
                probes.create_task(probe(launch, entry_ids))
        try:
            await self._dispatcher.enqueue(lambda db: scans.finish(db, scan_id, context.clock()))
        except StoreError as error:
            failure = self._report_failure(error, "ending a scan")
        self._end(scan, failure)
        context.change_signal.notify()

    def _end(self, scan: Scan, failure: TooldexError | None) -> None:
        self._running.discard(scan)
        scan.end(failure)
        self.scheduler.reset_soon()

    def _report_failure(self, error: Exception, activity: str) -> TooldexError:
        """Report a failed step and schedule a retry. Nothing of that step was stored."""
        failure = (
            error
            if isinstance(error, TooldexError)
            else StoreError(log_unexpected_error(activity, error))
        )
        self._context.problems.report(_PROBLEM_KEY, str(failure))
        self._context.change_signal.notify()
        self._synced = False
        self.scheduler.retry_in(RETRY_DELAY_SECONDS)
        return failure


def _can_wait(scan: Scan) -> bool:
    return scan.trigger in _USER_TRIGGERS and time.monotonic() - scan.asked_at < SETTLE_TIMEOUT
