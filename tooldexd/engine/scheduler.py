"""Wakes the scanner when a probe is due, and thins old probes once a day."""

import asyncio
import logging
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from tooldexd.engine.context import Context
from tooldexd.model.errors import StoreError
from tooldexd.model.when import utc_now
from tooldexd.store.retention import thin

logger = logging.getLogger(__name__)

# Timers stand still while a laptop sleeps, so the wall clock is looked at this often.
TICK = timedelta(minutes=1)
# Out of the way of the first scan.
FIRST_THINNING_AFTER = timedelta(minutes=15)


class Scheduler:
    def __init__(self, context: Context, on_due: Callable[[], None]) -> None:
        self._context = context
        self._on_due = on_due
        self._due: datetime | None = None
        self._stopped = False
        # A job that is hours overdue after a sleep must still run, once.
        self._jobs = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._ticks = self._jobs.add_job(self._tick, "interval", seconds=TICK.total_seconds())
        first = utc_now() + FIRST_THINNING_AFTER
        self._jobs.add_job(self.thin, "interval", days=1, next_run_time=first)

    async def run(self) -> None:
        self._jobs.start()
        try:
            await asyncio.Event().wait()
        finally:
            self._stopped = True
            self._jobs.shutdown(wait=False)

    def wake_at(self, due: datetime | None) -> None:
        if self._stopped:
            return
        self._due = due
        wait = TICK if due is None else max(timedelta(0), min(TICK, due - self._context.clock()))
        self._ticks.modify(next_run_time=utc_now() + wait)

    async def thin(self) -> None:
        try:
            thinned = await self._context.store.write(lambda db: thin(db, self._context.clock()))
        except StoreError as error:
            logger.warning("Old probes were not thinned. %s", error)
        else:
            logger.debug("Thinned %d old probes", thinned)

    async def _tick(self) -> None:
        if self._due and self._due <= self._context.clock():
            self._on_due()
        else:
            self.wake_at(self._due)
