"""Chooses the mode that an entry has until the user sets one."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tooldexd.engine.config.command_line import INTERPRETER, TOO_NESTED, commands_in
from tooldexd.engine.config.programs import MAX_PATH_LENGTH, commands, steps
from tooldexd.engine.config.prompting import why_it_prompts
from tooldexd.model.entry import Entry, Launch, Scope
from tooldexd.model.status import Mode, ProbeStatus, Transport

_KNOWN_SERVERS = {
    "mcp-remote": "mcp-remote may open a login page.",
    "serena": "Serena opens a window when it starts.",
    "telegram": "A second Telegram server displaces the running one.",
}
# A program, and the words that make it run what a project's own files define.
_TASK_RUNNERS: dict[str, set[str]] = {
    **{name: {"run", "run-script", "start", "dev"} for name in ("npm", "pnpm", "yarn", "bun")},
    **{
        name: {"run"}
        for name in ("uv", "poetry", "pdm", "pipenv", "hatch", "cargo", "dotnet", "go")
    },
    "deno": {"task"},
    "bundle": {"exec"},
}
_BUILD_TOOLS = frozenset({"make", "just", "task", "gradlew", "mvn"})


@dataclass(frozen=True, slots=True)
class DefaultMode:
    mode: Mode
    reason: str
    probe_when_new: bool = False


def default_mode(entry: Entry, home: Path, *, in_project: bool) -> DefaultMode:
    """Return the strictest mode that fits. `in_project` says that it runs a project's code."""
    matches = _matching_modes(entry, home, in_project)
    strictest = max(matches, key=lambda match: (match.mode.strictness, not match.probe_when_new))
    if entry.blocker and entry.blocker.status is ProbeStatus.SKIPPED:
        return replace(strictest, reason="It is not started, whatever its mode.")
    return strictest


def runs_project_code(launch: Launch, files: Collection[Path], projects: Collection[Path]) -> bool:
    """Return whether a launch runs code inside a project.

    `files` are its program and the scripts that it names.
    """
    code = [*files]
    for folder, (program, *args) in steps(launch):
        if INTERPRETER.fullmatch(program):
            # Given a module, it looks in its working folder first.
            target = "" if "-m" in args else next((a for a in args if a[:1] != "-"), None)
            code += [] if target is None or ":" in target else [folder / target]
    paths = [Path(os.path.normpath(path)) for path in set(code) if len(str(path)) < MAX_PATH_LENGTH]
    return any(folder in projects for path in paths for folder in (path, *path.parents))


def _matching_modes(entry: Entry, home: Path, in_project: bool) -> Iterator[DefaultMode]:
    spec = entry.launch or entry.declared
    is_remote = spec.transport is not Transport.STDIO
    yield DefaultMode(Mode.SCHEDULED, "It is probed when it changes and when it is stale.")
    helper = entry.launch and entry.launch.headers_helper
    if is_remote and not helper:
        return
    if entry.needs_trust:
        yield DefaultMode(Mode.ON_RESCAN, "A pull or checkout can change what it runs.")
    if helper:
        yield from _modes_for_side_effects(commands_in(helper, spec.env))
        return
    if entry.scope is Scope.CUSTOM:
        yield DefaultMode(Mode.ON_RESCAN, "It comes from a --config file.", probe_when_new=True)
    run = commands(spec)
    yield from _modes_for_side_effects([*run, *_commands_as_written(entry)])
    if in_project or any(map(_runs_a_task, run)):
        reason = "It runs a project's code, which a pull or checkout can change."
        yield DefaultMode(Mode.ON_RESCAN, reason, probe_when_new=True)
    if any(words[0] in ("docker", "podman") for words in run):
        yield DefaultMode(Mode.ON_CHANGE, "Starting a container is costly.")
    # The home folder may well be called serena.
    text = " ".join([entry.name, *map(" ".join, run)]).replace(str(home), "~").lower()
    for name, reason in _KNOWN_SERVERS.items():
        if re.search(f"(?<![a-z]){name}(?![a-z])", text):
            yield DefaultMode(Mode.MANUAL, reason)


def _modes_for_side_effects(run: Iterable[list[str]]) -> Iterator[DefaultMode]:
    for words in run:
        if reason := why_it_prompts(words):
            yield DefaultMode(Mode.MANUAL, reason)
        elif words == TOO_NESTED:
            yield DefaultMode(Mode.MANUAL, "Its command is nested too deeply to see what it runs.")


def _commands_as_written(entry: Entry) -> list[list[str]]:
    """Read a whole command line in `command` as a shell would, since some clients use one."""
    written, spec = entry.declared.command or "", entry.launch or entry.declared
    first, space, _ = written.partition(" ")
    is_one_path = re.fullmatch(r"[^='\"/]*/[^=]*", first) and " " in (spec.command or "")
    return commands_in(written, {}) if space and not is_one_path else []


def _runs_a_task(words: list[str]) -> bool:
    program, *args = words
    if words[:3] == ["uv", "tool", "run"]:
        return False
    return program in _BUILD_TOOLS or not _TASK_RUNNERS.get(program, set()).isdisjoint(args)
