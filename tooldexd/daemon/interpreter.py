"""Tunes the interpreter for a process whose memory is mostly imported code."""

import atexit
import gc
import sys

from pydantic import BaseModel

# Objects made between two collections. With the default of 700, importing keeps walking them all.
GC_THRESHOLD_OBJECTS = 10_000
# A hook's answer waits this long for each of its turns during a scan. The default is 0.005.
THREAD_SWITCH_SECONDS = 0.001


def tune() -> None:
    """Tune garbage collection, threads and pydantic. Call it before importing the engine."""
    gc.set_threshold(GC_THRESHOLD_OBJECTS)
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    # Exiting would otherwise spend 0.4 s on freeing the modules one object at a time.
    atexit.register(gc.freeze)
    # The SDK and FastAPI define hundreds of models, and a daemon uses a few dozen.
    BaseModel.model_config["defer_build"] = True
