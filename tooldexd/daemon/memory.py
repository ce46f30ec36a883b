"""Gives memory back to the system after large work, which Python and glibc would keep."""

import asyncio
import ctypes
import gc
import sys

import psutil

from tooldexd.engine.context import Context

# Below this growth, what could be given back is not worth a collection.
MIN_GROWTH_BYTES = 20 * 2**20
QUIET_SECONDS = 1.0


async def release_after_changes(context: Context) -> None:
    """Release memory when changes have ended, if the process has grown. Idle, it never wakes."""
    process, signal = psutil.Process(), context.change_signal
    lowest = process.memory_info().rss
    async for count in signal.changes():
        await asyncio.sleep(QUIET_SECONDS)
        if signal.count == count:
            if process.memory_info().rss > lowest + MIN_GROWTH_BYTES:
                context.store.release_memory()
                _release()
            lowest = min(lowest, process.memory_info().rss)


def _release() -> None:
    # One object that is left keeps a whole arena of 1 MiB, and this cache has thousands of names.
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
