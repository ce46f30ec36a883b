"""Shows what the service would start and what it would lack, and asks."""

import os
from collections.abc import Sequence

from tooldexd.cli.failures import CommandFailed
from tooldexd.cli.terminal.output import YELLOW, Span, dim, echo
from tooldexd.cli.terminal.questions import can_ask, confirm
from tooldexd.cli.terminal.tables import table
from tooldexd.engine.actions.preview import discover, preview
from tooldexd.model.errors import BadInput
from tooldexd.model.preview import Preview
from tooldexd.model.status import Mode
from tooldexd.model.text import path_text, some_of
from tooldexd.service.env_file import EnvFile
from tooldexd.service.manager import Manager
from tooldexd.service.needs import EnvironmentNeeds, programs_missing, variables_needed
from tooldexd.service.variables import setup_after_install, variables_to_save


def confirm_install(manager: Manager, *, yes: bool, copy_variables: bool) -> EnvFile:
    """Ask whether to install, and return the `env` file to write. Raises unless the user agrees."""
    shell, before = os.environ, EnvFile.read(manager.folders)
    env_file = before.saving(variables_to_save(shell))
    dropped = before.values.keys() - env_file.values.keys()
    environ = {**shell, **env_file.values, **manager.variables()}
    setup = setup_after_install(manager.folders, environ, dropped)
    entries = preview(setup, discover(setup))
    startable = [entry for entry in entries if entry.is_startable]
    needs = variables_needed(startable, env_file, shell)
    _print_entries(entries)
    _print_needs(needs, programs_missing(startable), env_file)

    if not yes and not can_ask():
        raise BadInput("There is no terminal to ask in. Run `tooldexctl install --yes`.")
    if not yes and confirm(f"Install the {manager.name} service and start it?") != "y":
        raise CommandFailed("Nothing was installed.")
    if not needs.only_in_the_shell:
        return env_file
    names, place = ", ".join(needs.only_in_the_shell), path_text(env_file.path)
    if copy_variables or (not yes and confirm("Copy those variables from this shell?") == "y"):
        echo(f"Copying {names} to {place}.")
        return env_file.adding({name: shell[name] for name in needs.only_in_the_shell})
    echo(f"Not copied: {names}. `tooldexctl install --copy-variables` copies them.")
    return env_file


def _print_entries(entries: Sequence[Preview]) -> None:
    if not entries:
        echo("No server is configured yet. The service starts those that you add.")
        return
    echo("To list a server's tools, the service starts or contacts it, as its client would:")
    rows = [
        (
            entry.id,
            entry.transport,
            entry.how_often,
            dim(entry.reason if entry.barred or entry.mode is not Mode.SCHEDULED else ""),
        )
        for entry in entries
    ]
    table(("SERVER", "TRANSPORT", "WHEN", "WHY"), rows, cut_last=True, indent=2)
    echo()


def _print_needs(
    needs: EnvironmentNeeds, programs: dict[str, list[str]], env_file: EnvFile
) -> None:
    place = path_text(env_file.path)
    groups = [
        ("Not installed, or not on this shell's PATH:", programs),
        (f"Set in this shell, but not for the service until in {place}:", needs.only_in_the_shell),
        (f"Not set. Add each as NAME=value to {place}:", needs.nowhere),
        (f"Different in this shell. The service uses the value in {place}:", needs.differing),
    ]
    for heading, users in groups:
        if users:
            echo(Span(heading, YELLOW))
            table(("", ""), [(name, dim(some_of(ids))) for name, ids in users.items()], indent=2)
            echo()
