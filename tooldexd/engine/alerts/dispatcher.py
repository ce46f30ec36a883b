"""Moves alerts through the outbox: each is kept until its channel has taken it."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial

from sqlmodel import Session

from tooldexd.engine.alerts.compose import compose
from tooldexd.engine.context import Context
from tooldexd.engine.problems import log_unexpected_error
from tooldexd.judging.same_change import notice_key
from tooldexd.model.errors import StoreError
from tooldexd.notify.channel import Channel, DeliveryError
from tooldexd.store.queries import outbox
from tooldexd.store.tables import OutboxRow

logger = logging.getLogger(__name__)

FIRST_RETRY_DELAY = timedelta(seconds=5)
MAX_RETRY_DELAY = timedelta(minutes=30)
# By then it is outdated, and the change itself is still in `status`. The attempts are counted too,
# so that neither a holiday nor a clock that jumps can use up an alert's time.
MAX_ALERT_AGE = timedelta(days=7)
MIN_ATTEMPTS = 50


class Dispatcher:
    def __init__(self, context: Context, channels: Sequence[Channel]) -> None:
        self._context = context
        self._channels = {context.key.digest(channel.identity): channel for channel in channels}
        self._wake_ups = {name: asyncio.Event() for name in self._channels}

    async def enqueue(self, finish_scans: Callable[[Session], None] = lambda db: None) -> None:
        """Run `finish_scans`, and queue an alert for finished scans in the same transaction."""

        def compose_and_enqueue(db: Session) -> bool:
            finish_scans(db)
            notices, now = outbox.take_notices(db), self._context.clock()
            if not notices:
                return False
            alert = compose(notices, self._context.url, partial(notice_key, db))
            for name in self._channels:
                outbox.add(db, OutboxRow(channel=name, alert=alert, created_at=now, due_at=now))
            return True

        if await self._context.store.write(compose_and_enqueue):
            for wake_up in self._wake_ups.values():
                wake_up.set()

    async def run(self) -> None:
        """Deliver alerts until cancelled.

        Each channel has its own task, so that a slow receiver delays nothing else.
        """
        await asyncio.gather(*map(self._run_channel, self._channels))

    async def flush(self) -> None:
        """Try once to deliver all that waits."""
        await asyncio.gather(*map(self._deliver, self._channels))

    async def _run_channel(self, name: str) -> None:
        due_only = False
        while True:
            self._wake_ups[name].clear()
            try:
                wait = await self._deliver(name, due_only=due_only)
            except StoreError:
                wait = FIRST_RETRY_DELAY
            due_only = True
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None if wait is None else wait.total_seconds()):
                    await self._wake_ups[name].wait()

    async def _deliver(self, name: str, *, due_only: bool = False) -> timedelta | None:
        """Try a channel's alerts, oldest first, and return the time until the next retry."""
        for row in self._waiting(name):
            if not due_only or self._time_until_due(row) == timedelta(0):
                await self._attempt(self._channels[name], row)
        if not (left := self._waiting(name)):
            self._context.problems.clear(name)
        return min(map(self._time_until_due, left), default=None)

    def _waiting(self, name: str) -> list[OutboxRow]:
        with self._context.store.read() as db:
            return [row for row in outbox.waiting(db) if row.channel == name]

    def _time_until_due(self, row: OutboxRow) -> timedelta:
        wait = row.due_at - self._context.clock()
        # Longer than any retry means that the clock was set back.
        return wait if timedelta(0) < wait <= MAX_RETRY_DELAY and row.attempts else timedelta(0)

    async def _attempt(self, channel: Channel, row: OutboxRow) -> None:
        context = self._context
        error = await _try_send(channel, row)
        is_old = context.clock() > row.created_at + MAX_ALERT_AGE
        if error is None:
            await self._remove(row)
        elif is_old and row.attempts >= MIN_ATTEMPTS:
            logger.warning("Gave up an alert to %s after %d tries.", channel.label, row.attempts)
            await self._remove(row)
        else:
            context.problems.report(row.channel, f"An alert to {channel.label} waits. {error}")
            due = context.clock() + min(
                MAX_RETRY_DELAY, FIRST_RETRY_DELAY * 2 ** min(row.attempts, 16)
            )
            await context.store.write(lambda db: outbox.postpone(db, row.id, due, error))

    async def _remove(self, row: OutboxRow) -> None:
        """Remove an alert from the outbox, retrying until that works, or it would be sent again."""
        while True:
            with contextlib.suppress(StoreError):
                return await self._context.store.write(lambda db: outbox.remove(db, [row.id]))
            await asyncio.sleep(FIRST_RETRY_DELAY.total_seconds())


async def _try_send(channel: Channel, row: OutboxRow) -> str | None:
    try:
        await channel.send(row.alert)
    except DeliveryError as error:
        return str(error)
    except Exception as error:
        return log_unexpected_error("sending an alert", error)
    return None
