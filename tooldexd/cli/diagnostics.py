"""Runs the checks of `doctor`. One broken part does not stop the checks of the rest."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tooldexd.cli.client import DaemonClient
from tooldexd.cli.guard_state import check_guard
from tooldexd.daemon_lock import find_daemon
from tooldexd.engine.actions.preview import preview, read_once
from tooldexd.folders import Folders, default_folders, locate_folders
from tooldexd.model.errors import BadInput, TooldexError
from tooldexd.notify.channels import channels
from tooldexd.reports.files import list_files
from tooldexd.service import checks
from tooldexd.service.checks import Check, DaemonFacts
from tooldexd.service.env_file import EnvFile
from tooldexd.service.manager import ServiceError
from tooldexd.service.managers import choose_manager
from tooldexd.service.variables import FROM_THE_MANAGER, with_environment
from tooldexd.settings import Setup, load_setup

if TYPE_CHECKING:
    from tooldexd.cli.replies import StatusJson


RESPONSE_TIMEOUT = 10.0


def run_checks() -> Iterator[Check]:
    shell, setup = os.environ, None
    folders = default_folders(shell)
    try:
        folders = locate_folders(shell)
        setup = load_setup(shell)
        yield Check("settings", "ok", "The settings are valid.")
    except BadInput as error:
        for line in str(error).splitlines():
            yield Check("settings", "problem", line, "Fix it. No daemon can start until then.")

    manager, daemon = choose_manager(folders, shell), _daemon_facts(folders)
    is_service = manager.installed
    try:
        yield from checks.check_service(manager, daemon)
        if daemon and is_service:
            is_service = not manager.obstacle() and manager.state().pid == daemon["pid"]
    except ServiceError as error:
        yield Check("service", "problem", str(error), checks.REINSTALL_HINT)
    yield from checks.check_daemon(daemon, installed=manager.installed, is_service=is_service)

    if setup:
        yield from _check_entries(setup, daemon, is_service=is_service)
    has_urls = bool(setup and setup.settings.notify_urls)
    yield from checks.check_permissions(folders, has_urls=has_urls)
    yield from checks.check_database(folders.database)


def _daemon_facts(folders: Folders) -> DaemonFacts | None:
    try:
        if not (running := find_daemon(folders)):
            return None
        status: StatusJson = DaemonClient(running, RESPONSE_TIMEOUT).get("/api/status")
    except TooldexError:
        return None
    return status["daemon"]


def _check_entries(
    setup: Setup, daemon: DaemonFacts | None, *, is_service: bool
) -> Iterator[Check]:
    """Check programs, variables and files in the daemon's environment, not this shell's."""
    shell, env_file = setup.environ, EnvFile.read(setup.folders)
    inherited = {name: shell[name] for name in shell if name in FROM_THE_MANAGER or not is_service}
    environ = inherited | env_file.values
    search_path = environ["PATH"] = (
        daemon["search_path"] if daemon else environ.get("PATH", os.defpath)
    )
    daemon_setup = with_environment(setup, environ)

    labels = [channel.label for channel in channels(setup.settings, environ, setup.platform)]
    yield from checks.check_alerts(labels, has_urls=bool(setup.settings.notify_urls))
    try:
        found = read_once(daemon_setup)
        entries = [each for each in preview(daemon_setup, found.discovery) if each.is_startable]
    except (TooldexError, OSError):
        message = "Programs, variables and files cannot be checked until the state folder works."
        yield Check("programs", "note", message)
        return

    if "PATH" in env_file.own:
        refresh = f"Edit the PATH line in {env_file.path}."
    elif "PATH" in env_file.saved or is_service:
        refresh = checks.REINSTALL_HINT
    else:
        refresh = "Stop the daemon, and start it again from this shell."
    yield from checks.check_path(entries, search_path, shell.get("PATH", ""), refresh=refresh)
    missing: dict[str, list[str]] = {}
    for entry in entries:
        for name in entry.missing_variables:
            missing.setdefault(name, []).append(entry.id)
    yield from checks.check_variables(missing, shell, env_file.path, installed=is_service)
    if is_service:
        yield from checks.check_saved(env_file, shell)
    files = list_files(found.discovery.sources, (), found.snapshot)
    yield from check_guard(setup, found.discovery.projects)
    yield from checks.check_files(files.model_dump()["files"])
    if setup.platform == "darwin":
        read = [*found.discovery.watched_files, *found.discovery.watched_folders]
        service_pid = daemon["pid"] if daemon and is_service else None
        yield from checks.check_privacy(read, setup.folders.home, service_pid)
