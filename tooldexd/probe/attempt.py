"""Holds the state of one connection, which its transport, handshake and listing share."""

import asyncio
import time
from collections.abc import Awaitable
from dataclasses import dataclass, field, replace

import anyio

from tooldexd.folders import SETTINGS_FILE
from tooldexd.model.probe import Era, ProbeOptions, ProbeResult, Process
from tooldexd.model.status import ProbeStatus, Transport
from tooldexd.probe.failure import Failure, first_cause
from tooldexd.probe.limits import ListingBudget


@dataclass(repr=False)
class ProbeNotes:
    """Collects what a probe learns over all its attempts, however it ends."""

    secrets: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    signed_in: bool = False
    # Those of a stdio server as it answered. If it never did, all that were seen meanwhile.
    processes: dict[Process, None] = field(default_factory=dict)
    # When the listing was complete or had failed. Shutting down is not part of the duration.
    ended_at: float | None = None

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


@dataclass(repr=False)
class Attempt:
    options: ProbeOptions
    transport: Transport
    era: Era
    notes: ProbeNotes
    # The handshake has succeeded.
    opened: bool = False
    budget: ListingBudget = field(default_factory=ListingBudget)
    # What last looked like a reply, since the waiting request was sent.
    last_reply: bytes | bytearray = b""
    list_changed: asyncio.Event = field(default_factory=asyncio.Event)
    _scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    _failure: Failure | None = None
    _result: ProbeResult | None = None

    async def run(self, conversation: Awaitable[None]) -> ProbeResult:
        """Await the conversation until the timeout. Raises unless it reached `succeed`."""
        self._scope.deadline = anyio.current_time() + self.options.timeout
        try:
            with self._scope:
                await conversation
        except Exception as error:
            if not (self._result or self._failure):
                leaf = first_cause(error)
                raise leaf from leaf.__cause__
        finally:
            if not self._result:
                self.notes.ended_at = time.monotonic()
        # The SDK's objects refer to each other and to this one, and so outlive the probe.
        result, self._result = self._result, None
        if result:
            return result
        raise self._failure or self._timeout()

    def extend(self, seconds: float) -> None:
        """Move the deadline, so that a wait of tooldexd's own does not count against the server."""
        self._scope.deadline += seconds

    def abort(self, failure: Failure) -> None:
        """End the attempt from inside a transport, where the SDK would swallow an exception."""
        self._failure = self._failure or failure
        self._scope.cancel()

    def succeed(self, result: ProbeResult) -> None:
        """Keep the result before the connection closes, so that a failed close cannot lose it."""
        self._result = replace(result, transport=self.transport)
        self.notes.ended_at = time.monotonic()

    def _timeout(self) -> Failure:
        step = "list its tools" if self.opened else "answer"
        return Failure(
            ProbeStatus.TIMEOUT,
            f"The server did not {step} within {self.options.timeout:g} s.",
            entry_hint="If it is only slow, raise `timeout` under `[servers.NAME]` in "
            f"{SETTINGS_FILE}, and restart the daemon.",
        )
