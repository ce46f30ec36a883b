"""Probes one launch. It is cheap to import, since the SDK is loaded on first use."""

import asyncio
import logging
import time
import traceback
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tooldexd.folders import SETTINGS_FILE
from tooldexd.model.entry import Launch
from tooldexd.model.probe import ProbeOptions, ProbeResult
from tooldexd.model.status import ProbeStatus, Transport
from tooldexd.probe.attempt import ProbeNotes
from tooldexd.probe.failure import Failure, first_cause
from tooldexd.probe.results import failure_result, scrubbed
from tooldexd.probe.sdk import ModuleLoader
from tooldexd.probe.stdio import StdioProbe

logger = logging.getLogger(__name__)


class Prober:
    def __init__(self, oauth_folder: Path) -> None:
        self._oauth_folder = oauth_folder
        self._loader = ModuleLoader()

    async def probe(
        self, launch: Launch, options: ProbeOptions, environ: Mapping[str, str]
    ) -> ProbeResult:
        """Probe a launch.

        It raises only on cancellation, and leaves no process behind either way.
        """
        started = time.monotonic()
        notes = ProbeNotes()
        try:
            result = await self._run(launch, options, environ, notes)
        except Failure as failure:
            result = failure_result(failure)
        except Exception as error:
            result = failure_result(_unexpected(first_cause(error)))
        result = replace(
            result,
            duration_ms=round(((notes.ended_at or time.monotonic()) - started) * 1000),
            signed_in=notes.signed_in,
            processes=tuple(notes.processes),
            warnings=(*notes.warnings, *result.warnings),
        )
        return await asyncio.to_thread(scrubbed, result, launch, notes.secrets, environ)

    async def _run(
        self, launch: Launch, options: ProbeOptions, environ: Mapping[str, str], notes: ProbeNotes
    ) -> ProbeResult:
        if launch.transport is Transport.STDIO:
            return await StdioProbe(launch, environ, notes, self._loader).run(options)
        await self._loader.load("tooldexd.probe.remote")
        from tooldexd.probe.remote import probe_remote

        return await probe_remote(launch, options, environ, notes, self._oauth_folder)


def _unexpected(error: BaseException) -> Failure:
    # The exception's own text is left out of the log, where nothing would scrub it.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.debug("A probe failed with %s:\n%s", type(error).__name__, frames)
    return Failure(
        ProbeStatus.PROTOCOL_ERROR,
        f"The probe failed in an unexpected way ({type(error).__name__}).",
        entry_hint=f"To have the log say where, set `debug = true` in {SETTINGS_FILE}, and restart "
        "the daemon.",
    )
