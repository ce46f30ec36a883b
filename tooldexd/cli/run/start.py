"""Decides whether `run` becomes the daemon or talks to the one that there is."""

import os
import sys
import time

from tooldexd.cli.client import DaemonClient
from tooldexd.cli.failures import ExitCode
from tooldexd.cli.run.attach import attach
from tooldexd.cli.run.request import RunRequest
from tooldexd.daemon import interpreter
from tooldexd.daemon.process import run_until_stopped, start_logging
from tooldexd.daemon.state_folder import StateFolderLocked
from tooldexd.daemon_lock import find_daemon, is_locked
from tooldexd.model.text import visible
from tooldexd.settings import Setup, load_setup

# How often to check the lock while another `run` starts or scans. A service may wait for long.
LOCK_POLL_SECONDS = 0.2
SERVICE_LOCK_POLL_SECONDS = 2.0


def setup_for(request: RunRequest) -> Setup:
    flags = dict(request.flags)
    if "no_probe" in flags:
        # Naming one more server must not start those that the settings name.
        flags["no_probe"] = [*load_setup(os.environ).settings.no_probe, *flags["no_probe"]]
    return load_setup(os.environ, flags)


def start(request: RunRequest, *, service: bool) -> int:
    """Become the daemon or attach to the running one, and return the exit code."""
    setup, announced = setup_for(request), False
    for file in request.config_files:
        if not file.exists():
            print(visible(f"{file} does not exist. It is read once it does."), file=sys.stderr)
    while True:
        if not service and (daemon := find_daemon(setup.folders)):
            attach(DaemonClient(daemon), request)
            return 0
        if not is_locked(setup.folders):
            try:
                return _run_as_daemon(setup, request)
            except StateFolderLocked:
                continue
        if not announced:
            print(f"Waiting for the tooldexd that uses {setup.folders.state}.", file=sys.stderr)
            announced = True
        time.sleep(SERVICE_LOCK_POLL_SECONDS if service else LOCK_POLL_SECONDS)


def _run_as_daemon(setup: Setup, request: RunRequest) -> int:
    interpreter.tune()
    # Talking to a running daemon does without the engine, which takes a second to import.
    from tooldexd.cli.run.foreground import scan_once, serve

    start_logging(debug=setup.settings.debug)
    if request.serve:
        run_until_stopped(serve(setup, request))
        return 0
    return 0 if run_until_stopped(scan_once(setup, request)) else ExitCode.INTERRUPTED
