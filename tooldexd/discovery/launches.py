"""Turns what an entry declares into what its client would start or contact."""

import os
import re
import shlex
from pathlib import Path
from urllib.parse import urlsplit

from tooldexd.discovery.dialect import ClientQuirk, Dialect
from tooldexd.discovery.fields import Fields
from tooldexd.discovery.place import Place
from tooldexd.discovery.variables import CORRECT_ENTRY_HINT, VariableExpander
from tooldexd.files.documents import Files, Format
from tooldexd.folders import expand_home
from tooldexd.masking.launches import secrets_among
from tooldexd.model.entry import Blocker, Launch
from tooldexd.model.machine import Machine
from tooldexd.model.shells import SHELLS
from tooldexd.model.status import ProbeStatus, Transport

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|%[A-Za-z_]+%\\")
_INVISIBLE_SPACE = re.compile("[\xa0\u200b\ufeff]")
_BARE_VARIABLE = re.compile(r"(^|[=\s])\$[A-Z_][A-Z0-9_]*(/|$)")


class Launcher:
    """Works out the launch of one entry, and collects what there is to say about it."""

    def __init__(self, dialect: Dialect, place: Place, machine: Machine, files: Files) -> None:
        self._dialect, self._machine, self._files = dialect, machine, files
        self._folder = place.folder or place.project or machine.home
        self._from_settings = place.environment.values
        self.expander = VariableExpander(dialect, place, machine, files)
        self.warnings: list[str] = []

    def launch(self, fields: Fields) -> Launch | Blocker:
        is_stdio = fields.declared.transport is Transport.STDIO
        launch = self._stdio(fields) if is_stdio else self._remote(fields)
        return self._unresolved() or _unusable(launch) or launch

    def _stdio(self, fields: Fields) -> Launch:
        declared = fields.declared
        cwd = self._folder / self._path(declared.cwd) if declared.cwd else self._folder
        env = self._environment(fields)
        written, *args = self._words(declared.command or "", declared.args, cwd)
        command = self._path(written)
        # A shell may also sit behind `env`, `docker run` or the like.
        shell_at = next((n for n, w in enumerate([command, *args]) if Path(w).name in SHELLS), None)
        expanded = tuple(
            self._argument(arg, env, for_shell=shell_at is not None and n >= shell_at)
            for n, arg in enumerate(args)
        )
        return Launch(
            Transport.STDIO,
            command,
            expanded,
            env,
            os.path.normpath(cwd),
            variables=self.expander.used,
        )

    def _environment(self, fields: Fields) -> dict[str, str]:
        env = dict(self._from_settings)
        env |= {name: self.expander.variable(name) or "" for name in fields.passed_variables}
        if fields.env_file:
            env |= self._env_file(fields.env_file)
        for name, written in fields.declared.env.items():
            env[name] = self.expander.expand(written, is_value=True)
            self._note_literals(written, env[name], tilde=False)
        inherited = self._machine.environ.get("PATH")
        if "PATH" in env and inherited and ClientQuirk.APPENDS_PATH in self._dialect.quirks:
            env["PATH"] = inherited + os.pathsep + env["PATH"]
        return env

    def _env_file(self, written: str) -> dict[str, str]:
        expanded = self.expander.expand(written)
        # The paths of side files are shown, so a project could put a secret on display in one.
        if any(secret in expanded for secret in secrets_among(self.expander.used)):
            self.expander.problems.append("The path of the entry's `envFile` holds a secret.")
            return {}
        path = self._folder / expand_home(expanded, self._machine.home)
        document = self._files.read(path, Format.DOTENV)
        self.expander.files_read.append(path)
        if not document.found:
            self.expander.problems.append("The entry's `envFile` is missing or unreadable.")
        return dict(document.data or {})

    def _words(self, command: str, args: tuple[str, ...], cwd: Path) -> list[str]:
        """List the command and its arguments, unexpanded. A path that exists is never split."""
        if not re.search(r"\s", command) or self._is_there(command, cwd):
            return [command, *args]
        try:
            words = [command.strip()] if args else shlex.split(command)
        except ValueError:
            words = [command]
        # "/opt/My Tools/srv" is a missing program, and not "/opt/My" with an argument.
        is_missing_path = len(words) > 1 and "/" in words[0] and not self._is_there(words[0], cwd)
        if is_missing_path or _WINDOWS_PATH.match(command):
            return [command]
        if args and "/" not in command.split()[0]:
            self._warn("`command` holds a space. Its arguments belong in `args`.")
        elif not args and ClientQuirk.SPLITS_COMMAND not in self._dialect.quirks:
            self._warn(f"`command` was split into words, which {self._dialect.title} may not do.")
        return [command, *args] if args else words

    def _is_there(self, written: str, cwd: Path) -> bool:
        return self._files.exists(cwd / self._with_home(self.expander.preview(written)))

    def _argument(self, written: str, env: dict[str, str], *, for_shell: bool) -> str:
        arg = self._with_home(self.expander.expand(written, own=env, for_shell=for_shell))
        if not for_shell:
            self._note_literals(written, arg, tilde=True)
        return arg

    def _path(self, written: str) -> str:
        path = self._with_home(self.expander.expand(written))
        self._note_literals(written, path, tilde=True)
        return path

    def _with_home(self, text: str) -> str:
        if ClientQuirk.EXPANDS_TILDE in self._dialect.quirks and _starts_at_home(text):
            return f"{self._machine.home}{text[1:]}"
        return text

    def _note_literals(self, written: str, expanded: str, *, tilde: bool) -> None:
        title = self._dialect.title
        if tilde and _starts_at_home(expanded):
            self._warn(f"{title} passes `~` on as it is. Write the full path.")
        if _BARE_VARIABLE.search(written) and _BARE_VARIABLE.search(expanded):
            self._warn(f"{title} passes a variable written as `$NAME` on as it is.")
        if _INVISIBLE_SPACE.search(written):
            self._warn("It holds a no-break or zero-width space, as text from a web page can.")
        if _WINDOWS_PATH.match(written):
            self._warn("It holds a Windows path.")

    def _remote(self, fields: Fields) -> Launch:
        declared, expander = fields.declared, self.expander
        headers = {
            name: expander.expand(value, is_value=True).strip()
            for name, value in declared.headers.items()
        }
        for name, variable in fields.header_variables.items():
            headers[name] = (expander.variable(variable) or "").strip()
        if fields.bearer_variable:
            token = (expander.variable(fields.bearer_variable) or "").strip()
            headers["Authorization"] = f"Bearer {token}".strip()
        helper = fields.headers_helper and expander.expand_place(fields.headers_helper)
        return Launch(
            declared.transport,
            cwd=str(self._folder) if helper else None,
            url=expander.expand(declared.url or "").strip(),
            headers=headers,
            headers_helper=helper,
            transport_declared=fields.transport_declared,
            variables=expander.used,
        )

    def _unresolved(self) -> Blocker | None:
        missing = list(dict.fromkeys(self.expander.missing))
        sentences = list(dict.fromkeys(self.expander.problems))
        if missing:
            verb = "is" if len(missing) == 1 else "are"
            sentences.insert(0, f"{', '.join(missing)} {verb} not set.")
        if not sentences:
            return None
        return Blocker(ProbeStatus.NEEDS_INPUT, " ".join(sentences), self.expander.hint())

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _starts_at_home(text: str) -> bool:
    return text == "~" or text.startswith("~/")


def _unusable(launch: Launch) -> Blocker | None:
    """Say what keeps any program from starting or sending this, if something does."""
    command, hint = launch.command or "", CORRECT_ENTRY_HINT
    texts = [command, launch.cwd, launch.headers_helper, *launch.args]
    if any("\0" in text for text in (*texts, *launch.env, *launch.env.values()) if text):
        message = "The entry holds a NUL character."
    elif any("=" in name for name in launch.env):
        message = "The name of a variable holds `=`."
    elif launch.transport is Transport.STDIO and not command.strip():
        return Blocker(ProbeStatus.MISSING_COMMAND, "The command expands to nothing.", hint)
    elif command.lower() == "cmd" or _WINDOWS_PATH.match(command):
        message = "The command is written for Windows."
        hint = "Name the program itself, without `cmd /c` or a drive letter."
    elif launch.url is not None and not _is_web_address(launch.url):
        message = "The URL is not a valid http:// or https:// address."
    elif not all(value.replace("\t", " ").isprintable() for value in launch.headers.values()):
        message = "A header holds a line break or a control character."
    else:
        return None
    return Blocker(ProbeStatus.INVALID, message, hint)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        return False
    return is_web and bool(parts.hostname) and " " not in parts.netloc and url.isprintable()
