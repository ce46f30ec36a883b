"""Finds a server's install from the processes that its probe started.

That is surer than working out a runner's cache path: `npx pkg` prefers a project's or a global
install, `uvx pkg` an installed tool, and pipx hands over to uv where it finds it.
"""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tooldexd.analysis.runners import RunnerCall, runner_calls
from tooldexd.analysis.specs import Spec, registry_spec
from tooldexd.model.package import Ecosystem, Install
from tooldexd.model.probe import Process
from tooldexd.packages import node, python

_NODE = re.compile(r"node(js)?|bun|deno")
_PYTHON = re.compile(r"(python|pypy)[0-9.]*t?", re.IGNORECASE)
_INTERPRETER = re.compile(f"{_NODE.pattern}|{_PYTHON.pattern}", re.IGNORECASE)
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts")
_OPTIONS_WITH_VALUE = {"-r", "--require", "--import", "--loader", "--env-file", "-X", "-W"}
_CODE_OPTIONS = {"-c", "-e", "--eval", "-p", "--print"}
# These start servers, and are none. pnpm and bun have a package for each platform's binary.
_LAUNCHER = re.compile(
    r"npm|pnpm|@pnpm/exe(\.[\w-]+)?|yarn|bun|@oven/bun-[\w-]+|corepack|node|cross-env|dotenv-cli"
    r"|uv|pipx|pip|poetry|pdm|hatch|pipenv|conda|python-dotenv"
)
_RUNNER_CACHE = re.compile(
    r".*/(_npx/\w+|\.?bunx-\d+[/-].*|dlx/\w+/[\w-]+|archive-v\d+/[\w-]+|pipx/(\.cache/)?[0-9a-f]{15})"
)


def find_install(
    processes: Sequence[Process], started_at: float, *, answered: bool
) -> Install | None:
    """Return the install that a launch ran. The first process stands for the launch as written.

    Unless the server `answered`, the others include an installer's, so only a named package counts.
    """
    calls = runner_calls(processes[0].argv)
    for call in [*reversed(calls), None]:
        spec = registry_spec(call) if call else None
        if not (found := (spec or answered) and next(_candidates(processes, call, spec), None)):
            continue
        install, script = _in_cache(found[0], spec, started_at), found[1]
        # A runner can bring its own Node, which its program alone would lack.
        lacks_node = install.ecosystem is Ecosystem.NPM and not _which("node", processes[0])
        if call and not calls[1:] and call.only_starts_a_program and not lacks_node:
            return replace(install, program=_program(install, script, call, spec))
        return install
    return None


def runs_other_code(processes: Sequence[Process], names: Collection[str]) -> bool:
    """Say whether a process runs a script or a package that is not among those named."""
    for process in processes:
        if found := _install_of(process):
            if not (found[0].name in names or _LAUNCHER.fullmatch(found[0].name)):
                return True
        elif process.argv and _INTERPRETER.fullmatch(Path(process.argv[0]).name):
            option, operand = _operand(process.argv[1:])
            if not option and operand.endswith(_SCRIPT_SUFFIXES):
                return True
    return False


def _candidates(
    processes: Sequence[Process], call: RunnerCall | None, spec: Spec | None
) -> Iterator[tuple[Install, Path | None]]:
    """Yield the installs that could be the server's, the likeliest first, each with its script."""
    for process in processes:
        if found := _install_of(process):
            name = found[0].name
            is_wanted = name == spec.name if spec else not _LAUNCHER.fullmatch(name)
            if is_wanted and (call is None or call.ecosystem is found[0].ecosystem):
                yield found
    # A process can erase its command line, but a runner also puts its install first on the PATH.
    for process in processes[1:] if spec else ():
        assert spec is not None
        parent = Path(process.search_path.partition(os.pathsep)[0]).parent
        if not parent.is_absolute():
            continue
        if spec.ecosystem is Ecosystem.NPM and (parent / spec.name / "package.json").is_file():
            yield Install(Ecosystem.NPM, spec.name, str(parent / spec.name)), None
        elif spec.ecosystem is Ecosystem.PYPI and python.holds(parent, spec.name):
            yield Install(Ecosystem.PYPI, spec.name, str(parent)), None


def _install_of(process: Process) -> tuple[Install, Path | None] | None:
    if not (program := process.argv and _which(process.argv[0], process)):
        return None
    option, operand = _operand(process.argv[1:])
    script = Path(process.cwd, operand) if operand and not option else None
    if _NODE.fullmatch(program.name):
        # Node adds the ending, so the script itself need not exist.
        return _node_install(script) if script and script.parent.is_dir() else None
    if not _PYTHON.fullmatch(program.name):
        is_node = node.NODE_MODULES in program.resolve().parts
        return _node_install(program) if is_node else _script_install(program)
    if option == "-m":
        return _module_install(program, operand, Path(process.cwd))
    return _script_install(script) if script else None


def _operand(args: Sequence[str]) -> tuple[str, str]:
    """Return what an interpreter runs, and the option that names it if it is no script."""
    rest = iter(args)
    for word in rest:
        if word in _CODE_OPTIONS or re.fullmatch(r"-[a-zA-Z]*m", word):
            return "-m" if word.endswith("m") else word, next(rest, "")
        if word in _OPTIONS_WITH_VALUE:
            next(rest, None)
        elif not word.startswith("-") and word != "run":
            return ("url" if ":" in word.partition("/")[0] else ""), word
    return "", ""


def _node_install(script: Path) -> tuple[Install, Path] | None:
    owner = node.owner_of(Path(os.path.normpath(script)))
    return (Install(Ecosystem.NPM, owner[0], str(owner[1])), script) if owner else None


def _script_install(script: Path) -> tuple[Install, Path] | None:
    """Identify a script in an environment's `bin`, such as one that `~/.local/bin` links to."""
    real = script.resolve()
    prefix = real.parent.parent
    name = real.parent.name == "bin" and python.owner_of(prefix, [f"../../../bin/{real.name}"])
    return (Install(Ecosystem.PYPI, name, str(prefix)), real) if name else None


def _module_install(interpreter: Path, module: str, cwd: Path) -> tuple[Install, None] | None:
    # The interpreter's link leads out of its environment, so it is not followed.
    prefix, path = interpreter.parent.parent, module.replace(".", "/")
    files = [f"{path}.py", f"{path}/__main__.py"]
    # Python looks in the working folder first.
    name = not any((cwd / file).exists() for file in files) and python.owner_of(prefix, files)
    return (Install(Ecosystem.PYPI, name, str(prefix)), None) if name else None


def _in_cache(install: Install, spec: Spec | None, started_at: float) -> Install:
    is_node = install.ecosystem is Ecosystem.NPM
    root = node.root_of(Path(install.folder)) if is_node else Path(install.folder)
    if not _RUNNER_CACHE.fullmatch(str(root)):
        return install
    install = replace(install, cached=True, extras=spec.extras if spec else ())
    stores = [root.parents[1]] if root.parents[1].name == "dlx" else []
    if root.parent.name.startswith("archive-v"):
        stores = sorted(root.parents[1].glob("environments-v*"))
    return replace(install, siblings=str(stores[-1]), since=started_at) if stores else install


def _program(
    install: Install, script: Path | None, call: RunnerCall, spec: Spec | None
) -> str | None:
    folder = Path(install.folder)
    if install.ecosystem is Ecosystem.NPM:
        name, root = call.command or node.program_name(folder), node.root_of(folder)
        # A global install has its programs beside `lib`.
        places = [
            root / node.NODE_MODULES / ".bin",
            *([root.parent / "bin"] * (root.name == "lib")),
        ]
    else:
        name = call.command or (script.name if script else spec.typed_name if spec else None)
        places = [folder / "bin"]
    programs = (place / name for place in places if name and os.sep not in name)
    return next((str(each) for each in programs if os.access(each, os.X_OK)), None)


def _which(command: str, process: Process) -> Path | None:
    found = command if os.sep in command else shutil.which(command, path=process.search_path)
    return Path(process.cwd, found) if found else None
