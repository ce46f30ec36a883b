"""Expands variables as an entry's client does, and notes those that cannot be."""

import os
import re
from collections.abc import Container, Iterable
from pathlib import Path

from tooldexd.discovery.dialect import ClientQuirk, Dialect, Syntax
from tooldexd.discovery.place import Place
from tooldexd.files.documents import Files, Format
from tooldexd.folders import ENV_FILE, SETTINGS_FILE, expand_home, fill_paths
from tooldexd.model.machine import Machine
from tooldexd.model.text import some_of

# The bounds keep a text of nothing but opening braces from taking quadratic time.
_REFERENCE = re.compile(
    r"\$\{\{\s{0,9}(?P<template>[^{}\s]{1,200})\s{0,9}\}\}"
    r"|\$\{(?P<braced>[^}]{1,1000})\}"
    r"|\{(?P<kind>env|file):(?P<plain>[^}]{1,1000})\}"
    r"|\$(?P<bare>[A-Za-z_][A-Za-z0-9_]*)"
)
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SHOWABLE = re.compile(r"(?:(?:env|input|config|command):)?[A-Za-z_][\w.-]{0,60}", re.ASCII)
_WORKSPACE_NAMES = ("workspaceFolder", "workspaceRoot", "workspaceFolderBasename", "workspacePath")
_EDITOR_NAMES = (*_WORKSPACE_NAMES, "userHome", "pathSeparator", "/")
_ASKED_OF_THE_USER = ("input:", "command:", "config:", "user_config.", "inputs.")
CORRECT_ENTRY_HINT = "Correct the entry in its file."
# The ways to write a variable of the environment, the most usual first.
_ENVIRONMENT_SYNTAXES = (Syntax.ENV, Syntax.BRACED, Syntax.PLAIN_ENV, Syntax.SECRETS)


class VariableExpander:
    """Expands the texts of one entry. What cannot be expanded stays as written."""

    def __init__(self, dialect: Dialect, place: Place, machine: Machine, files: Files) -> None:
        self._dialect, self._place, self._machine, self._files = dialect, place, machine, files
        self._syntaxes = dialect.variables
        self.used: dict[str, str] = {}
        # Variables that the user could set.
        self.missing: list[str] = []
        # Why the other references could not be expanded.
        self.problems: list[str] = []
        self.files_read: list[Path] = []
        # The references that a variable could replace, each with a name for that variable.
        self._replaceable: dict[str, str] = {}
        # Whether one of those stands where the client expands no variable.
        self._is_unexpandable = False

    def expand(
        self,
        text: str,
        *,
        own: Container[str] = (),
        for_shell: bool = False,
        is_value: bool = False,
    ) -> str:
        """Expand one text. `is_value` is for the value of a variable or a header.

        A program can expand its arguments itself: `mcp-remote` does so with the variables in
        `own`, and a shell with all. Those references are passed on, as the client passes them.
        """
        only_values = ClientQuirk.EXPANDS_VALUES_ONLY in self._dialect.quirks
        self._syntaxes = self._dialect.variables if is_value or not only_values else ()

        def replace(found: re.Match[str]) -> str:
            braced = found["braced"] or ""
            if braced in own and self._lookup(braced) is None:
                return found[0]
            if for_shell and braced and self._is_shell_syntax(braced):
                return found[0]
            value = self._resolve(found)
            return found[0] if value is None else value

        return _REFERENCE.sub(replace, text)

    def preview(self, text: str) -> str:
        """Expand a text without noting what it lacks."""
        return VariableExpander(self._dialect, self._place, self._machine, self._files).expand(text)

    def expand_place(self, text: str) -> str:
        """Expand only the place's own names, for a command line whose shell does the rest."""
        names = self._place.variables
        return _REFERENCE.sub(lambda found: names.get(found["braced"], found[0]), text)

    def variable(self, name: str, default: str | None = None) -> str | None:
        value = self._machine.environ.get(name)
        if value == "" and default and ClientQuirk.DEFAULT_IF_EMPTY in self._dialect.quirks:
            value = None
        if value is not None:
            self.used[name] = value
            return value
        if default is None and _NAME.fullmatch(name):
            self.missing.append(name)
        elif default is None:
            self.problems.append("A field that must name a variable holds something else.")
        return default

    def hint(self) -> str:
        """Say how to supply what could not be expanded, without writing a secret into the entry."""
        steps = [
            self.missing_hint() if self.missing else "",
            fill_paths(self._replacement_hint(), self._machine.environ)
            if self._replaceable
            else "",
        ]
        return " ".join(filter(None, steps)) or CORRECT_ENTRY_HINT

    def missing_hint(self) -> str:
        return fill_paths(f"Add {_lines(self.missing)} to {ENV_FILE}.", self._machine.environ)

    def _replacement_hint(self) -> str:
        syntax = (
            Syntax.BRACED if self._is_unexpandable else _variable_syntax(self._dialect.variables)
        )
        edits = some_of(
            [
                f"`{written}` with `{(syntax or '').replace('VAR', name)}`"
                for written, name in self._replaceable.items()
            ]
        )
        add = f"add {_lines(self._replaceable.values())} to {ENV_FILE}"
        if self._is_unexpandable:
            return (
                f"Leave the entry as it is for {self._dialect.title}, and have a copy probed: put "
                f"it under `mcpServers` in a new JSON file, there replace {edits}, and {add}. Then "
                f"name the new file in `config_files` in {SETTINGS_FILE}, and restart the daemon."
            )
        return (
            f"In the entry, replace {edits}, and {add}. {self._dialect.title} will need the same "
            "in its own environment. Never write a secret into the entry itself."
        )

    def _note_replaceable(self, written: str, name: str) -> None:
        """Note a reference, and name its variable. The prefix keeps `${input:path}` off PATH."""
        if not (_NAME.fullmatch(name) and name.isupper()):
            words = re.findall(r"[A-Z0-9]+", re.sub(r"^\w+[:.]", "", name).upper())
            name = "_".join(["MCP", *(words or ["VALUE"])])
        self._replaceable[written] = name
        self._is_unexpandable |= _variable_syntax(self._syntaxes) is None

    def _lookup(self, name: str) -> str | None:
        return self._machine.environ.get(name) if self._has(Syntax.BRACED) else None

    def _is_shell_syntax(self, body: str) -> bool:
        """Say whether the client leaves a reference alone, and a shell would expand it."""
        name, has_default, _ = body.partition(":-")
        if name in self._place.variables or name in _EDITOR_NAMES:
            return False
        if _NAME.fullmatch(name):
            return not self._has(Syntax.DEFAULT if has_default else Syntax.BRACED)
        return not body.startswith(("env:", "file:", "process.env", *_ASKED_OF_THE_USER))

    def _resolve(self, found: re.Match[str]) -> str | None:
        if name := found["bare"]:
            return self._bare(name, found)
        if found["braced"]:
            return self._braced(found["braced"])
        if found["kind"] == "env" and self._has(Syntax.PLAIN_ENV):
            return self.variable(found["plain"])
        if found["kind"] == "file" and self._has(Syntax.PLAIN_FILE):
            return self._file(found["plain"])
        if (found["template"] or "").startswith("secrets.") and self._has(Syntax.SECRETS):
            return self.variable(found["template"].removeprefix("secrets."))
        written = f"{{{found['kind']}:...}}" if found["kind"] else "${{ ... }}"
        self.problems.append(f"{self._dialect.title} does not expand {written}.")
        self._note_replaceable(written, "")
        return None

    def _bare(self, name: str, found: re.Match[str]) -> str | None:
        # In the middle of a word a `$` is more likely part of a password, which must not be named.
        deliberate = (
            name.isupper() and not found.string[found.start() - 1 : found.start()].isalnum()
        )
        if self._has(Syntax.BARE) and (deliberate or name in self._machine.environ):
            return self.variable(name)
        return None

    def _braced(self, body: str) -> str | None:
        if body in self._place.variables:
            return self._place.variables[body]
        if body in _EDITOR_NAMES and self._has(Syntax.EDITOR):
            return self._editor_variable(body)
        if body.startswith("env:") and self._has(Syntax.ENV):
            name, has_default, default = body.removeprefix("env:").partition(":-")
            return self.variable(name, default if has_default else None)
        if body.startswith("file:") and self._has(Syntax.FILE):
            return self._file(body.removeprefix("file:"))
        name, has_default, default = body.partition(":-")
        if _NAME.fullmatch(name) and name not in _EDITOR_NAMES and "${" not in default:
            if has_default and self._has(Syntax.DEFAULT):
                return self.variable(name, default)
            if not has_default and self._has(Syntax.BRACED):
                return self.variable(name)
        shown = name + (":-..." if has_default else "") if _SHOWABLE.fullmatch(name) else "..."
        where = "" if self._syntaxes == self._dialect.variables else " outside `env` and `headers`"
        if body.startswith(_ASKED_OF_THE_USER):
            self.problems.append(f"${{{shown}}} is a value that only a client can ask for.")
        else:
            self.problems.append(f"{self._dialect.title} does not expand ${{{shown}}}{where}.")
        if name not in _EDITOR_NAMES:
            variable = shown.removesuffix(":-...").removeprefix("env:")
            self._note_replaceable(f"${{{shown}}}", variable)
        return None

    def _editor_variable(self, name: str) -> str | None:
        if name not in _WORKSPACE_NAMES:
            return str(self._machine.home) if name == "userHome" else os.sep
        if workspace := self._place.project or self._place.folder:
            return workspace.name if name == "workspaceFolderBasename" else str(workspace)
        self.problems.append(f"${{{name}}} has no value outside a project.")
        return None

    def _file(self, written: str) -> str | None:
        path = self._place.path.parent / expand_home(written, self._machine.home)
        document = self._files.read(path, Format.TEXT)
        self.files_read.append(path)
        if not document.found:
            self.problems.append(
                "A file that the entry takes a value from is missing or unreadable."
            )
            return None
        value: str = document.data.strip()
        # A value is kept in a file because it is secret, and the name makes the scrubber agree.
        self.used[f"{path.name} (secret)"] = value
        return value

    def _has(self, syntax: Syntax) -> bool:
        return syntax in self._syntaxes


def _variable_syntax(known: Container[Syntax]) -> Syntax | None:
    return next((syntax for syntax in _ENVIRONMENT_SYNTAXES if syntax in known), None)


def _lines(names: Iterable[str]) -> str:
    lines = [f"`{name}=...`" for name in dict.fromkeys(names)]
    return f"{'the lines' if lines[1:] else 'a line'} {some_of(lines)}"
