"""Gets the profiles of Docker's MCP Toolkit, and asks `docker` as seldom as it can."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from tooldexd.discovery.databases import stored_json
from tooldexd.discovery.disk import Disk
from tooldexd.discovery.documents import Document, Format
from tooldexd.discovery.locations import HOME
from tooldexd.discovery.regular_file import Unreadable
from tooldexd.model.machine import Machine
from tooldexd.model.status import FileStatus

FOLDER = HOME / ".docker/mcp"
DATABASE = FOLDER / "mcp-toolkit.db"
# The command only reads a small database, but Docker Desktop can be slow to wake.
ASK_TIMEOUT = 15.0
LONGEST_ANSWER = 16 * 2**20
FIRST_RETRY, LAST_RETRY = 60.0, 3600.0

_ARGUMENTS = ("mcp", "profile", "ls", "--format", "json")
_COMMAND = "`docker mcp profile ls`"
_STATE = "SELECT id, servers FROM working_set ORDER BY id"
_PASSED_ON = ("PATH", "LANG", "TMPDIR", "USER", "DOCKER_", "XDG_")


class DockerToolkit:
    def __init__(self, clock: Callable[[], float], timeout: float = ASK_TIMEOUT) -> None:
        self._clock, self._timeout = clock, timeout
        self._answer: Document | None = None
        self._state: object = None
        self._retry_at: float | None = None
        self._pause = FIRST_RETRY

    def profiles(self, disk: Disk, *, fresh: bool, ask: bool) -> Document:
        """A document whose data is the list of profiles, named after the toolkit's database."""
        path = disk.path(DATABASE)
        if not disk.folder(path.parent):
            disk.watched_files.update((path, path.parent))
            self._answer = self._retry_at = None
            return Document(path, FileStatus.NOT_FOUND)
        stored = disk.rows(path, _STATE)
        # `docker` opens the database for writing, so its times say nothing. Before there were
        # profiles, the state was in the registry.
        registry = disk.read(path.with_name("registry.yaml"), Format.TEXT)
        for document in (stored, registry):
            disk.unknown.pop(document.path, None)
        # Where a release keeps its profiles in another way, only the file's size is left to go by.
        contents = stored.data or disk.size(path)
        state = (contents, registry.data, disk.machine.environ.get("PATH"))
        is_current = self._answer is not None and state == self._state
        if ask and (fresh or not is_current or self.recheck_after() == 0):
            self._state, self._answer = state, self._ask(disk.machine, stored)
        elif self._answer is None or not is_current:
            return _from_database(stored)
        return self._answer

    def recheck_after(self) -> float | None:
        """Seconds until a failed question is asked again."""
        return None if self._retry_at is None else max(0.0, self._retry_at - self._clock())

    def _ask(self, machine: Machine, stored: Document) -> Document:
        try:
            profiles = stored_json(_output(machine, self._timeout))
            if not isinstance(profiles, list):
                raise Unreadable(f"{_COMMAND} printed no JSON list")
        except Unreadable as error:
            had_profiles = self._answer and (self._answer.data or self._answer.unknown)
            if not (stored.data or had_profiles):
                # A folder that Docker left behind, or a release from before profiles.
                self._retry_at = None
                return Document(stored.path, FileStatus.NOT_FOUND, error=str(error))
            self._retry_at = self._clock() + self._pause
            self._pause = min(2 * self._pause, LAST_RETRY)
            return Document(stored.path, FileStatus.READ_ERROR, error=str(error))
        self._retry_at, self._pause = None, FIRST_RETRY
        return Document(stored.path, FileStatus.FOUND, profiles)


def _from_database(stored: Document) -> Document:
    if not stored.found:
        return stored
    profiles = [{"id": name, "servers": stored_json(servers)} for name, servers in stored.data]
    return Document(stored.path, FileStatus.FOUND, profiles)


def _output(machine: Machine, timeout: float) -> bytes:
    env = {name: value for name, value in machine.environ.items() if name.startswith(_PASSED_ON)}
    # A relative part would find a `docker` in whatever folder the daemon was started in.
    folders = env.get("PATH", os.defpath).split(os.pathsep)
    search = os.pathsep.join(folder for folder in folders if Path(folder).is_absolute())
    if not (docker := shutil.which("docker", path=search)):
        raise Unreadable("`docker` is not on the PATH")
    try:
        # A file, unlike a pipe, cannot be held open against us by a child of the child.
        with tempfile.TemporaryFile() as output:
            child = subprocess.Popen(
                [docker, *_ARGUMENTS],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                cwd=machine.home,
                env=env | {"HOME": str(machine.home)},
                start_new_session=True,
            )
            try:
                code = child.wait(timeout)
            finally:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
                child.wait()
            output.seek(0)
            answer = output.read(LONGEST_ANSWER + 1)
    except subprocess.TimeoutExpired:
        raise Unreadable(f"{_COMMAND} did not answer within {timeout:g} s") from None
    except (OSError, ValueError):
        raise Unreadable("`docker` could not be started") from None
    if code:
        raise Unreadable(f"{_COMMAND} ended with code {code}; run it to see why")
    if len(answer) > LONGEST_ANSWER:
        raise Unreadable(f"{_COMMAND} printed more than {LONGEST_ANSWER // 2**20} MiB")
    return answer
