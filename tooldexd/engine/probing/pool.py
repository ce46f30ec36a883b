"""Runs probes under the concurrency limit, one at a time for each launch."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from sqlmodel import Session

from tooldexd.analysis.fingerprint import fingerprint
from tooldexd.engine.config.resolve import NetworkUse
from tooldexd.engine.context import Context, candidates
from tooldexd.engine.probing.gate import ProbeReason, may_start
from tooldexd.engine.probing.planner import Candidate
from tooldexd.engine.probing.results import ResultWriter
from tooldexd.engine.probing.suspension import unless_suspended
from tooldexd.engine.scan import Scan
from tooldexd.model.package import PackageState
from tooldexd.model.probe import ProbeOptions, ProbeResult
from tooldexd.model.surface import Surface
from tooldexd.probe.prober import Prober
from tooldexd.store.queries import flags, servers, surfaces
from tooldexd.store.queries.flags import Flag

logger = logging.getLogger(__name__)

# A probe that the daemon's suspension cut short is repeated. After this many, the result stands.
MAX_REPEATS = 8
# After sleep, the network takes a few seconds to come back.
RECONNECT_SECONDS = 4.0


@dataclass(slots=True)
class _LaunchQueue:
    """Makes the probes of one launch take turns, since a server may not tolerate a second copy."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    users: int = 0
    # When the last probe began that ran the command as written, and whose result was stored.
    last_started_at: float = float("-inf")


class Pool:
    def __init__(self, context: Context, on_install_change: Callable[[], None]) -> None:
        self._context = context
        self._results = ResultWriter(context, on_install_change)
        self._prober = Prober(context.setup.folders.oauth)
        self._slots = asyncio.Semaphore(context.setup.settings.concurrency)
        self._queues: dict[str, _LaunchQueue] = {}
        self.waiting: Counter[str] = Counter()
        self.probing: Counter[str] = Counter()

    @property
    def busy(self) -> frozenset[str]:
        return frozenset(self._queues)

    def enter(self, launch: str, entry_ids: Collection[str]) -> None:
        """Count the launch as busy from now until `probe`, which must follow, returns."""
        self._queues.setdefault(launch, _LaunchQueue()).users += 1
        self.waiting.update(entry_ids)

    async def probe(self, scan: Scan, launch: str, entry_ids: Collection[str]) -> None:
        """Probe a launch and store the result. Raises StoreError if it could not be stored."""
        queue, planned_at = self._queues[launch], time.monotonic()
        try:
            async with queue.lock:
                # Requests that piled up behind one probe share the next.
                if queue.last_started_at < planned_at:
                    await self._probe_and_store(scan, launch, entry_ids, queue)
        finally:
            self.waiting -= Counter(entry_ids)
            queue.users -= 1
            if not queue.users:
                del self._queues[launch]

    async def _probe_and_store(
        self, scan: Scan, launch: str, entry_ids: Collection[str], queue: _LaunchQueue
    ) -> None:
        context = self._context
        was_suspended = False
        for repeats_left in range(MAX_REPEATS, -1, -1):
            async with self._slots:
                await context.state_guard.verify()
                with context.store.read() as db:
                    sharing = self._entries_sharing(db, launch)
                    # Trust may have been withdrawn, or the file changed, during the wait.
                    asked = (each for each in sharing if each.id in entry_ids)
                    if not (wanted := [c for c in asked if self._passes_gate(db, scan, c)]):
                        return
                    known_tools = surfaces.current_tool_names(db, [each.id for each in sharing])
                installed = _install_to_start(scan, wanted)
                if installed and await self._results.is_outdated(wanted[0], installed):
                    return
                started_at, started_on = time.monotonic(), time.time()
                run = partial(self._run, sharing, known_tools, installed)
                result = await (unless_suspended(run) if repeats_left else run())
            if result and not (was_suspended and result.unreachable and repeats_left):
                if installed:
                    await self._results.store_installed(scan, sharing, result, installed)
                else:
                    await self._results.store_as_written(scan, sharing, result, started_on)
                    queue.last_started_at = started_at
                return
            was_suspended = True
            logger.debug("The probe of %s is repeated, since the daemon was suspended", entry_ids)
            if sharing[0].resolved.needs is NetworkUse.NETWORK:
                await asyncio.sleep(RECONNECT_SECONDS)

    def _entries_sharing(self, db: Session, launch: str) -> list[Candidate]:
        """Return every entry that the result can serve, as one more costs no further start."""
        config, settled = self._context.config, self._context.settled
        ids = [key for key, each in config.entries.items() if each.launch_digest == launch]
        found = candidates(servers.by_ids(db, ids), config, settled)
        return [c for c in found if may_start(c.policy, c.health, ProbeReason.NAMED)]

    def _passes_gate(self, db: Session, scan: Scan, candidate: Candidate) -> bool:
        reason = scan.reason_for(candidate.id)
        if reason is None or (reason is ProbeReason.UNATTENDED and flags.since(db, Flag.PAUSED)):
            return False
        return may_start(candidate.policy, candidate.health, reason)

    async def _run(
        self,
        sharing: Sequence[Candidate],
        known_tools: frozenset[str],
        installed: PackageState | None,
    ) -> ProbeResult:
        ids, first = [each.id for each in sharing], sharing[0].resolved
        launch, environ = first.launch, self._context.config.machine.environ
        assert launch is not None
        earlier = [c.health for c in sharing if c.health and c.health.launch == first.launch_digest]
        options = ProbeOptions(
            timeout=max(each.resolved.timeout for each in sharing),
            settle=max(each.resolved.settle for each in sharing),
            era=earlier[0].era if earlier else None,
            transport=earlier[0].transport if earlier else None,
            known_tools=known_tools,
            program=installed.install.program if installed and installed.install else None,
        )
        self.probing.update(ids)
        self._context.change_signal.notify()
        try:
            result = await self._prober.probe(launch, options, environ)
            if result.surface and self._differs_from_bare(ids, result.surface):
                again = replace(options, bare=True, era=result.era, transport=result.transport)
                bare = await self._prober.probe(launch, again, environ)
                result = replace(result, bare=bare if bare.surface else None)
        finally:
            self.probing -= Counter(ids)
        logger.debug("Probed %s: %s in %d ms", ids, result.status, result.duration_ms)
        return result

    def _differs_from_bare(self, ids: Collection[str], surface: Surface) -> bool:
        """Say whether the tools are not those that an earlier release's bare probe last saw.

        Only one more such probe tells a change from a tool that is shown to capable clients alone.
        """
        with self._context.store.read() as db:
            stored = surfaces.bare_fingerprints(db, ids)
        return bool(
            stored and stored != {fingerprint(Surface(surface.tools, surface.instructions))}
        )


def _install_to_start(scan: Scan, wanted: Sequence[Candidate]) -> PackageState | None:
    """Return the install to start in a runner's place, or None to run the command as written."""
    for each in wanted:
        is_asked = scan.reason_for(each.id) is not ProbeReason.UNATTENDED
        if is_asked or not each.policy.installed_program(each.health):
            return None
    return wanted[0].policy.package_state(wanted[0].health)
