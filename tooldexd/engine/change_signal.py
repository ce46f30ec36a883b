"""Wakes listeners when the state changes. It queues nothing, so a slow listener costs nothing."""

import asyncio
from collections.abc import AsyncIterator


class ChangeSignal:
    def __init__(self) -> None:
        self.count = 0
        self._next = asyncio.Event()
        self._closed = False

    def notify(self) -> None:
        self.count += 1
        self._next.set()
        self._next = asyncio.Event()

    def close(self) -> None:
        self._closed = True
        self.notify()

    def next_change(self) -> asyncio.Event:
        """Return an event that the next change sets."""
        return self._next

    async def changes(self) -> AsyncIterator[int]:
        """Yield the change count at once, and again whenever it has grown."""
        while not self._closed:
            waited_for = self._next
            yield self.count
            await waited_for.wait()
