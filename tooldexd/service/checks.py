"""Runs the checks of `doctor`. They change nothing, and each problem comes with its fix."""

import os
import shlex
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, TypedDict

from tooldexd import __version__
from tooldexd.files.privacy import permission_hint, protected_places
from tooldexd.folders import Folders
from tooldexd.model.errors import StoreError
from tooldexd.model.hints import FIX_BROKEN_FILE, FIX_SKIPPED_FILE
from tooldexd.model.preview import Preview
from tooldexd.model.text import path_text, plural, some_of
from tooldexd.service.env_file import EnvFile
from tooldexd.service.manager import Manager
from tooldexd.service.needs import programs_missing
from tooldexd.service.variables import stable_folders, variables_to_save
from tooldexd.store.files import integrity_errors
from tooldexd.store.migrate import known_formats, stored_format

REINSTALL_HINT = "Run `tooldexctl install` again from this shell."


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    # A `note` is worth knowing, and is no fault.
    status: Literal["ok", "note", "problem"]
    message: str
    fix: str | None = None


class DaemonFacts(TypedDict):
    """Holds what a daemon reports about itself."""

    pid: int
    url: str
    version: str
    paused: bool
    search_path: str
    problems: list[str]


def check_service(manager: Manager, daemon: DaemonFacts | None) -> Iterator[Check]:
    if obstacle := manager.obstacle():
        yield Check("service", "note", f"There is no service manager to use: {obstacle}.")
        return
    if not manager.installed:
        fix = "Run `tooldexctl install` to have the daemon start at each login."
        yield Check("service", "note", "The service is not installed.", fix)
        return
    state = manager.state()
    if not state.pid:
        how = f"exited with code {state.last_exit_code}" if state.last_exit_code else "is stopped"
        fix = "See `tooldexctl logs`, then run `tooldexctl start`."
        yield Check("service", "note" if daemon else "problem", f"The service {how}.", fix)
    elif daemon and daemon["pid"] != state.pid:
        message = f"The service waits for a daemon that was started by hand (pid {daemon['pid']})."
        yield Check("service", "note", message, "Stop that one, and the service takes over.")
    else:
        yield Check("service", "ok", f"It runs under {manager.name} (pid {state.pid}).")
    if not manager.file.is_symlink() and manager.file.read_bytes() != manager.render().encode():
        message = (
            f"{path_text(manager.file)} was edited, or was written for another release, "
            "another copy of tooldexd or other folders."
        )
        yield Check("service", "problem", message, REINSTALL_HINT)


def check_daemon(
    daemon: DaemonFacts | None, *, installed: bool, is_service: bool
) -> Iterator[Check]:
    if daemon is None:
        fix = "Run `tooldexctl restart`." if installed else "Start one with `tooldexd run`."
        yield Check("daemon", "problem", "No daemon answers, so nothing is being recorded.", fix)
        return
    restart = "Run `tooldexctl restart`." if is_service else "Stop it, and start it again."
    if daemon["version"] == __version__:
        yield Check("daemon", "ok", f"Version {daemon['version']} answers at {daemon['url']}.")
    else:
        message = f"The daemon is version {daemon['version']}, but {__version__} is installed."
        yield Check("daemon", "problem", message, restart)
    if daemon["paused"]:
        yield Check("daemon", "note", "It is paused.", "Run `tooldexctl resume`.")
    for problem in daemon["problems"]:
        fix = f"This clears once its cause is gone. If it does not: {restart}"
        yield Check("health", "problem", problem, fix)
    if not daemon["problems"]:
        yield Check("health", "ok", "The watcher, the writer and the alerts report no problem.")


def check_path(
    planned: Sequence[Preview], search_path: str, shell_path: str, *, refresh: str
) -> Iterator[Check]:
    """Check that the daemon finds the programs that entries name.

    `planned` is as seen with `search_path`, and `refresh` says how to replace that.
    """
    missing = programs_missing(planned)
    for command, ids in missing.items():
        users = f"`{command}`, which {some_of(ids)} runs,"
        if os.sep in command:
            fix = "Install it, make it executable, or correct the entry."
            yield Check("programs", "problem", f"{users} is missing or not executable.", fix)
        elif shutil.which(command, path=shell_path):
            message = f"{users} is on this shell's PATH, but not on the daemon's."
            yield Check("programs", "problem", message, refresh)
        else:
            fix = (
                "Install it, or remove the entry from its client. To stop only tooldexd from "
                f"trying it, run `tooldexctl mode {shlex.quote(ids[0])} off`."
            )
            yield Check("programs", "problem", f"{users} is not installed.", fix)
    if not missing:
        yield Check("programs", "ok", "Every program that an entry names is there.")

    known = stable_folders(search_path)
    commands = {entry.command for entry in planned if entry.command} - missing.keys()
    others = [name for name in sorted(commands) if _differs(name, search_path, shell_path)]
    if others:
        message = f"The daemon finds another {some_of(others)} than this shell does."
        yield Check("path", "note", message, refresh)
    elif lacking := [folder for folder in stable_folders(shell_path) if folder not in known]:
        message = f"The daemon's PATH lacks {path_text(some_of(lacking))}, which this shell has."
        yield Check("path", "note", message, refresh)
    else:
        yield Check("path", "ok", "The daemon's PATH has every folder of this shell's.")


def _differs(command: str, search_path: str, shell_path: str) -> bool:
    theirs, ours = (shutil.which(command, path=path) for path in (search_path, shell_path))
    return bool(theirs and ours and os.path.realpath(theirs) != os.path.realpath(ours))


def check_variables(
    missing: Mapping[str, list[str]], shell: Mapping[str, str], env_file: Path, *, installed: bool
) -> Iterator[Check]:
    for name, ids in missing.items():
        fix = f"Add a line `{name}=...` to {path_text(env_file)}."
        if installed and name in shell:
            fix = "Run `tooldexctl install` again, which offers to copy it from this shell."
        yield Check("variables", "problem", f"{name}, which {some_of(ids)} needs, is not set.", fix)
    if not missing:
        yield Check("variables", "ok", "Every variable that an entry needs is set.")


def check_saved(env_file: EnvFile, shell: Mapping[str, str]) -> Iterator[Check]:
    was, now = env_file.saved, env_file.saving(variables_to_save(shell)).saved
    names = sorted(name for name in {*was, *now} - {"PATH"} if was.get(name) != now.get(name))
    if names:
        message = f"This shell and the service differ in {some_of(names)}."
        yield Check("variables", "note", message, REINSTALL_HINT)


def check_files(sources: Sequence[Mapping[str, Any]]) -> Iterator[Check]:
    """Check for config files that are broken or skipped. `sources` are as in /api/files."""
    broken = {source["path"]: source for source in sources if source["error"]}
    for path, source in broken.items():
        fix = FIX_SKIPPED_FILE if source["skipped"] else FIX_BROKEN_FILE
        yield Check("files", "problem", f"{path}: {source['error'].rstrip('.')}.", fix)
    if not broken:
        count = len({source["path"] for source in sources if source["server_ids"]})
        yield Check("files", "ok", f"None is broken; servers are in {plural(count, 'file')}.")


def check_privacy(files: Iterable[Path], home: Path, service_pid: int | None) -> Iterator[Check]:
    """Say which of the files that the daemon reads need macOS's permission, and for what."""
    if places := protected_places(files, home):
        message = (
            f"The daemon reads files in {', '.join(places)}, for which macOS asks your permission. "
            "The service does not share the terminal's."
        )
        yield Check("privacy", "note", message, permission_hint(service_pid))


def check_permissions(folders: Folders, *, has_urls: bool) -> Iterator[Check]:
    private = [folders.state, folders.env_file, folders.token_file, folders.key_file]
    private += [folders.database, folders.oauth]
    if os.access(folders.oauth, os.R_OK | os.X_OK):
        private += sorted(folders.oauth.glob("*.json"))
    if has_urls and _mentions_urls(folders.settings_file):
        private.append(folders.settings_file)
    problems = [problem for path in private if (problem := _permission_problem(path))]
    yield from problems or [Check("permissions", "ok", "Only you can read the private files.")]


def _mentions_urls(settings_file: Path) -> bool:
    return settings_file.is_file() and b"notify_urls" in settings_file.read_bytes()


def _permission_problem(path: Path) -> Check | None:
    try:
        info = path.stat()
    except OSError:
        return None
    shown = path_text(path)
    if info.st_uid != os.getuid():
        fix = f'Run `sudo chown -R "$USER" {shlex.quote(shown)}`.'
        return Check("permissions", "problem", f"{shown} belongs to another user.", fix)
    if info.st_mode & 0o077:
        mode = 700 if stat.S_ISDIR(info.st_mode) else 600
        fix = f"Run `chmod {mode} {shlex.quote(shown)}`."
        return Check("permissions", "problem", f"{shown} is open to other users.", fix)
    return None


def check_database(database: Path) -> Iterator[Check]:
    restore = "Stop the daemon, then put a backup in its place or move it aside."
    if not database.exists():
        yield Check("database", "ok", "There is none yet. The first run makes it.")
        return
    try:
        found, damage = stored_format(database), integrity_errors(database)
    except StoreError as error:
        message, _, fix = str(error).rpartition(". ")
        yield Check("database", "problem", f"{message}." if message else fix, fix)
        return
    if damage:
        yield Check("database", "problem", f"{path_text(database)}: {some_of(damage)}.", restore)
    elif found and found not in known_formats():
        message = f"{path_text(database)} was written by a newer release."
        yield Check("database", "problem", message, "Upgrade tooldexd.")
    else:
        size = database.stat().st_size / 2**20
        yield Check("database", "ok", f"{path_text(database)} is intact ({size:,.1f} MiB).")


def check_alerts(labels: Sequence[str], *, has_urls: bool) -> Iterator[Check]:
    if has_urls and not find_spec("apprise"):
        fix = "Install tooldexd with its extra: `tooldexd[notify]`."
        yield Check("alerts", "problem", "`notify_urls` is set, but Apprise is not installed.", fix)
    elif labels:
        yield Check("alerts", "ok", f"They go to {', '.join(labels)}.")
    else:
        fix = "`tooldexctl notify-test` says how to set one up."
        yield Check("alerts", "note", "There is no channel, so no alert is sent.", fix)
