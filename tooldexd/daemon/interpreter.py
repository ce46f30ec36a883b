"""Tunes the interpreter for a process whose memory is mostly imported code."""

import atexit
import ctypes
import gc
import sys

from pydantic import BaseModel

# Objects made between two collections. With the default of 700, importing keeps walking them all.
GC_THRESHOLD_OBJECTS = 10_000
# A hook's answer waits this long for each of its turns during a scan. The default is 0.005.
THREAD_SWITCH_SECONDS = 0.001
# glibc gives a block of this size back when it is freed. Left alone, it raises the size up to
# 32 MiB, and then keeps twice that for each thread.
MMAP_THRESHOLD_BYTES = 2**18
_M_MMAP_THRESHOLD = -3


def tune() -> None:
    """Tune memory, threads and pydantic. Call it before importing the engine."""
    gc.set_threshold(GC_THRESHOLD_OBJECTS)
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES)
    # Exiting would otherwise spend 0.4 s on freeing the modules one object at a time.
    atexit.register(gc.freeze)
    # The SDK and FastAPI define hundreds of models, and a daemon uses a few dozen.
    BaseModel.model_config["defer_build"] = True
