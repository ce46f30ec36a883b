"""Runs one case apart from the machine, in namespaces of its own.

The case gets loopback only, a private /etc and a clean environment. Every process in it ends
with the run. `observe` starts this module inside the namespaces, where `main` drives the client.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.oracle.drivers import DRIVERS
from tests.oracle.run import ClientError, Run
from tests.oracle.workspace import Workspace

CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAMS = ("unshare", "mount", "ip", "git", "tmux")
UNSHARE = ("unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child")
SETUP = 'ip link set lo up && mount --bind "$0" /etc && "$@"'
# The longest cases take under a minute on a busy machine.
CASE_TIMEOUT = 150


def why_unavailable() -> str | None:
    """Say what this machine lacks to make a sandbox, if anything."""
    if sys.platform != "linux":
        return "the sandbox needs Linux namespaces"
    if os.geteuid() != 0:
        return "the sandbox needs root"
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        return f"the sandbox needs {', '.join(missing)} on the PATH"
    trial = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True)
    return f"the sandbox needs namespaces: {trial.stderr.strip()}" if trial.returncode else None


def observe(case, command, folder, cache, module=__name__, timeout=CASE_TIMEOUT):
    """Run the client on a case in an empty folder, and return what the module's `main` prints."""
    workspace = Workspace(folder)
    workspace.create(case)
    job = {"case": case, "command": command, "folder": str(folder), "cache": str(cache)}
    try:
        done = subprocess.run(
            [*UNSHARE, "sh", "-c", SETUP, workspace.etc, sys.executable, "-B", "-m", module],
            cwd=CHECKOUT,
            env={"HOME": str(workspace.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"},
            input=json.dumps(job),
            capture_output=True,
            text=True,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise ClientError(f"no answer in {timeout} s; see {workspace.logs}") from None
    if done.returncode:
        raise ClientError(f"{done.stderr}see {workspace.logs}")
    return json.loads(done.stdout)


def main():
    job = json.load(sys.stdin)
    run = Run(job["case"], Workspace(Path(job["folder"])), job["command"], job["cache"])
    try:
        DRIVERS[job["case"]["client"]](run)
        print(json.dumps(run.answers()))
    except ClientError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
