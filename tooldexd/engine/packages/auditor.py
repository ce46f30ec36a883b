"""Checks the packages that servers run against OSV, on request or daily."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from importlib import import_module
from typing import TYPE_CHECKING

from sqlmodel import Session

from tooldexd.engine.alerts.dispatcher import Dispatcher
from tooldexd.engine.context import Context
from tooldexd.engine.journal import Journal
from tooldexd.engine.packages.malware import LOOK_BACK, report_all_malware
from tooldexd.engine.problems import log_unexpected_error
from tooldexd.judging.audits import AUDIT_INTERVAL, releases_to_check
from tooldexd.model.advisory import Advisory
from tooldexd.model.errors import StoreError
from tooldexd.model.package import Release
from tooldexd.model.state import Trigger
from tooldexd.store.queries import advisories, flags, packages, scans
from tooldexd.store.queries.flags import Flag

if TYPE_CHECKING:
    from tooldexd.packages.osv import Osv

RETRY_DELAY = timedelta(minutes=15)
# Timers stand still while a laptop sleeps, so the clock is read at least this often.
WAKE_UP_SECONDS = 60.0
# A scan stores one package after another, and one request can ask about them all.
GATHER_SECONDS = 0.5
MAX_FETCHES_AT_ONCE = 8
_PROBLEM_KEY = "audit"


@dataclass(slots=True)
class _Answers:
    """Collects what OSV has said, which is kept even if a later request fails."""

    listed: dict[Release, dict[str, str]] = field(default_factory=dict)
    fetched: list[Advisory] = field(default_factory=list)


class Auditor:
    def __init__(self, context: Context, dispatcher: Dispatcher) -> None:
        self._context = context
        self._dispatcher = dispatcher
        self._lock = asyncio.Lock()

    async def run(self) -> None:
        """Check each new package, and each again once its answer is a day old."""
        context, last_id, due = self._context, None, self._context.clock()
        while True:
            changed = context.change_signal.next_change()
            with contextlib.suppress(StoreError):
                with context.store.read() as db:
                    newest = packages.last_id(db)
                # Further ahead than the delay means that the clock was set back.
                if newest != last_id or not timedelta(0) < due - context.clock() <= RETRY_DELAY:
                    await self.audit(Trigger.SCHEDULE)
                    last_id, due = newest, context.clock() + RETRY_DELAY
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(WAKE_UP_SECONDS):
                    await changed.wait()
            await asyncio.sleep(GATHER_SECONDS)

    async def audit(self, trigger: Trigger) -> str | None:
        """Ask OSV and store its answers. Returns why the check is incomplete, if it is."""
        context = self._context
        async with self._lock:
            wanted, known = await asyncio.to_thread(self._wanted, trigger)
            if not wanted and trigger is Trigger.SCHEDULE:
                return None
            answers = _Answers()
            error = await self._ask(wanted, known, answers) if wanted else None
            await self._dispatcher.enqueue(lambda db: self._store(db, trigger, answers, error))
        if error and context.setup.settings.advisories:
            context.problems.report(_PROBLEM_KEY, f"Packages are not checked against OSV. {error}")
        else:
            context.problems.clear(_PROBLEM_KEY)
        context.change_signal.notify()
        return error

    def _wanted(self, trigger: Trigger) -> tuple[list[Release], dict[str, Advisory]]:
        context, now = self._context, self._context.clock()
        with context.store.read() as db:
            periods = packages.periods(db, now - LOOK_BACK)
            releases = releases_to_check(db, periods, context.setup.settings.advisories_skip).asked
            is_all = trigger is not Trigger.SCHEDULE or flags.since(db, Flag.AUDIT_FAILED)
            checked = {} if is_all else advisories.checked_at(db)
            fresh = {key for key, at in checked.items() if abs(now - at) < AUDIT_INTERVAL}
            wanted = sorted(releases - fresh)
            return wanted, advisories.by_id(db) if wanted else {}

    async def _ask(
        self, wanted: Sequence[Release], known: Mapping[str, Advisory], answers: _Answers
    ) -> str | None:
        # The HTTP client is slow to import, and most daemons never need it for this.
        await asyncio.to_thread(import_module, "tooldexd.packages.osv")
        from tooldexd.packages.osv import MAX_QUERIES, OsvError, connect

        context, error = self._context, None
        try:
            async with connect(
                context.setup.settings.osv_url, context.config.machine.environ
            ) as osv:
                for start in range(0, len(wanted), MAX_QUERIES):
                    answers.listed |= await osv.query(wanted[start : start + MAX_QUERIES])
                await _fetch(osv, known, answers)
        except* OsvError as errors:
            error = str(errors.exceptions[0])
        except* Exception as errors:
            error = log_unexpected_error("asking OSV", errors.exceptions[0])
        return error

    def _store(self, db: Session, trigger: Trigger, answers: _Answers, error: str | None) -> None:
        now = self._context.clock()
        listed = {name for ids in answers.listed.values() for name in ids}
        # An id alone still says that there is an advisory, and whether it is about malware.
        bare = listed - advisories.by_id(db).keys() - {each.id for each in answers.fetched}
        advisories.save(db, answers.listed, [*answers.fetched, *map(Advisory, bare)], now)
        flags.set_flag(db, Flag.AUDIT_FAILED, now if error else None)
        journal = Journal(db, now, trigger)
        report_all_malware(journal)
        if journal.scan_id:
            scans.finish(db, journal.scan_id, now)


async def _fetch(osv: "Osv", known: Mapping[str, Advisory], answers: _Answers) -> None:
    """Fetch the listed advisories that are new or modified."""
    slots = asyncio.Semaphore(MAX_FETCHES_AT_ONCE)

    async def fetch(advisory_id: str, modified: str) -> None:
        async with slots:
            answers.fetched.append(await osv.advisory(advisory_id, modified))

    listed = {name: modified for ids in answers.listed.values() for name, modified in ids.items()}
    async with asyncio.TaskGroup() as tasks:
        for name, modified in listed.items():
            if not (modified and name in known and known[name].modified == modified):
                tasks.create_task(fetch(name, modified))
