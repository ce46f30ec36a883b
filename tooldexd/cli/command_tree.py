"""Registers the commands of `tooldexctl`, and imports only the one that was typed."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from tooldexd.cli.failures import exit_on_error
from tooldexd.cli.parameters import new_program

# The heading in `--help`, a module of `commands` that has an `app`, and the commands in that.
COMMAND_MODULES = (
    ("Inventory", "status", "status"),
    ("Inventory", "inventory", "servers show tools files"),
    ("Inventory", "findings", "findings"),
    ("Inventory", "gaps", "gaps"),
    ("Inventory", "rescan", "rescan"),
    ("Inventory", "browser", "open"),
    ("History", "diff", "diff"),
    ("History", "history", "history"),
    ("History", "events", "events scans"),
    ("History", "profile", "profile"),
    ("Review", "review", "ack mute unmute dismiss undismiss"),
    ("Guard", "guard", "guard"),
    ("Guard", "block", "block unblock"),
    ("Guard", "usage", "usage"),
    ("Packages", "packages", "packages audit"),
    ("Packages", "pin", "pin"),
    ("Teams", "lock", "lock"),
    ("Teams", "check", "check"),
    ("Teams", "export", "export"),
    ("Teams", "mcp", "mcp"),
    ("Agents and access", "agents", "agents conflicts"),
    ("Agents and access", "matrix", "matrix"),
    ("Trust and probing", "trust", "trust untrust"),
    ("Trust and probing", "modes", "mode pause resume"),
    ("Trust and probing", "projects", "project"),
    ("Trust and probing", "browser", "login logout"),
    ("Maintenance", "records", "backup forget"),
    ("Maintenance", "shell", "completion"),
    ("Service", "service", "install uninstall start stop restart logs"),
    ("Service", "doctor", "doctor"),
    ("Service", "notify_test", "notify-test"),
)
EPILOG = """\
SERVER is an id, or a short form that matches one entry: github, cursor:github, github@webapp.

WHEN is an ISO date or time, today, yesterday, a weekday, or an age such as 7d.

Exit codes: 0 done, 1 failed or declined, 2 wrong use or input, 3 no working daemon.
"""


class _LazyCommands(Mapping[str, Any]):
    def __init__(self) -> None:
        self._modules = {
            name: module for _, module, names in COMMAND_MODULES for name in names.split()
        }
        self._loaded: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._loaded:
            module = import_module(f"tooldexd.cli.commands.{self._modules[name]}")
            self._loaded |= typer.main.get_group(module.app).commands
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __len__(self) -> int:
        return len(self._modules)


class _RootGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        options["commands"] = _LazyCommands()
        super().__init__(**options)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        sections: dict[str, list[tuple[str, str]]] = {}
        for heading, _, names in COMMAND_MODULES:
            sections.setdefault(heading, []).extend(
                (name.ljust(width), self.commands[name].get_short_help_str(200))
                for name in names.split()
            )
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)

    def invoke(self, ctx: Any) -> Any:
        with exit_on_error():
            return super().invoke(ctx)


app = new_program(
    "tooldexctl",
    cls=_RootGroup,
    help="Asks tooldexd what your agents can do, what changed, and whether it matters.",
    epilog=EPILOG,
)
