"""Implements `install`, `uninstall`, `start`, `stop`, `restart` and `logs`."""

import os
import sys
import time
from typing import Annotated

import typer

from tooldexd.cli.client import DaemonClient, NoDaemon, RequestRefused
from tooldexd.cli.failures import CommandFailed
from tooldexd.cli.parameters import Yes, new_app
from tooldexd.cli.terminal.output import bold, echo
from tooldexd.cli.terminal.progress import POLL_SECONDS, probe_progress, progress_line
from tooldexd.daemon_lock import RunningDaemon, find_daemon
from tooldexd.folders import folders_despite_errors, locate_folders
from tooldexd.model.text import path_text
from tooldexd.service.manager import Manager, ServiceError
from tooldexd.service.managers import ManagerName, choose_manager, require_usable

# A daemon announces itself only once it listens.
RESPONSE_TIMEOUT = 5.0
# Longer than a server's usual limit. A first download by npx or uvx is not waited for.
FIRST_SCAN_TIMEOUT = 15.0

app = new_app()


@app.command()
def install(
    yes: Yes = False,
    print_only: Annotated[
        bool, typer.Option("--print", help="Print the unit, and change nothing.")
    ] = False,
    manager_name: Annotated[
        ManagerName | None, typer.Option("--manager", help="Default: the platform's own.")
    ] = None,
    copy_variables: Annotated[
        bool,
        typer.Option(
            "--copy-variables", help="Copy the ${VAR} values that entries need, without asking."
        ),
    ] = False,
) -> None:
    """Set up the user service and start it. Running it again refreshes it."""
    manager = choose_manager(locate_folders(os.environ), os.environ, manager_name)
    if print_only:
        sys.stdout.buffer.write(manager.render().encode())
        return
    require_usable(manager)
    from tooldexd.cli.prompts.install import confirm_install
    from tooldexd.service import installation

    installation.unit_to_write(manager)
    env_file = confirm_install(manager, yes=yes, copy_variables=copy_variables)
    installation.install(manager, env_file)
    echo(f"Wrote {path_text(manager.file)}.")
    if env_file.saved:
        echo(f"Saved {', '.join(env_file.saved)} in {path_text(env_file.path)}.")
    _report_first_scan(DaemonClient(_start_and_wait(manager, afresh=True)))


@app.command()
def uninstall() -> None:
    """Remove the service and the guard's hooks. The history and the settings stay."""
    from tooldexd.cli.guard_edits import plan_removal, print_results
    from tooldexd.clients.registry import GUARDED
    from tooldexd.service import installation

    manager = _manager()
    if manager.installed:
        require_usable(manager)
        installation.uninstall(manager)
        echo(f"The service is removed. The history stays in {path_text(manager.folders.state)}.")
    else:
        echo("The service is not installed.")
    installer, hooks = plan_removal(manager.folders, GUARDED)
    installer.write(hooks)
    installer.forget(GUARDED.keys() - {each.client for each in hooks})
    if hooks:
        echo("Removing the guard's hooks:")
    print_results(hooks)
    if any(each.refusal for each in hooks):
        raise CommandFailed("Some hooks remain. `tooldexctl guard uninstall --print` says which.")


@app.command()
def start() -> None:
    """Start the service, and wait until it answers."""
    _start_and_wait(_installed_manager(), afresh=False)


@app.command()
def stop() -> None:
    """Stop the service until `start` or the next login."""
    manager = _installed_manager()
    manager.stop()
    echo("The service is stopped.")
    if daemon := find_daemon(manager.folders):
        echo(f"A daemon that was started by hand still runs, as process {daemon.pid}.")


@app.command()
def restart() -> None:
    """Restart the service, as after an upgrade or a change of settings."""
    _start_and_wait(_installed_manager(), afresh=True)


@app.command()
def logs(
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing.")] = False,
    lines: Annotated[
        int,
        typer.Option(
            "--lines", "-n", metavar="N", min=0, help="How many of the last lines to print."
        ),
    ] = 100,
) -> None:
    """Print the service's log."""
    argv = _installed_manager().log_command(lines, follow=follow)
    try:
        os.execvp(argv[0], argv)
    except OSError as error:
        raise ServiceError(f"`{argv[0]}` could not start: {error.strerror}. Install it.") from None


def _manager() -> Manager:
    """Return the service manager, even if the settings file is broken.

    The user must still be able to stop the service and read its log.
    """
    return choose_manager(folders_despite_errors(os.environ), os.environ)


def _installed_manager() -> Manager:
    manager = _manager()
    if not manager.installed and (daemon := find_daemon(manager.folders)):
        raise ServiceError(
            f"The service is not installed. The daemon (process {daemon.pid}) was started with "
            "`tooldexd run`: its log is in that terminal, and Ctrl-C there stops it."
        )
    require_usable(manager)
    if not manager.installed:
        raise ServiceError("The service is not installed. Run `tooldexctl install`.")
    return manager


def _start_and_wait(manager: Manager, *, afresh: bool) -> RunningDaemon:
    from tooldexd.service.installation import ServiceStartError, start_and_wait
    from tooldexd.settings import load_setup

    # Report bad settings now, before a working daemon is stopped.
    load_setup(manager.variables() | {"HOME": str(manager.folders.home)})
    if not manager.pins_these_folders():
        raise ServiceError(
            f"{path_text(manager.file)} was written for other folders than this shell uses. "
            "Run `tooldexctl install` to move the service here, or unset what moves them."
        )
    sys.stdout.flush()
    try:
        with progress_line() as set_progress:
            set_progress("Starting the service")
            daemon, is_service = start_and_wait(
                manager, lambda: _responding_daemon(manager), afresh=afresh
            )
    except ServiceStartError as error:
        raise NoDaemon(str(error)) from None
    if is_service:
        echo("The service is running: ", bold(daemon.url))
    else:
        echo(
            f"A daemon that was started by hand (process {daemon.pid}) answers: ", bold(daemon.url)
        )
        echo("The service waits, and takes over when you stop that one.")
    return daemon


def _report_first_scan(client: DaemonClient) -> None:
    from tooldexd.cli.run.banner import print_counts
    from tooldexd.cli.run.next_steps import print_next_steps

    sys.stdout.flush()
    deadline = time.monotonic() + FIRST_SCAN_TIMEOUT
    with probe_progress() as show:
        while (progress := client.get("/api/progress"))["scanning"] and time.monotonic() < deadline:
            show([*progress["probing"], *progress["waiting"]])
            time.sleep(POLL_SECONDS)
    print_counts(client.get("/api/servers", tools=False), client.get("/api/files"))
    print_next_steps(client)


def _responding_daemon(manager: Manager) -> RunningDaemon | None:
    if not (daemon := find_daemon(manager.folders)):
        return None
    try:
        DaemonClient(daemon, RESPONSE_TIMEOUT).get("/api/health")
    except (NoDaemon, RequestRefused):
        return None
    return daemon
