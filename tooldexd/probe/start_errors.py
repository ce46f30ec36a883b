"""Says why a program did not start or did not last, and what to do next."""

import errno
import shutil
import signal
from collections.abc import Mapping
from pathlib import Path, PurePath

from tooldexd.folders import ENV_FILE, SETTINGS_FILE
from tooldexd.model.hints import ENTRY_ID
from tooldexd.model.status import ProbeStatus
from tooldexd.probe.failure import Failure

WHAT_TO_INSTALL = {
    **dict.fromkeys(("uv", "uvx"), "uv"),
    **dict.fromkeys(("node", "npm", "npx"), "Node.js"),
    **dict.fromkeys(("pnpm", "pnpx"), "pnpm"),
    **dict.fromkeys(("bun", "bunx"), "Bun"),
    **dict.fromkeys(("python", "python3"), "Python"),
    **dict.fromkeys(("dotnet", "dnx"), "the .NET SDK"),
    "cargo": "Rust",
    "deno": "Deno",
    "docker": "Docker",
    "go": "Go",
    "java": "a Java runtime",
    "pipx": "pipx",
    "podman": "Podman",
    "yarn": "Yarn",
}
WINDOWS_PROGRAMS = frozenset({"cmd", "powershell", "wsl"})
# What a shell or `env` exits with when it cannot find a program.
NOT_FOUND_EXIT = 127
READ_STDERR_HINT = (
    f"Its stderr, in `tooldexctl show {ENTRY_ID}`, may say why. If it needs a variable that the "
    f"client passes to it, add that to {ENV_FILE}, name it in `pass_env` under `[servers.NAME]` "
    f"in {SETTINGS_FILE}, and restart the daemon."
)


def cannot_start(
    error: OSError | ValueError, command: str, cwd: str | None, env: Mapping[str, str]
) -> Failure:
    if not isinstance(error, OSError):
        return Failure(
            ProbeStatus.INVALID,
            "The entry holds a character that cannot be passed to a program.",
            "Look for a NUL in its values, or `=` in the name of a variable.",
        )
    if cwd is not None and error.filename == cwd:
        state = "does not exist" if error.errno == errno.ENOENT else "cannot be entered"
        return _failed(f"The working folder {cwd} {state}.", "Create it, or correct the `cwd`.")
    if error.errno == errno.ENOENT:
        return _not_found(command, cwd, env)
    hints = {
        errno.EACCES: "Check that it is a file, and make it executable with `chmod +x`.",
        errno.ENOEXEC: "Give the script a `#!` line, or install a build for this machine.",
    }
    hint = hints.get(error.errno or 0, "Try the command in a terminal.")
    return _failed(f"'{command}' could not be started: {error.strerror}.", hint)


def exited(exit_code: int, env: Mapping[str, str]) -> Failure:
    how = f"exited with code {exit_code}"
    if exit_code < 0:
        how = f"was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    error = f"The server {how} before it had listed its tools."
    if exit_code == NOT_FOUND_EXIT:
        install = "Install the program that its stderr names"
        return _failed(error, f"{install}.", _path_hint(install, "it", env))
    return _failed(error, None, READ_STDERR_HINT)


def _not_found(command: str, cwd: str | None, env: Mapping[str, str]) -> Failure:
    is_path = "/" in command
    if Path(cwd or "", command).exists() if is_path else shutil.which(command, path=env["PATH"]):
        return _failed(
            f"'{command}' exists, but the interpreter that it names does not.",
            "Install the program again, or correct its `#!` line.",
        )
    name = PurePath(command).name
    if name in WINDOWS_PROGRAMS or name.lower().endswith((".exe", ".cmd", ".bat")):
        return _failed(f"'{command}' is a Windows program.", "Use a command for this machine.")
    install = f"Install {WHAT_TO_INSTALL.get(name, 'it')}"
    if is_path:
        return _failed(f"'{command}' does not exist.", f"{install}, or correct the path.")
    return _failed(
        f"'{command}' is not on the PATH.",
        f"{install}, or give its full path.",
        _path_hint(install, f"`{name}`", env),
    )


def _path_hint(install: str, program: str, env: Mapping[str, str]) -> str:
    return (
        f"{install}, or run `tooldexctl install` again from a shell where {program} works. "
        f"The PATH searched was {env['PATH']}"
    )


def _failed(error: str, hint: str | None, entry_hint: str | None = None) -> Failure:
    return Failure(ProbeStatus.CONNECTION_FAILED, error, hint, entry_hint)
