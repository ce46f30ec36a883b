"""Calls back whenever a config file or a watched program may have changed."""

import asyncio
import errno
import logging
from collections.abc import Callable

from tooldexd.engine.config.file_events import file_events
from tooldexd.engine.config.poller import Poller
from tooldexd.engine.config.watch_plan import Recheck, WatchPlan
from tooldexd.engine.problems import ProblemTracker

logger = logging.getLogger(__name__)

POLL_SECONDS = 2.0
# A folder that vanished, or a neighbour whose name is not UTF-8, ends a watch now and then.
RESTART_SECONDS = 0.2
_TRANSIENT = (errno.ENOTDIR, errno.EILSEQ)
_AT_LIMIT = (errno.ENOSPC, errno.EMFILE)
_PROBLEM_KEY = "watcher"


class Watcher:
    def __init__(
        self,
        platform: str,
        recheck: Callable[[set[str]], Recheck],
        on_change: Callable[[], None],
        problems: ProblemTracker,
    ) -> None:
        """Build the watcher. `recheck` blocks, and says whether some changed paths matter."""
        self._events = file_events(platform)
        self._recheck = recheck
        self._on_change = on_change
        self._problems = problems
        self._plan = WatchPlan()
        self._outdated = asyncio.Event()
        self._has_polled_folders = asyncio.Event()
        self._touched: set[str] = set()
        self._has_touched = asyncio.Event()

    def follow(self, plan: WatchPlan) -> None:
        if plan.folders != self._plan.folders:
            self._outdated.set()
        elif not plan.paths <= self._plan.paths:
            # Until now a change to the new paths was filtered out.
            self._on_change()
        self._plan = plan
        if plan.polled:
            self._has_polled_folders.set()

    async def poll(self) -> None:
        """Check the plan's polled folders. Until there are any, it never wakes."""
        await self._has_polled_folders.wait()
        poller = Poller()
        while True:
            if changed := await asyncio.to_thread(poller.changed, self._plan):
                self._touch(changed)
            await asyncio.sleep(POLL_SECONDS)

    async def recheck_changes(self) -> None:
        """Call back for the changes that matter, which few writes to a client's file are."""
        later: asyncio.TimerHandle | None = None
        put_off: set[str] = set()
        while await self._has_touched.wait():
            self._has_touched.clear()
            paths, self._touched, put_off = self._touched | put_off, set(), set()
            if later:
                later.cancel()
            try:
                found = await asyncio.to_thread(self._recheck, paths)
            except Exception:
                # The scan meets the same error, and reports it.
                found = Recheck(matters=True)
            if found.matters:
                self._on_change()
            elif found.again_in is not None:
                put_off = paths
                later = asyncio.get_running_loop().call_later(found.again_in, self._has_touched.set)

    def _touch(self, paths: set[str]) -> None:
        self._touched |= paths
        self._has_touched.set()

    async def run(self) -> None:
        await self._outdated.wait()
        while True:
            self._outdated = asyncio.Event()
            try:
                await self._watch_until_cancelled()
            except* OSError as errors:
                error = errors.exceptions[0]
                logger.debug("The watch ended, and is set up again: %s", error)
                is_gone = isinstance(error, FileNotFoundError)
                is_transient = is_gone or getattr(error, "errno", None) in _TRANSIENT
                await self._read_unwatched(None if is_transient else error)

    async def _watch_until_cancelled(self) -> None:
        """Stop the watch through its event, since a cancelled call waits for its thread to end."""
        watch = asyncio.create_task(self._watch())
        try:
            await asyncio.shield(watch)
        finally:
            self._outdated.set()
            await asyncio.wait([watch])

    async def _watch(self) -> None:
        if not self._plan.folders:
            await self._outdated.wait()
            return
        changes = self._events(
            self._plan.folders, lambda path: self._plan.concerns(path), self._outdated
        )
        # The watch is set up before the generator first yields to the loop, so this runs once it
        # is live, and covers what was written since the last snapshot.
        when_live = asyncio.get_running_loop().call_soon(self._on_started)
        try:
            async for batch in changes:
                # A folder that was deleted and made again looks the same, but its watch is dead.
                if not self._plan.folders.isdisjoint(batch):
                    self._outdated.set()
                self._touch(batch)
        finally:
            when_live.cancel()

    def _on_started(self) -> None:
        self._problems.clear(_PROBLEM_KEY)
        self._on_change()

    async def _read_unwatched(self, error: Exception | None) -> None:
        """Stand in for a watch that ended. `error` is None if the cause was transient."""
        if error:
            cause = str(error).partition(" about ")[0]
            if getattr(error, "errno", None) in _AT_LIMIT:
                cause = "the system's limit is reached"
            self._problems.report(
                _PROBLEM_KEY,
                f"Config files cannot be watched ({cause}), so they "
                f"are read every {POLL_SECONDS:g} s. On Linux, raise fs.inotify.max_user_watches "
                "and fs.inotify.max_user_instances.",
            )
        self._on_change()
        await asyncio.sleep(POLL_SECONDS if error else RESTART_SECONDS)
