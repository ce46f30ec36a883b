"""Gives memory back to the system after large work, which Python and glibc would keep."""

import asyncio
import ctypes
import gc
import sys

import psutil

from tooldexd.engine.context import Context
from tooldexd.store.store import Store

# Below this growth, what could be given back is not worth a collection.
MIN_GROWTH_BYTES = 20 * 2**20
QUIET_SECONDS = 1.0


async def release_after_changes(context: Context) -> None:
    """Release memory when changes have ended, if the process has grown. Idle, it never wakes."""
    process, signal = psutil.Process(), context.change_signal
    settled = process.memory_info().rss
    async for count in signal.changes():
        await asyncio.sleep(QUIET_SECONDS)
        if signal.count == count:
            has_grown = process.memory_info().rss > settled + MIN_GROWTH_BYTES
            if has_grown:
                release_memory(context.store)
            # What a release leaves is in use, and no reason for the next.
            resident = process.memory_info().rss
            settled = resident if has_grown else min(settled, resident)


def release_memory(store: Store) -> None:
    store.release_memory()
    # One object that is left keeps a whole arena of 1 MiB, and this cache has thousands of names.
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
