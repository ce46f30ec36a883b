"""Starts a child so that nothing of it outlives its block, nor the daemon."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import psutil

from tooldexd.model.probe import Process
from tooldexd.processes import descendants
from tooldexd.processes.descendants import MARK_VARIABLE, Descendants
from tooldexd.processes.pipes import Input, Output, Pipe

# A server that reacts to the end of stdin does so within milliseconds. What takes longer is an
# interpreter freeing its memory, which is not worth waiting for.
EOF_GRACE_SECONDS = 0.05
# Time for a SIGTERM handler to release a lock or close a browser.
TERM_GRACE_SECONDS = 1.0
# Only a process of another user, or one stuck in the kernel, outlasts SIGKILL.
KILL_TIMEOUT = 5.0
MIN_POLL_SECONDS = 0.001
MAX_POLL_SECONDS = 0.05

# The watchdog reads the child's id from a pipe that only the daemon holds, and then waits on it.
# The daemon kills it when the child is gone, so the pipe ends only if the daemon has died.
WATCHDOG_SCRIPT = """
trap '' HUP INT TERM
read -r leader && read -r _
"$1" -E -P "$2" "$3" $leader
[ -z "$leader" ] || kill -s KILL -- "-$leader"
shift 3
exec "$@"
"""

T = TypeVar("T")


class Child:
    """Controls a running program, which has a session of its own."""

    def __init__(self, process: subprocess.Popen[bytes], tree: Descendants) -> None:
        self._process = process
        self._tree = tree

    @property
    def exit_code(self) -> int | None:
        """Return the exit code, which is negative for a signal and None while the program runs."""
        return self._process.poll()

    async def wait(self, seconds: float) -> int | None:
        await _poll_until(lambda: self.exit_code is not None, seconds)
        return self.exit_code

    def processes(self) -> Iterator[Process]:
        """Describe the program and all that it has started, parents first."""
        for each in self._tree.running():
            with contextlib.suppress(psutil.Error, OSError):
                yield Process(tuple(each.cmdline()), each.cwd(), each.environ().get("PATH", ""))

    async def stop(self, stdin: Input | None) -> None:
        try:
            # While the child lives, its descendants can still be found through their parents.
            self._tree.refresh()
            if stdin:
                stdin.writer.close()
                await self.wait(EOF_GRACE_SECONDS)
            self._tree.send(signal.SIGTERM)
            await _poll_until(self._gone, TERM_GRACE_SECONDS)
        finally:
            self._tree.kill()
        await _poll_until(self._gone, KILL_TIMEOUT)

    def _gone(self) -> bool:
        return self.exit_code is not None and self._tree.gone()


@contextlib.asynccontextmanager
async def guarded(
    argv: Sequence[str],
    *,
    cwd: str | Path | None,
    env: Mapping[str, str],
    stdin: Input | None,
    stdout: Output,
    stderr: Output,
    if_orphaned: Sequence[str] = (),
) -> AsyncIterator[Child]:
    """Run a program for the length of the block. Raises OSError or ValueError if it cannot start.

    `if_orphaned` is a command to run, after the child was killed, should the daemon die meanwhile.
    """
    mark = os.urandom(8).hex()
    older = set(psutil.pids())
    # Nothing is awaited until the `try`, so that no cancellation can lose the child.
    with _watchdog(mark, cwd, env, if_orphaned) as watchdog:
        process = _spawn(
            argv,
            cwd,
            {**env, MARK_VARIABLE: mark},
            stdin=stdin.reader if stdin else subprocess.DEVNULL,
            stdout=stdout.writer,
            stderr=stderr.writer,
        )
        child = Child(process, Descendants(process.pid, mark, older))
        try:
            watchdog.writer.write(b"%d\n" % process.pid)
            stdout.writer.close()
            stderr.writer.close()
            yield child
        finally:
            await run_shielded(child.stop(stdin))


async def run_shielded(work: Coroutine[Any, Any, T]) -> T:
    """Finish the work even if the calling task is cancelled, and only then pass that on."""
    task = asyncio.create_task(work)
    cancellation = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation:
        raise cancellation
    return task.result()


@contextlib.contextmanager
def _watchdog(
    mark: str, cwd: str | Path | None, env: Mapping[str, str], last_command: Sequence[str]
) -> Iterator[Pipe]:
    argv = ["/bin/sh", "-c", WATCHDOG_SCRIPT, "tooldexd-watchdog"]
    argv += [sys.executable, descendants.__file__, mark, *last_command]
    with contextlib.closing(Pipe()) as pipe:
        devnull = subprocess.DEVNULL
        shell = _spawn(argv, cwd, env, stdin=pipe.reader, stdout=devnull, stderr=devnull)
        try:
            yield pipe
        finally:
            shell.kill()
            shell.wait()


def _spawn(
    argv: Sequence[str], cwd: str | Path | None, env: Mapping[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    # Without a terminal, a child can neither prompt for a password nor receive the user's Ctrl-C.
    return subprocess.Popen(argv, cwd=cwd, env=env, start_new_session=True, **streams)


async def _poll_until(condition: Callable[[], bool], seconds: float) -> None:
    """Poll a condition until it holds or the time is up.

    No portable event reports the death of a process that is not a child.
    """
    deadline = time.monotonic() + seconds
    pause = MIN_POLL_SECONDS
    while not condition() and (left := deadline - time.monotonic()) > 0:
        await asyncio.sleep(min(pause, left))
        pause = min(pause * 1.5, MAX_POLL_SECONDS)
