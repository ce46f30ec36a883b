"""Tracks one requested scan, from the request to its end."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection

from tooldexd.engine.probing.gate import ProbeReason
from tooldexd.model.errors import TooldexError
from tooldexd.model.state import Trigger


class Scan:
    def __init__(
        self,
        trigger: Trigger,
        reason: ProbeReason | None = ProbeReason.UNATTENDED,
        just_trusted: Collection[str] = (),
        in_use: Collection[str] = (),
    ) -> None:
        """Create a request for a scan.

        `reason` holds for all entries but those in `named`. With None, only those are probed.
        `in_use` has the entries that a client is starting.
        """
        self.trigger = trigger
        self.reason = reason
        self.named = dict.fromkeys(just_trusted, ProbeReason.JUST_TRUSTED)
        self.in_use = in_use
        self.asked_at = time.monotonic()
        # None until it is planned, and afterwards if it had nothing to record.
        self.id: int | None = None
        self.planned: tuple[str, ...] = ()
        self._error: TooldexError | None = None
        self._begun = asyncio.Event()
        self._ended = asyncio.Event()
        self._probed: asyncio.Queue[Collection[str] | None] = asyncio.Queue()

    def reason_for(self, entry_id: str) -> ProbeReason | None:
        return self.named.get(entry_id, self.reason)

    async def begun(self) -> None:
        """Wait until the config files have been read and stored, and the probes planned."""
        await self._begun.wait()
        self._raise_error()

    async def ended(self) -> None:
        await self._ended.wait()
        self._raise_error()

    async def probed(self) -> AsyncIterator[Collection[str]]:
        """Yield the ids of planned entries as their shared result is stored, to one reader only."""
        while (entry_ids := await self._probed.get()) is not None:
            yield entry_ids
        self._raise_error()

    def begin(self, scan_id: int | None, planned: Collection[str]) -> None:
        self.id, self.planned = scan_id, tuple(planned)
        self._begun.set()

    def mark_probed(self, entry_ids: Collection[str]) -> None:
        self._probed.put_nowait(entry_ids)

    def end(self, error: TooldexError | None = None) -> None:
        if not self._ended.is_set():
            self._error = error
            self._begun.set()
            self._ended.set()
            self._probed.put_nowait(None)

    def _raise_error(self) -> None:
        if self._error:
            raise self._error
