"""Requests a scan when a probe is due, and thins old probes once a day."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.asyncio import AsyncIOScheduler

from tooldexd.engine.context import Context, candidates
from tooldexd.engine.probing.planner import earliest_due
from tooldexd.engine.probing.pool import Pool
from tooldexd.model.errors import StoreError
from tooldexd.model.when import utc_now
from tooldexd.store.queries import servers
from tooldexd.store.retention import thin

logger = logging.getLogger(__name__)

# Timers stand still while a laptop sleeps, so APScheduler is woken this often to read the clock.
WAKE_UP_SECONDS = 60.0
# Finding the earliest due time reads every entry, so once must do for a burst of results.
RESET_DEBOUNCE_SECONDS = 0.5
# Out of the way of the first scan.
FIRST_THINNING_DELAY = timedelta(minutes=15)
_NEXT_PROBE_JOB = "next probe"


class Scheduler:
    def __init__(self, context: Context, pool: Pool, on_due: Callable[[], None]) -> None:
        self._context = context
        self._pool = pool
        self._on_due = on_due
        self._outdated = asyncio.Event()
        self._retry_in: float | None = None
        # A job that is hours overdue after a sleep must still run, once.
        self._jobs = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        first = utc_now() + FIRST_THINNING_DELAY
        self._jobs.add_job(self.thin, "interval", days=1, next_run_time=first)

    @property
    def next_probe_at(self) -> datetime | None:
        job = self._jobs.get_job(_NEXT_PROBE_JOB)
        return job.next_run_time if job else None

    def reset_soon(self) -> None:
        """Schedule the next probe again, since the due times in the database may have changed."""
        self._outdated.set()

    def retry_in(self, seconds: float) -> None:
        """Request a scan after that many seconds, due or not, and none before."""
        self._retry_in = seconds
        self._outdated.set()

    async def run(self) -> None:
        self._jobs.start()
        try:
            while True:
                await self._wait_until_outdated()
                await asyncio.sleep(RESET_DEBOUNCE_SECONDS)
                self._outdated.clear()
                await self._reset()
        finally:
            self._jobs.shutdown(wait=False)

    async def thin(self) -> None:
        try:
            thinned = await self._context.store.write(lambda db: thin(db, self._context.clock()))
        except StoreError as error:
            logger.warning("Old probes were not thinned. %s", error)
        else:
            logger.debug("Thinned %d old probes", thinned)

    async def _wait_until_outdated(self) -> None:
        while not self._outdated.is_set():
            try:
                # Python 3.11's `wait_for` would lose a cancellation that comes with the event.
                async with asyncio.timeout(WAKE_UP_SECONDS):
                    await self._outdated.wait()
            except TimeoutError:
                self._jobs.wakeup()

    async def _reset(self) -> None:
        """Replace the job for the next due probe."""
        with contextlib.suppress(JobLookupError):
            self._jobs.remove_job(_NEXT_PROBE_JOB)
        if self._retry_in is not None:
            await asyncio.sleep(self._retry_in)
            self._retry_in = None
            self._on_due()
        elif due := self._earliest_due():
            # APScheduler reads the real clock, and the engine's can be another.
            run_date = due + (utc_now() - self._context.clock())
            self._jobs.add_job(self._request_scan, "date", run_date=run_date, id=_NEXT_PROBE_JOB)

    def _earliest_due(self) -> datetime | None:
        context = self._context
        with contextlib.suppress(StoreError), context.store.read() as db:
            present = candidates(servers.every(db), context.config, context.settled)
            return earliest_due(present, context.conditions(db, self._pool.busy, context.config))
        return None

    async def _request_scan(self) -> None:
        """Call `on_due` on the event loop. APScheduler would run a plain function in a thread."""
        self._on_due()
