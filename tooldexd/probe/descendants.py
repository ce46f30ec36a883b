"""Finds what a child has started, also where it left the child's process group.

A lifeline runs this file as a script once the daemon is dead, so it imports nothing of tooldexd.
"""

import contextlib
import os
import signal
import sys

import psutil

# Set in each child's environment. It identifies a descendant whose parent has already exited.
MARK_VARIABLE = "TOOLDEXD_PROBE"


class Descendants:
    def __init__(self, leader: int, mark: str, older: set[int]) -> None:
        """`older` are the processes from before the leader started, which are never looked at."""
        self._leader = leader
        self._mark = mark
        self._seen = older | {leader}
        self._found: dict[int, psutil.Process] = {}

    def look(self) -> None:
        """Note the descendants that have appeared since the last look."""
        new = set(psutil.pids()) - self._seen
        self._seen |= new
        children: dict[int, list[psutil.Process]] = {}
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

    def send(self, number: signal.Signals) -> None:
        """Signal the leader's group, and once each descendant that is outside it."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader, number)
        for process in self._found.values():
            with contextlib.suppress(psutil.Error, OSError):
                if os.getpgid(process.pid) != self._leader:
                    # psutil refuses if the id has passed to another process.
                    process.send_signal(number)

    def gone(self) -> bool:
        self._found = {pid: process for pid, process in self._found.items() if _runs(process)}
        return not self._found

    def _is_marked(self, process: psutil.Process) -> bool:
        in_session = os.getsid(process.pid) == self._leader
        return in_session or process.environ().get(MARK_VARIABLE) == self._mark


def _runs(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error, ChildProcessError):
        if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            return True
        # Orphans pass to a daemon that is process 1 of a container, and nobody else reaps them.
        if process.ppid() == os.getpid():
            os.waitpid(process.pid, os.WNOHANG)
    return False


def _kill_orphans(leader: int, mark: str) -> None:
    lifeline_start = psutil.Process(os.getppid()).create_time()
    older = {
        process.pid
        for process in psutil.process_iter(["create_time"], ad_value=0)
        if process.info["create_time"] < lifeline_start
    }
    descendants = Descendants(leader, mark, older)
    descendants.look()
    descendants.send(signal.SIGKILL)


if __name__ == "__main__":
    _kill_orphans(int(sys.argv[1]), sys.argv[2])
