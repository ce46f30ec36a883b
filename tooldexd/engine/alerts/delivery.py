"""Delivers one channel's messages from the outbox, each until the channel has taken it."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from typing import Any

from sqlmodel import Session

from tooldexd.engine.context import Context
from tooldexd.engine.problems import log_unexpected_error
from tooldexd.model.alert import Alert
from tooldexd.model.errors import StoreError
from tooldexd.model.log_record import LogBatch
from tooldexd.notify.channel import DeliveryError, PartlyRejected, Rejected
from tooldexd.store.queries import outbox
from tooldexd.store.tables import OutboxRow

logger = logging.getLogger(__name__)

FIRST_RETRY_DELAY = timedelta(seconds=5)
MAX_RETRY_DELAY = timedelta(minutes=30)
# By then it is outdated, and the change itself is still in `status`. The attempts are counted too,
# so that neither a holiday nor a clock that jumps can use up an alert's time.
MAX_ALERT_AGE = timedelta(days=7)
MIN_ATTEMPTS = 50
# About an hour and a half, since a gateway that is set up wrongly can pass for the receiver.
MIN_ATTEMPTS_IF_REJECTED = 10


class DeliveryQueue:
    def __init__(
        self,
        context: Context,
        name: str,
        subject: str,
        send: Callable[[Any], Awaitable[None]],
        *,
        in_order: bool = False,
    ) -> None:
        """Build the queue. With `in_order`, no message overtakes another, and none gets too old.

        `subject` names one message for the user, as in "An alert to the desktop".
        """
        self.name = name
        self._context = context
        self._subject = subject
        self._send = send
        self._in_order = in_order
        self._wake_up = asyncio.Event()

    def add(self, db: Session, message: Alert | LogBatch) -> None:
        """Store a message. Call `wake` once that is committed."""
        now = self._context.clock()
        outbox.add(db, OutboxRow(channel=self.name, message=message, created_at=now, due_at=now))

    def wake(self) -> None:
        self._wake_up.set()

    async def run(self) -> None:
        """Deliver messages until cancelled."""
        due_only = False
        while True:
            self._wake_up.clear()
            try:
                wait = await self.deliver(due_only=due_only)
            except StoreError:
                wait = FIRST_RETRY_DELAY
            due_only = True
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None if wait is None else wait.total_seconds()):
                    await self._wake_up.wait()

    async def deliver(self, *, due_only: bool = False) -> timedelta | None:
        """Try the messages, oldest first, and return the time until the next retry."""
        while True:
            due = [r for r in self._waiting() if not (due_only and self._time_until_due(r))]
            outcomes = [await self._attempt(row) for row in due]
            if not (self._in_order and any(outcomes)):
                break
        if not (left := self._waiting()):
            self._context.problems.clear(self.name)
        return min(map(self._time_until_due, left), default=None)

    def _waiting(self) -> Sequence[OutboxRow]:
        with self._context.store.read() as db:
            return outbox.waiting(db, self.name, 1 if self._in_order else None)

    def _time_until_due(self, row: OutboxRow) -> timedelta:
        wait = row.due_at - self._context.clock()
        # Longer than any retry means that the clock was set back.
        return wait if timedelta(0) < wait <= MAX_RETRY_DELAY and row.attempts else timedelta(0)

    async def _attempt(self, row: OutboxRow) -> bool:
        """Send a message once, and return whether it has left the outbox."""
        context = self._context
        try:
            await self._send(row.message)
        except Exception as error:
            if not self._gives_up(row, error):
                await self._postpone(row, error)
                return False
            logger.warning("%s was given up after %d tries.", self._subject, row.attempts + 1)
            if isinstance(error, Rejected):
                # It stays in `status` until a restart, since later messages do not make up for it.
                lost = f"{self._subject}, of {row.created_at:%Y-%m-%d %H:%M} UTC, was given up."
                context.problems.report(f"{self.name} lost", f"{lost} {error}")
        await self._remove(row)
        return True

    def _gives_up(self, row: OutboxRow, error: Exception) -> bool:
        if isinstance(error, Rejected):
            is_repeated = row.error == str(error) and row.attempts >= MIN_ATTEMPTS_IF_REJECTED
            return is_repeated or isinstance(error, PartlyRejected)
        is_old = self._context.clock() > row.created_at + MAX_ALERT_AGE
        return not self._in_order and is_old and row.attempts >= MIN_ATTEMPTS

    async def _postpone(self, row: OutboxRow, error: Exception) -> None:
        context, is_expected = self._context, isinstance(error, DeliveryError)
        cause = str(error) if is_expected else log_unexpected_error("delivering a message", error)
        context.problems.report(self.name, f"{self._subject} waits. {cause}")
        due = context.clock() + min(MAX_RETRY_DELAY, FIRST_RETRY_DELAY * 2 ** min(row.attempts, 16))
        await context.store.write(lambda db: outbox.postpone(db, row.id, due, cause))

    async def _remove(self, row: OutboxRow) -> None:
        """Remove a message from the outbox, until that works, or it would be sent again."""
        while True:
            with contextlib.suppress(StoreError):
                return await self._context.store.write(lambda db: outbox.remove(db, [row.id]))
            await asyncio.sleep(FIRST_RETRY_DELAY.total_seconds())
