"""Finds what a child has started, also where it left the child's process group.

A watchdog runs this file as a script once the daemon is dead, so it imports nothing of tooldexd.
"""

import contextlib
import os
import signal
import sys

import psutil

# Set in each child's environment. It identifies a descendant whose parent has already exited.
MARK_VARIABLE = "TOOLDEXD_PROBE"
# A descendant outside the group can fork between being found and being killed.
MAX_KILL_ROUNDS = 20


class Descendants:
    def __init__(self, leader: int | None, mark: str, older: set[int]) -> None:
        """Track a leader's descendants. `older` are earlier processes, which are never examined."""
        self._leader = leader
        self._mark = mark
        self._seen = older | {leader} if leader else older
        self._found: dict[int, psutil.Process] = {}

    def refresh(self) -> bool:
        """Record the descendants that are new since the last call. Returns whether any are."""
        known = len(self._found)
        new = set(psutil.pids()) - self._seen
        self._seen |= new
        children: dict[int | None, list[psutil.Process]] = {}
        for pid in new:
            with contextlib.suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                children.setdefault(process.ppid(), []).append(process)
                if self._is_marked(process):
                    self._found[pid] = process
        parents = [self._leader, *self._found]
        while parents:
            for child in children.pop(parents.pop(), []):
                self._found[child.pid] = child
                parents.append(child.pid)
        return len(self._found) > known

    def running(self) -> list[psutil.Process]:
        """Return the leader and its descendants, the oldest first."""
        self.refresh()
        with contextlib.suppress(psutil.Error):
            leader = [psutil.Process(self._leader)] if self._leader else []
            return sorted([*leader, *self._found.values()], key=_start_order)
        return list(self._found.values())

    def send(self, number: signal.Signals) -> None:
        """Signal the leader's group, and once each descendant that is outside it."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if self._leader:
                os.killpg(self._leader, number)
        for process in self._found.values():
            with contextlib.suppress(psutil.Error, OSError):
                if os.getpgid(process.pid) != self._leader:
                    # psutil refuses if the id has passed to another process.
                    process.send_signal(number)

    def kill(self) -> None:
        self.refresh()
        for _ in range(MAX_KILL_ROUNDS):
            self.send(signal.SIGKILL)
            if not (self._found and self.refresh()):
                break

    def gone(self) -> bool:
        self._found = {pid: process for pid, process in self._found.items() if _is_running(process)}
        return not self._found

    def _is_marked(self, process: psutil.Process) -> bool:
        in_session = os.getsid(process.pid) == self._leader
        return in_session or process.environ().get(MARK_VARIABLE) == self._mark


def _start_order(process: psutil.Process) -> tuple[float, int]:
    return process.create_time(), process.pid


def _is_running(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error, ChildProcessError):
        if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            return True
        # Orphans pass to a daemon that is process 1 of a container, and nobody else reaps them.
        if process.ppid() == os.getpid():
            os.waitpid(process.pid, os.WNOHANG)
    return False


def _kill_orphans(mark: str, leader: str | None = None) -> None:
    """Kill what a dead daemon left behind. There is no leader if it died before naming one."""
    watchdog_start = psutil.Process(os.getppid()).create_time()
    older = {
        process.pid
        for process in psutil.process_iter(["create_time"], ad_value=0)
        if process.info["create_time"] < watchdog_start
    }
    Descendants(int(leader) if leader else None, mark, older).kill()


if __name__ == "__main__":
    _kill_orphans(*sys.argv[1:])
