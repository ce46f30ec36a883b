"""Yields the paths that change in some folders, as the operating system reports them.

Each watch is live before its generator first waits.
"""

import asyncio
import errno
import os
from collections.abc import AsyncIterator, Callable, Collection

# The time that a save is given to end before its file is read.
SAVE_SECONDS = 0.1
# watchfiles wakes at each step. It reports a change after one or two steps, or after the debounce
# while a neighbour in its folder is busy.
STEP_MS = 150
DEBOUNCE_MS = 200

PathFilter = Callable[[str], bool]
FileEvents = Callable[[Collection[str], PathFilter, asyncio.Event], AsyncIterator[set[str]]]


def file_events(platform: str) -> FileEvents:
    """Choose the source. WSL has no inotify events for Windows's files, so watchfiles polls."""
    has_inotify = platform == "linux" and "microsoft" not in os.uname().release.lower()
    return _from_inotify if has_inotify else _from_watchfiles


async def _from_inotify(
    folders: Collection[str], concerns: PathFilter, stop: asyncio.Event
) -> AsyncIterator[set[str]]:
    """Watch without ever waking while nothing changes."""
    from inotify_simple import INotify, flags

    writes = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB
    names = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
    mask = writes | names | flags.DELETE_SELF | flags.MOVE_SELF
    with INotify() as inotify:
        # A bind mount gives one folder several paths, and the kernel gives them one watch.
        watched: dict[int, list[str]] = {}
        for folder in folders:
            watched.setdefault(inotify.add_watch(folder, mask), []).append(folder)
        while await _is_readable(inotify.fileno(), stop):
            await asyncio.sleep(SAVE_SECONDS)
            changed: set[str] = set()
            for event in inotify.read(timeout=0):
                # An overflow of the kernel's queue is an event of no watch, and concerns them all.
                own = watched.get(event.wd, folders)
                if event.name:
                    changed.update(filter(concerns, (f"{f.rstrip('/')}/{event.name}" for f in own)))
                else:
                    changed.update(own)
            if changed:
                yield changed


async def _is_readable(descriptor: int, stop: asyncio.Event) -> bool:
    """Wait until there is something to read. Return False if `stop` is set first."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    waits = [asyncio.create_task(event.wait()) for event in (readable, stop)]
    loop.add_reader(descriptor, readable.set)
    try:
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    finally:
        loop.remove_reader(descriptor)
        for wait in waits:
            wait.cancel()
    return not stop.is_set()


async def _from_watchfiles(
    folders: Collection[str], concerns: PathFilter, stop: asyncio.Event
) -> AsyncIterator[set[str]]:
    import watchfiles
    from watchfiles._rust_notify import WatchfilesRustInternalError

    batches = watchfiles.awatch(
        *folders,
        watch_filter=lambda _, path: concerns(path),
        step=STEP_MS,
        debounce=DEBOUNCE_MS,
        recursive=False,
        rust_timeout=0,
        stop_event=stop,
    )
    try:
        async for batch in batches:
            yield {path for _, path in batch}
    except* WatchfilesRustInternalError as errors:
        cause = str(errors.exceptions[0])
        is_bad_name = "Unable to decode path" in cause
        raise OSError(errno.EILSEQ if is_bad_name else errno.EIO, cause) from None
