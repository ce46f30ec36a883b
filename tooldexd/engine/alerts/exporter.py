"""Puts each new event, and once a day the inventory, in the outbox for an OTLP collector."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from functools import partial

from sqlmodel import Session

from tooldexd.engine.alerts.delivery import FIRST_RETRY_DELAY, DeliveryQueue
from tooldexd.engine.alerts.log_records import event_record, inventory_records, record_id
from tooldexd.engine.context import Context
from tooldexd.engine.problems import log_unexpected_error
from tooldexd.model.errors import StoreError
from tooldexd.model.log_record import LogBatch, LogRecord
from tooldexd.notify.otlp import OtlpChannel
from tooldexd.store.queries import events, outbox
from tooldexd.store.queries.events import EventFilter

# Not the collector's address, so that what waits goes to the new one once that is corrected.
CHANNEL = "otlp"
_PROBLEM_KEY = "otlp records"
INVENTORY_INTERVAL = timedelta(days=1)
# The loop's clock stands still during sleep, so it never waits for a whole interval.
MAX_WAIT = timedelta(hours=1)
MAX_EVENTS_READ = 200
# Well under the 1 MB that a common reverse proxy takes.
MAX_BATCH_CHARACTERS = 256_000


class EventExporter:
    def __init__(self, context: Context, is_scanning: Callable[[], bool]) -> None:
        self._context = context
        self._is_scanning = is_scanning
        channel = OtlpChannel(context.setup, instance_id=record_id(context.key))
        subject = f"A batch of events for {channel.label}"
        self.queue = DeliveryQueue(context, CHANNEL, subject, channel.send, in_order=True)

    async def begin(self) -> None:
        """Leave out the events from before the first start with a collector."""
        await self._context.store.write(
            lambda db: outbox.begin_export(db, CHANNEL, events.latest_id(db))
        )

    async def run(self) -> None:
        """Fill the outbox until cancelled. `queue.run` empties it."""
        while True:
            changed, wait = self._context.change_signal.next_change(), MAX_WAIT
            try:
                await self._enqueue()
                self._context.problems.clear(_PROBLEM_KEY)
            except StoreError:
                wait = FIRST_RETRY_DELAY
            except Exception as error:
                # Scans must go on, and the events stay in the history for a later release to send.
                cause = log_unexpected_error("preparing events for the collector", error)
                self._context.problems.report(_PROBLEM_KEY, cause)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(wait.total_seconds()):
                    await changed.wait()

    async def flush(self) -> None:
        """Try once to deliver all that has happened."""
        await self._enqueue()
        await self.queue.deliver()

    async def _enqueue(self) -> None:
        # Records are made on a reading connection, so that no scan waits for that.
        while change := await asyncio.to_thread(self._next_records, self._is_scanning()):
            await self._context.store.write(change)
            self.queue.wake()

    def _next_records(self, is_scanning: bool) -> partial[None] | None:
        """Return the transaction that stores the records which are due, if any are."""
        context, now = self._context, self._context.clock()
        with context.store.read() as db:
            position = outbox.export_position(db, CHANNEL)
            last_id, inventory_at = position.last_event_id, position.inventory_at
            page = events.page(
                db, EventFilter(), cursor=last_id, newest_first=False, limit=MAX_EVENTS_READ
            )
            if page:
                records = [event_record(db, context.key, event) for event, _ in page]
                return partial(self._store, records, last_event_id=page[-1][0].id)
            is_recent = inventory_at and timedelta(0) <= now - inventory_at < INVENTORY_INTERVAL
            if is_recent or is_scanning:
                return None
            # During an outage, the days' inventories would only pile up.
            if any(oldest.attempts for oldest in outbox.waiting(db, CHANNEL, 1)):
                return None
            records = list(inventory_records(db, context.key, now))
            return partial(self._store, records, inventory_at=now)

    def _store(self, records: list[LogRecord], db: Session, **position: object) -> None:
        for batch in _batches(records):
            self.queue.add(db, batch)
        outbox.export_position(db, CHANNEL).sqlmodel_update(position)


def _batches(records: Iterable[LogRecord]) -> Iterator[LogBatch]:
    batch: list[LogRecord] = []
    size = 0
    for record in records:
        length = len(repr(record))
        if batch and size + length > MAX_BATCH_CHARACTERS:
            yield LogBatch(tuple(batch))
            batch, size = [], 0
        batch.append(record)
        size += length
    if batch:
        yield LogBatch(tuple(batch))
