"""Says whether each client would really run the guard's hooks."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tooldexd.discovery.loading import ClientContext
from tooldexd.files.databases import Databases
from tooldexd.files.disk import Disk
from tooldexd.files.documents import Documents
from tooldexd.folders import Folders
from tooldexd.guard.hook_files import InstalledHooks
from tooldexd.guard.installation import read_record
from tooldexd.guard.spec import ClientWithGuard, GuardSpec
from tooldexd.model.machine import Machine
from tooldexd.model.text import path_text


@dataclass(frozen=True, slots=True)
class ClientGuard:
    client: str
    title: str
    file: str
    # The client is on this machine.
    found: bool
    installed: bool
    in_force: bool
    # Its hook was run against the real client.
    verified: bool
    # Why it is not in force although it is or was installed, and what to do.
    problem: str | None = None
    # The same for each project whose own settings stop it.
    off_in: dict[str, str] = field(default_factory=dict)

    def guards(self, project: str | None) -> bool:
        return self.in_force and project not in self.off_in


def guard_status(
    clients: Iterable[ClientWithGuard], machine: Machine, folders: Folders, projects: Sequence[Path]
) -> list[ClientGuard]:
    """Read the files of the clients that have a guard."""
    disk, record = Disk(machine, Documents(), Databases()), read_record(folders)
    return [
        _status(each, each.guard, disk, folders.state, record.get(each.id, ()), projects)
        for each in clients
        if each.guard
    ]


def _status(
    client: ClientWithGuard,
    spec: GuardSpec,
    disk: Disk,
    state: Path,
    recorded_files: Collection[str],
    projects: Sequence[Path],
) -> ClientGuard:
    installed, problem = spec.hooks.installed(disk), None
    is_expected = str(installed.path) in recorded_files
    if installed.hooks:
        problem = _fault(client.id, installed, state) or spec.obstacle(
            ClientContext(disk, None), installed
        )
    elif is_expected and installed.path in disk.unknown:
        problem = f"{installed.path} cannot be read: {disk.unknown[installed.path][1].error}."
    elif is_expected:
        problem = (
            f"Its hooks are gone from {installed.path}. Run `tooldexctl guard install {client.id}` "
            "again, or `guard uninstall` if you removed them."
        )
    in_force = bool(installed.hooks) and not problem
    obstacles = {p: spec.obstacle(ClientContext(disk, p), installed) for p in projects if in_force}
    return ClientGuard(
        client=client.id,
        title=client.title,
        file=path_text(installed.path),
        found=any(disk.exists(disk.path(sign)) for sign in spec.signs),
        installed=bool(installed.hooks),
        in_force=in_force,
        verified=spec.is_verified,
        problem=problem and path_text(problem),
        off_in={path_text(p): path_text(why) for p, why in obstacles.items() if why},
    )


def _fault(client: str, installed: InstalledHooks, state: Path) -> str | None:
    command, again = installed.hooks[0].command, f"Run `tooldexctl guard install {client}` again."
    if not os.access(command.program, os.X_OK):
        return f"Its hook runs {command.program}, which is gone. {again}"
    if command.state and os.path.realpath(command.state) != os.path.realpath(state):
        return f"Its hook asks the daemon of another state folder, {command.state}. {again}"
    if command.client != client or not installed.is_complete:
        return f"Its hooks were edited, or written by another release. {again}"
    return None
