"""Shows the progress of slow work on stderr."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from tooldexd.model.text import one_line, plural, some_of

# A pipe or a log gets its first line after this long, and at most one more in each such time.
LOG_INTERVAL_SECONDS = 2.0
POLL_SECONDS = 0.2
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that replaces the line. Clear it, with "", before printing anything."""
    live = _is_live()

    def set_progress(text: str) -> None:
        if live:
            line = one_line(text, max(shutil.get_terminal_size().columns - 1, 2))
            print(_CLEAR_LINE, line, sep="", end="", file=sys.stderr, flush=True)

    try:
        yield set_progress
    finally:
        set_progress("")


@contextmanager
def probe_progress() -> Iterator[Callable[[Collection[str]], None]]:
    """Yield a function to call regularly with the ids of the entries that a scan waits for."""
    logged, logged_at = "", time.monotonic()

    def show(entry_ids: Collection[str]) -> None:
        nonlocal logged, logged_at
        text = f"Waiting for {plural(len(entry_ids), 'server')}: {some_of(sorted(entry_ids))}"
        if _is_live():
            set_progress(text if entry_ids else "")
        elif entry_ids and text != logged and time.monotonic() - logged_at > LOG_INTERVAL_SECONDS:
            print(one_line(text), file=sys.stderr, flush=True)
            logged, logged_at = text, time.monotonic()

    with progress_line() as set_progress:
        yield show


def _is_live() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
