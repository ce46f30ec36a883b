"""Implements `guard install`, `guard uninstall`, `guard status` and `guard hook`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.failures import CommandFailed, ExitCode
from tooldexd.cli.parameters import JsonFlag, Yes, new_app, reject_flags
from tooldexd.cli.terminal.output import (
    GREEN,
    YELLOW,
    Span,
    dim,
    echo,
    heading,
    paragraph,
    print_json,
)
from tooldexd.cli.terminal.questions import can_ask, confirm_edits
from tooldexd.model.errors import BadInput
from tooldexd.model.text import path_text

if TYPE_CHECKING:
    from tooldexd.guard.installation import HookEdit, Installer

app = new_app()
guard = new_app(no_args_is_help=True, help="Hold changed tools in your clients until reviewed.")
app.add_typer(guard, name="guard")

_CLIENTS = "claude_code, codex, gemini, copilot_cli, opencode or cursor"
Clients = Annotated[list[str] | None, typer.Argument(metavar="CLIENT...", help=f"{_CLIENTS}.")]
PrintOnly = Annotated[bool, typer.Option("--print", help="Show the edits, and change nothing.")]


@guard.command()
def install(clients: Clients = None, yes: Yes = False, print_only: PrintOnly = False) -> None:
    """Add the guard's hooks to these clients, or to all that are found."""
    from tooldexd.cli.guard_edits import own_program
    from tooldexd.cli.guard_state import local_status
    from tooldexd.cli.text.guard import print_clients
    from tooldexd.clients.registry import GUARDED, GUARDS
    from tooldexd.guard.command import HookCommand
    from tooldexd.guard.installation import Installer
    from tooldexd.settings import load_setup

    if print_only:
        reject_flags("with --print", {"--yes": yes})
    setup = load_setup(os.environ)
    chosen = _known(clients) or [c.client for c in local_status(setup, ()).clients if c.found]
    if not chosen:
        raise CommandFailed(f"No client with a guard was found. Name one: {_CLIENTS}.")
    installer, planned = Installer(setup.machine(), setup.folders), []
    for client in chosen:
        hooks = GUARDS[client].hooks
        command = HookCommand(own_program(), client, setup.folders.state)
        planned.append(each := installer.plan_install(hooks, command))
        heading(GUARDED[client].title, dim(f"  {path_text(each.path)}"))
        if each.edit or each.refusal or print_only:
            for line in hooks.shown(command).splitlines():
                echo(Span(f"  + {line}", GREEN))
        if each.refusal:
            paragraph(Span(f"Add this yourself: {each.refusal}.", YELLOW))
        elif not each.edit:
            paragraph("It is installed already.")
    if not print_only:
        _write(installer, planned, yes=yes)
        print_clients(local_status(setup), only=chosen)
        _finish(planned)


@guard.command()
def uninstall(clients: Clients = None, yes: Yes = False, print_only: PrintOnly = False) -> None:
    """Remove the guard's hooks from these clients, or from all."""
    from tooldexd.cli.guard_edits import plan_removal
    from tooldexd.clients.registry import GUARDED
    from tooldexd.folders import folders_despite_errors

    if print_only:
        reject_flags("with --print", {"--yes": yes})
    chosen = _known(clients) or list(GUARDED)
    installer, planned = plan_removal(folders_despite_errors(os.environ), chosen)
    if not print_only:
        installer.forget(set(chosen) - {each.client for each in planned})
    if not planned:
        echo(f"The guard is not installed{' there' if clients else ''}.")
        return
    for each in planned:
        heading(GUARDED[each.client].title, dim(f"  {path_text(each.path)}"))
        hooks = f"the hooks that run `tooldexctl guard hook {each.client}`"
        if each.edit and each.edit.after is None:
            paragraph(f"Delete the file, which has only {hooks}.")
        elif each.edit:
            paragraph(f"Remove {hooks}.")
        else:
            paragraph(Span(f"Remove {hooks} yourself: {each.refusal}.", YELLOW))
    if not print_only:
        _write(installer, planned, yes=yes)
        _finish(planned)


@guard.command()
def status(as_json: JsonFlag = False) -> None:
    """Say where the guard is really in force, and what it holds."""
    from tooldexd.cli.guard_state import local_status
    from tooldexd.cli.text.guard import print_clients, print_holds
    from tooldexd.settings import load_setup

    state = local_status(load_setup(os.environ))
    if as_json:
        clients = [asdict(each) for each in state.clients]
        unknown: dict[str, object] = {"guard_holds": None, "holds": None, "gaps": []}
        reply = state.reply or unknown
        print_json({**reply, "clients": clients, "daemon_answers": bool(state.reply)})
    else:
        print_clients(state)
        print_holds(state)


@guard.command()
def hook(
    client: Annotated[str, typer.Argument(metavar="CLIENT", help=f"{_CLIENTS}.")],
    state_dir: Annotated[
        str | None, typer.Option(metavar="DIR", help="Look for the daemon here first.")
    ] = None,
) -> None:
    """Answer a client's payload on stdin. The client runs this, and it always exits with 0."""
    from tooldexd.cli.quick.hook import run_hook

    if can_ask():
        raise BadInput("A client runs this, with its payload on stdin. Try `guard install`.")
    run_hook(client, state_dir)


def _known(clients: Sequence[str] | None) -> list[str]:
    from tooldexd.clients.registry import GUARDED

    forms = {form: client for client in GUARDED for form in (client, client.partition("_")[0])}
    for client in clients or ():
        if client not in forms:
            raise BadInput(f"There is no guard for {client!r}. Choose from {_CLIENTS}.")
    return list(dict.fromkeys(forms[client] for client in clients or ()))


def _write(installer: Installer, planned: Sequence[HookEdit], *, yes: bool) -> None:
    from tooldexd.cli.guard_edits import print_results

    if (count := sum(bool(each.edit) for each in planned)) and not yes:
        confirm_edits(count)
    installer.write(planned)
    echo()
    print_results(planned)


def _finish(planned: Sequence[HookEdit]) -> None:
    if any(each.is_written for each in planned):
        echo("A client that is running keeps its old hooks until you restart it.")
    if any(each.refusal for each in planned):
        raise typer.Exit(ExitCode.FAILURE)
