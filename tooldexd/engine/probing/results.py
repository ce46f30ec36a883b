"""Stores the result of a probe for the entries that share it, with the code that it ran."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlmodel import Session

from tooldexd.engine.config.programs import file_stamps
from tooldexd.engine.context import Context
from tooldexd.engine.journal import Journal
from tooldexd.engine.packages.identity import Identity, identify
from tooldexd.engine.probing.compare import Comparer
from tooldexd.engine.probing.planner import Candidate
from tooldexd.engine.probing.record import record
from tooldexd.engine.problems import log_unexpected_error
from tooldexd.engine.scan import Scan
from tooldexd.model.errors import StoreError
from tooldexd.model.package import PackageState
from tooldexd.model.probe import ProbeResult
from tooldexd.model.state import Health
from tooldexd.model.status import ProbeStatus
from tooldexd.store.queries import packages, servers, statuses
from tooldexd.store.tables import ServerRow

# More would only share the interpreter, and take the threads that read the config files.
MAX_JUDGED_AT_ONCE = 2
# The rules can be edited while a listing is judged. Judging it again by them reuses its diff.
MAX_JUDGING_ROUNDS = 3


class ResultWriter:
    def __init__(self, context: Context, on_install_change: Callable[[], None]) -> None:
        """Build the writer. It calls back when an install is to be read or watched anew."""
        self._context = context
        self._on_install_change = on_install_change
        self._judging = asyncio.Semaphore(MAX_JUDGED_AT_ONCE)

    async def is_outdated(self, entry: Candidate, state: PackageState) -> bool:
        """Read an install afresh, and ask for a scan if it is no longer what is stored.

        The watched files need not show it: an installer writes its lock last.
        """
        launch, has_changed = entry.resolved.launch, self._context.installs.has_changed
        assert launch is not None
        if is_outdated := await asyncio.to_thread(has_changed, entry.launch, launch, state):
            self._on_install_change()
        return is_outdated

    async def store_installed(
        self, scan: Scan, sharing: Sequence[Candidate], result: ProbeResult, state: PackageState
    ) -> None:
        """Store a probe of an installed program, unless a client changed the install meanwhile."""
        if await self.is_outdated(sharing[0], state):
            return
        # An entry for which other code is stored, or none, waits for a probe of its own.
        states = ((each, each.policy.package_state(each.health)) for each in sharing)
        alike = [each for each, own in states if own and own.code_id == state.code_id]
        with self._context.store.read() as db:
            code = packages.load_code(db, state.code_id)
        await self._store(scan, alike, result, Identity(code, state.install))

    async def store_as_written(
        self, scan: Scan, sharing: Sequence[Candidate], result: ProbeResult, started_on: float
    ) -> None:
        """Store a probe of the command as written. `started_on` is from the system's clock."""
        launch, environ = sharing[0].resolved.launch, self._context.config.machine.environ
        ran = None
        try:
            if launch:
                ran = await identify(launch, environ, result, started_on)
        except Exception as error:
            # Not knowing the package is no reason to lose the listing.
            log_unexpected_error("reading an install", error)
        await self._store(scan, sharing, result, ran)
        if ran and ran.install:
            self._on_install_change()

    async def _store(
        self,
        scan: Scan,
        sharing: Sequence[Candidate],
        result: ProbeResult,
        ran: Identity | None,
    ) -> None:
        context = self._context
        try:
            comparer = Comparer(result, context.key)
            if result.surface:
                async with self._judging:
                    await asyncio.to_thread(self._judge, sharing, comparer, has_code=bool(ran))
            await context.write(lambda db: self._record(db, scan, sharing, result, ran, comparer))
        except StoreError:
            raise
        except Exception as error:
            failure = ProbeResult(
                ProbeStatus.PROTOCOL_ERROR, error=log_unexpected_error("storing a list", error)
            )
            await context.write(lambda db: self._record(db, scan, sharing, failure, None))

    def _judge(self, sharing: Sequence[Candidate], comparer: Comparer, *, has_code: bool) -> None:
        """Do the slow part of storing a listing, on a connection that no other write waits for."""
        for _ in range(MAX_JUDGING_ROUNDS):
            judged = comparer.verdict_count
            with self._context.store.read() as db:
                for server in servers.by_ids(db, [each.id for each in sharing]):
                    comparer.prepare(db, server, has_code=has_code)
            if comparer.verdict_count == judged:
                return

    def _record(
        self,
        db: Session,
        scan: Scan,
        sharing: Sequence[Candidate],
        result: ProbeResult,
        ran: Identity | None,
        comparer: Comparer | None = None,
    ) -> None:
        context = self._context
        journal = Journal(db, context.clock(), scan.trigger, scan.id)
        probed = {each.id: each.resolved for each in sharing}
        rows = servers.by_ids(db, probed)
        for server in rows:
            resolved, policy, before = probed[server.id], server.policy, server.health
            # The result says nothing of an entry that changed while it was being probed.
            if server.present and not policy.barred and policy.launch == resolved.launch_digest:
                threshold = context.setup.settings.notify_threshold
                record(journal, server, resolved, result, threshold, context.key, ran, comparer)
                _mark_rebuilt(server, before, context.key.digest(file_stamps(resolved.programs)))
        statuses.record(db, rows, journal.now)


def _mark_rebuilt(server: ServerRow, before: Health | None, programs_now: str) -> None:
    """Mark a program that changed during its probe to be probed again, as it may be mid-edit.

    If that happens twice in a row, it builds itself at each start, and would be probed without end.
    """
    if (health := server.health) and health.programs != programs_now:
        programs = programs_now if before and before.rebuilt else health.programs
        server.health = replace(health, programs=programs, rebuilt=True)
