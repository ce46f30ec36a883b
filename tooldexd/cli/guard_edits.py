"""Shows, confirms and makes the edits of clients' files that install or remove the guard."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from pathlib import Path

from tooldexd.cli.failures import CommandFailed
from tooldexd.cli.parameters import absolute_path
from tooldexd.cli.terminal.output import YELLOW, Span, dim, paragraph
from tooldexd.clients.registry import GUARDS
from tooldexd.folders import Folders
from tooldexd.guard.installation import HookEdit, Installer
from tooldexd.model.machine import Machine
from tooldexd.model.text import path_text


def own_program() -> Path:
    """Find this `tooldexctl` by a path that needs no PATH. A link stays, as upgrades keep it."""
    beside = shutil.which("tooldexctl", path=sysconfig.get_path("scripts"))
    for each in filter(None, [sys.argv[0], beside]):
        if Path(each).name == "tooldexctl" and os.access(each, os.X_OK):
            return absolute_path(each)
    raise CommandFailed("The `tooldexctl` program was not found. Install tooldexd as a package.")


def plan_removal(folders: Folders, clients: Iterable[str]) -> tuple[Installer, list[HookEdit]]:
    """Plan to remove hooks. It needs no settings, so that broken ones cannot prevent it."""
    installer = Installer(Machine(folders.home, os.environ, platform=sys.platform), folders)
    plans = (installer.plan_uninstall(client, GUARDS[client].hooks) for client in clients)
    return installer, [each for plan in plans for each in plan]


def print_results(planned: Sequence[HookEdit]) -> None:
    for each in planned:
        path = path_text(each.path)
        if each.refusal:
            paragraph(Span(f"{path} was not edited: {each.refusal}.", YELLOW), indent=0)
        elif each.edit and each.is_written:
            verb = "Deleted" if each.edit.after is None else "Edited" if each.backup else "Wrote"
            backup = f" Its backup is {path_text(each.backup)}." if each.backup else ""
            paragraph(f"{verb} {path}.", dim(backup), indent=0)
