"""Plans and makes the edits that install or remove a client's hooks."""

import json
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from tooldexd.atomic_write import write_atomically
from tooldexd.files.editing import EditRefused, FileEdit, apply, read_to_edit
from tooldexd.files.formats.values import strings_at, table_at
from tooldexd.folders import Folders
from tooldexd.guard.command import HookCommand
from tooldexd.guard.hook_files import THE_FILE, HookFile
from tooldexd.model.machine import Machine


@dataclass(slots=True)
class HookEdit:
    client: str
    path: Path
    # None if the file is as it should be, or is refused.
    edit: FileEdit | None = None
    refusal: str | None = None
    # What the file has that uninstalling must leave. None once it has no hook of the guard's.
    kept: list[str] | None = None
    is_written: bool = False
    backup: Path | None = None


def read_record(folders: Folders) -> dict[str, dict[str, list[str]]]:
    """Return, by client and file, where the guard was installed and what was there before.

    Without the record, uninstalling may leave an empty table or file behind.
    """
    try:
        data = table_at(json.loads(folders.guard_record.read_bytes()))
    except (OSError, ValueError):
        return {}
    return {c: {path: strings_at(data, c, path) for path in table_at(data, c)} for c in data}


class Installer:
    """Edits clients' files, and records what each had before, so that it can be restored."""

    def __init__(self, machine: Machine, folders: Folders) -> None:
        self._machine = machine
        self._folders = folders
        self._record = read_record(folders)

    def plan_install(self, hooks: HookFile, command: HookCommand) -> HookEdit:
        path = hooks.location.path(self._machine)
        planned, real = HookEdit(command.client, path), Path(os.path.realpath(path))
        try:
            before = read_to_edit(real)
            after, without = hooks.added(before, command), before and hooks.removed(before, ())
            is_first = without == before
            planned.kept = hooks.parts_of(before) if is_first else self._kept(command.client, path)
            planned.edit = FileEdit(real, before, after) if after != before else None
        except EditRefused as error:
            planned.refusal = str(error)
        return planned

    def plan_uninstall(self, client: str, hooks: HookFile) -> list[HookEdit]:
        """Plan it for the client's file, and for any that it had under other variables."""
        paths = [hooks.location.path(self._machine), *map(Path, self._record.get(client, ()))]
        planned = (self._plan_removal(client, hooks, path) for path in dict.fromkeys(paths))
        return [each for each in planned if each.edit or each.refusal]

    def write(self, plans: Iterable[HookEdit]) -> None:
        """Make the edits that there are, and note in each plan how that went."""
        for planned in plans:
            if planned.edit:
                self._write(planned, planned.edit)

    def _write(self, planned: HookEdit, edit: FileEdit) -> None:
        try:
            planned.backup = apply(edit, self._folders.backups)
        except EditRefused as error:
            planned.refusal = str(error)
            return
        planned.is_written = True
        files = self._record.setdefault(planned.client, {})
        files.pop(str(planned.path), None)
        if planned.kept is not None:
            files[str(planned.path)] = planned.kept
        self._save()

    def forget(self, clients: Collection[str]) -> None:
        """Stop expecting hooks in these clients, even those that something else has removed."""
        if known := self._record.keys() & clients:
            self._record = {c: files for c, files in self._record.items() if c not in known}
            self._save()

    def _save(self) -> None:
        self._record = {client: files for client, files in self._record.items() if files}
        self._folders.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(self._folders.guard_record, json.dumps(self._record))

    def _plan_removal(self, client: str, hooks: HookFile, path: Path) -> HookEdit:
        planned, real = HookEdit(client, path), Path(os.path.realpath(path))
        kept = [*self._kept(client, path), *[THE_FILE] * path.is_symlink()]
        is_recorded = str(path) in self._record.get(client, ())
        try:
            before = read_to_edit(real) if _may_have_hook(real, is_recorded=is_recorded) else None
            if before and (after := hooks.removed(before, kept)) != before:
                planned.edit = FileEdit(real, before, after)
        except EditRefused as error:
            planned.refusal = str(error)
        return planned

    def _kept(self, client: str, path: Path) -> list[str]:
        return self._record.get(client, {}).get(str(path), [THE_FILE])


def _may_have_hook(path: Path, *, is_recorded: bool) -> bool:
    """Say whether a file may hold a hook. Any other is no obstacle, even if it is broken."""
    try:
        return path.is_file() and b" guard hook " in path.read_bytes()
    except OSError:
        return is_recorded
