"""Puts the alert of each scan in the outbox, once for each channel."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from sqlmodel import Session

from tooldexd.engine.alerts.compose import compose
from tooldexd.engine.alerts.delivery import DeliveryQueue
from tooldexd.engine.context import Context
from tooldexd.judging.same_change import notice_key
from tooldexd.notify.channel import Channel
from tooldexd.store.queries import outbox


class Dispatcher:
    def __init__(self, context: Context, channels: Sequence[Channel]) -> None:
        self._context = context
        self.queues = [
            DeliveryQueue(context, context.key.digest(c.identity), f"An alert to {c.label}", c.send)
            for c in channels
        ]

    async def enqueue(self, finish_scans: Callable[[Session], None] = lambda db: None) -> None:
        """Run `finish_scans`, and queue an alert for finished scans in the same transaction."""

        def compose_and_enqueue(db: Session) -> bool:
            finish_scans(db)
            if not (notices := outbox.take_notices(db)):
                return False
            alert = compose(notices, self._context.url, partial(notice_key, db))
            for queue in self.queues:
                queue.add(db, alert)
            return True

        if await self._context.store.write(compose_and_enqueue):
            for queue in self.queues:
                queue.wake()

    async def run(self) -> None:
        """Deliver alerts until cancelled.

        Each channel has its own task, so that a slow receiver delays nothing else.
        """
        await asyncio.gather(*(queue.run() for queue in self.queues))

    async def flush(self) -> None:
        """Try once to deliver all that waits."""
        await asyncio.gather(*(queue.deliver() for queue in self.queues))
