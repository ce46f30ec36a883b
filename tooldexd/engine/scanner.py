"""The loop: read the configs, store what changed, plan, and hand the probes to the pool.

Triggers only ask for work here, and the loop never waits for a probe.
"""

import asyncio
import contextlib
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session

from tooldexd.engine.context import Context, candidates
from tooldexd.engine.courier import Courier
from tooldexd.engine.doubts import Belief, Doubts
from tooldexd.engine.journal import Journal
from tooldexd.engine.planner import Candidate, Conditions, earliest_due, plan
from tooldexd.engine.pool import Pool
from tooldexd.engine.problems import log_fault
from tooldexd.engine.reader import Reader, Reading
from tooldexd.engine.reconcile import reconcile
from tooldexd.engine.scan import Scan
from tooldexd.engine.watch_plan import WatchPlan
from tooldexd.model.errors import Conflict, StoreError, TooldexError
from tooldexd.model.state import Trigger
from tooldexd.store.queries import marks, scans, servers
from tooldexd.store.queries.marks import Flag

logger = logging.getLogger(__name__)

# A net under the watcher, which cannot see a disk being mounted, and under the wall clock.
READ_AT_LEAST_EVERY = 600.0
RETRY_AFTER_FAULT = 15.0
ALARM_DELAY = 0.5
# Someone who asked is kept waiting this long for a half-saved file, so as to get a true answer.
PATIENCE = 3.0
_ASKED_BY_SOMEONE = (Trigger.RESCAN, Trigger.COMMAND)
_STOPPING = "The daemon stopped before the scan ended."
_SUBJECT = "scan"


@dataclass(frozen=True, slots=True)
class Hooks:
    follow: Callable[[WatchPlan], None]
    wake_at: Callable[[datetime | None], None]
    on_battery: Callable[[], bool]


class Scanner:
    def __init__(
        self, context: Context, courier: Courier, hooks: Hooks, *, unattended: bool
    ) -> None:
        """Without `unattended`, it probes only what someone asks for."""
        self._context = context
        self._courier = courier
        self._hooks = hooks
        self._unattended = unattended
        self._reader = Reader(context.setup, context.store, context.key)
        with context.store.read() as db:
            self._doubts = Doubts(marks.broken_files(db))
        self.pool = Pool(context)
        self.running: set[Scan] = set()
        self._asked: list[Scan] = []
        self._wake = asyncio.Event()
        self._read_again_in: float | None = None
        self._last_fresh = float("-inf")
        self._alarm_setting: asyncio.TimerHandle | None = None
        # Until a pass has succeeded, the database may hold scans that will never end.
        self._in_step = False

    def request(self, scan: Scan) -> Scan:
        self._asked.append(scan)
        self._wake.set()
        return scan

    def look(self, trigger: Trigger) -> None:
        """Ask for an unattended scan, unless one is already waiting."""
        if all(scan.trigger in _ASKED_BY_SOMEONE for scan in self._asked):
            self.request(Scan(trigger))

    @property
    def unfinished(self) -> list[Scan]:
        return [*self._asked, *self.running]

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                while True:
                    await self._wait()
                    for scan, wanted in await self._pass():
                        self._start(tasks, scan, wanted)
                    self._set_alarm_soon()
        finally:
            if self._alarm_setting:
                self._alarm_setting.cancel()
            for scan in self.unfinished:
                scan.end(Conflict(_STOPPING))

    async def _wait(self) -> None:
        try:
            async with asyncio.timeout(self._read_again_in or READ_AT_LEAST_EVERY):
                await self._wake.wait()
        except TimeoutError:
            self.look(Trigger.WATCHER if self._context.belief.settles_in else Trigger.SCHEDULE)
        self._wake.clear()

    async def _pass(self) -> list[tuple[Scan, list[Candidate]]]:
        # The scans of those who wait come first, so that what the reading finds is theirs.
        taken = sorted(self._asked, key=lambda scan: scan.trigger is not Trigger.RESCAN)
        self._asked = []
        self.running.update(taken)
        try:
            return await self._read_and_plan(taken)
        except Exception as error:
            fault = self._fault(error, "reading the config files")
            for scan in taken:
                self.running.discard(scan)
                scan.end(fault)
            return []

    async def _read_and_plan(self, taken: list[Scan]) -> list[tuple[Scan, list[Candidate]]]:
        context = self._context
        fresh = any(s.trigger is Trigger.RESCAN and s.asked_at > self._last_fresh for s in taken)
        self._last_fresh = time.monotonic() if fresh else self._last_fresh
        reading = await asyncio.to_thread(self._reader.read, fresh=fresh)
        self._hooks.follow(reading.watches)
        now = time.monotonic()
        belief = self._doubts.weigh(reading, now)
        waits = [belief.settles_in, reading.discovery.recheck_after]
        self._read_again_in = min(filter(None, waits), default=None)

        is_news = not self._in_step or (reading, belief) != (context.reading, context.belief)
        is_news = is_news or any(scan.trigger is Trigger.COMMAND for scan in taken)
        put_off = [
            scan
            for scan in taken
            if belief.settles_in and scan.trigger in _ASKED_BY_SOMEONE
            if now - scan.asked_at < PATIENCE
        ]
        ready = [scan for scan in taken if scan not in put_off] or [Scan(Trigger.WATCHER)]
        busy, running = self.pool.busy, [scan.id for scan in self.running if scan.id]

        def apply(db: Session) -> list[tuple[int | None, list[Candidate]]]:
            if not self._in_step:
                scans.close_unfinished(db, running)
            journals = [Journal(db, context.clock(), scan.trigger) for scan in ready]
            if is_news:
                reconcile(journals[0], reading, belief)
            return self._plan(journals, ready, reading, belief, set(busy))

        is_idle = not is_news and all(scan.trigger is Trigger.WATCHER for scan in ready)
        plans = [(None, []) for _ in ready] if is_idle else await context.store.write(apply)
        if not self._in_step:
            await self._courier.post()
        context.reading, context.belief, self._in_step = reading, belief, True
        context.problems.solved(_SUBJECT)
        if is_news:
            context.pulse.beat()
        self.running.difference_update(put_off)
        self._asked += put_off
        for scan, (scan_id, wanted) in zip(ready, plans, strict=True):
            scan.begin(scan_id, [each.id for each in wanted])
        return [(scan, wanted) for scan, (_, wanted) in zip(ready, plans, strict=True)]

    def _plan(
        self,
        journals: Sequence[Journal],
        ready: Sequence[Scan],
        reading: Reading,
        belief: Belief,
        busy: set[str],
    ) -> list[tuple[int | None, list[Candidate]]]:
        db = journals[0].db
        present = candidates(servers.every(db), reading, belief)
        conditions = self._conditions(db, busy)
        plans = []
        for journal, scan in zip(journals, ready, strict=True):
            wanted = plan(present, scan.occasion_for, conditions)
            busy.update(filter(None, (each.standing.launch for each in wanted)))
            if wanted or scan.trigger is Trigger.RESCAN:
                journal.begin_scan()
            plans.append((journal.scan_id, wanted))
        return plans

    def _conditions(self, db: Session, busy: set[str] | frozenset[str]) -> Conditions:
        return Conditions(
            settings=self._context.setup.settings,
            now=self._context.clock(),
            paused=not self._unattended or marks.since(db, Flag.PAUSED) is not None,
            on_battery=self._hooks.on_battery(),
            busy=busy,
        )

    def _start(self, tasks: asyncio.TaskGroup, scan: Scan, wanted: list[Candidate]) -> None:
        by_launch: dict[str, list[str]] = defaultdict(list)
        for each in wanted:
            by_launch[each.standing.launch or ""].append(each.id)
        for launch, entry_ids in by_launch.items():
            self.pool.enter(launch, entry_ids)
        if scan.id is None:
            self.running.discard(scan)
            scan.end()
        else:
            logger.debug("Scan %d (%s) probes %s", scan.id, scan.trigger, scan.planned)
            tasks.create_task(self._carry_out(scan, scan.id, by_launch))

    async def _carry_out(
        self, scan: Scan, scan_id: int, by_launch: Mapping[str, list[str]]
    ) -> None:
        context, fault = self._context, None

        async def probe(launch: str, entry_ids: list[str]) -> None:
            nonlocal fault
            try:
                await self.pool.probe(scan, launch, entry_ids)
            except StoreError as error:
                fault = self._fault(error, "storing a probe")
                return
            scan.note_probed(entry_ids)
            # A scan lasts as long as its slowest server, and the rest may fall due meanwhile.
            self._set_alarm_soon()

        async with asyncio.TaskGroup() as probes:
            for launch, entry_ids in by_launch.items():
                probes.create_task(probe(launch, entry_ids))
        try:
            await self._courier.post(lambda db: scans.finish(db, scan_id, context.clock()))
        except StoreError as error:
            fault = self._fault(error, "ending a scan")
        self.running.discard(scan)
        scan.end(fault)
        context.pulse.beat()
        self._set_alarm_soon()

    def _fault(self, error: Exception, doing: str) -> TooldexError:
        """Nothing was stored, so all is as it was, and the work is tried again."""
        fault = error if isinstance(error, TooldexError) else StoreError(log_fault(doing, error))
        self._context.problems.report(_SUBJECT, str(fault))
        self._context.pulse.beat()
        self._in_step = False
        self._read_again_in = RETRY_AFTER_FAULT
        return fault

    def _set_alarm_soon(self) -> None:
        """It reads every entry, so once is enough for a burst of results."""
        if self._alarm_setting is None:
            loop = asyncio.get_running_loop()
            self._alarm_setting = loop.call_later(ALARM_DELAY, self._set_alarm)

    def _set_alarm(self) -> None:
        context, self._alarm_setting = self._context, None
        if not self._in_step:
            self._hooks.wake_at(context.clock() + timedelta(seconds=RETRY_AFTER_FAULT))
            return
        with contextlib.suppress(StoreError), context.store.read() as db:
            present = candidates(servers.every(db), context.reading, context.belief)
            self._hooks.wake_at(earliest_due(present, self._conditions(db, self.pool.busy)))
