"""Finds the calls of package runners, such as `npx` and `uvx`, in a command line."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import PureWindowsPath

from tooldexd.model.package import Ecosystem
from tooldexd.model.shells import SCRIPT_FLAG, SHELLS

_NPM, _PYPI, _OCI = Ecosystem.NPM, Ecosystem.PYPI, Ecosystem.OCI
# Each runner's ecosystem, and the words that must follow its name.
_RUNNERS = {
    **dict.fromkeys(("npx", "bunx", "pnpx"), (_NPM, "")),
    "npm": (_NPM, "exec|x"),
    **dict.fromkeys(("pnpm", "yarn"), (_NPM, "dlx")),
    "bun": (_NPM, "x"),
    "uvx": (_PYPI, ""),
    "uv": (_PYPI, "tool run"),
    "pipx": (_PYPI, "run"),
    **dict.fromkeys(("docker", "podman", "nerdctl"), (_OCI, "run|container run")),
}
_PACKAGE_OPTIONS = {_NPM: ("-p", "--package"), _PYPI: ("--from", "--spec"), _OCI: ()}
_OPTIONS_WITH_VALUE = {
    _NPM: re.compile(
        r"-[cwC]|--(registry|cache|call|prefix|userconfig|loglevel|node-options|before|workspace"
        r"|(min|minimum)-release-age|dir|cwd|script-shell|allow-build)"
    ),
    _PYPI: re.compile(
        r"-[pPwcbif]|--(python|with(-\w+)?|(default-|extra-)?index(-url|-strategy)?|directory"
        r"|project|env-file|(build-)?constraints?|overrides?|find-links|exclude-newer(-package)?"
        r"|prerelease|cache-dir|pip-args|(refresh|reinstall|upgrade)-package|python-preference"
        r"|config-file|resolution|link-mode|color|backend|cooldown|allow-insecure-host)"
    ),
    # Most of docker's options take a value, so the others are listed.
    _OCI: re.compile(
        r"(?!(-[ditqP]+|--(rm|init|interactive|tty|detach|privileged|read-only|quiet"
        r"|publish-all|no-healthcheck))$)(-\w|--[\w-]+)"
    ),
}
# With these the runner does more than start a program, so that the program cannot stand for it.
_RUN_TIME_OPTIONS = {
    _NPM: {"-c", "--call", "--node-options", "--shell-mode", "--script-shell", "--bun", "-b"}
    | {"--prefix", "-w", "--workspace", "-C", "--dir", "--cwd"},
    _PYPI: {"--env-file", "--directory", "--with-editable", "--pypackages"},
}
_NAME_LAUNCHER = re.compile(r"(python|pypy)\d*( -\w+)* -\w*m|corepack|asdf exec")
MAX_LAUNCHER_WORDS = 4
_OFFLINE = {"--no-install", "--no", "--offline"}
# A word of a script, inside its quotes if it has any, or the end of a command.
_SCRIPT_WORD = re.compile(r"""(['"])([^'"\n]*)\1(?![^\s;&|)])|([^\s;&|()]+|[;&|\n])""")
_ENDS_COMMAND = frozenset(";&|\n")
# A launch names its server in far fewer.
MAX_WORDS = 2_000


@dataclass(frozen=True, slots=True)
class Word:
    """Holds a word of a command line, and its place in one of the arguments."""

    text: str
    argument: int
    start: int
    end: int
    in_script: bool = False
    # 1 if a quote stands on each side of it.
    quotes: int = 0


@dataclass(frozen=True, slots=True)
class RunnerCall:
    runner: str
    ecosystem: Ecosystem
    # The runner's own words run from the first to the last. The rest are the server's arguments.
    first: Word
    last: Word
    spec: Word
    # An option names the package, as in `npx -p notes serve`, and the operand its program.
    has_package_option: bool
    command: str | None
    # Each without its value.
    options: frozenset[str]
    values: tuple[str, ...]
    has_arguments: bool

    @property
    def is_offline(self) -> bool:
        return bool(self.options & _OFFLINE) or (
            "--pull" in self.options and "never" in self.values
        )

    @property
    def only_starts_a_program(self) -> bool:
        if self.ecosystem is _OCI or self.options & _RUN_TIME_OPTIONS[self.ecosystem]:
            return False
        # `npm exec` takes options from anywhere before a `--`.
        return not (self.runner == "npm" and self.has_arguments and "--" not in self.options)


def runner_calls(argv: Sequence[str]) -> list[RunnerCall]:
    """Return the calls in a command line, also behind wrappers and in scripts, innermost last."""
    words = list(islice(_words(argv), MAX_WORDS))
    calls: list[RunnerCall] = []
    at = 0
    # What follows an image runs inside the container.
    while at < len(words) and not (calls and calls[-1].ecosystem is _OCI):
        if call := _call(words, at):
            calls.append(call)
            at += sum(_ends_by(word, call.last) for word in words[at + 1 :])
        at += 1
    return calls


def with_program(argv: Sequence[str], call: RunnerCall, program: str) -> list[str]:
    """Put an installed program in the place of a runner's call."""
    first, last = call.first, call.last
    if not first.in_script:
        return [*argv[: first.argument], program, *argv[last.argument + 1 :]]
    before = argv[first.argument][: first.start - first.quotes]
    script = before + shlex.quote(program) + argv[last.argument][last.end + last.quotes :]
    return [*argv[: first.argument], script, *argv[last.argument + 1 :]]


def _words(argv: Sequence[str]) -> Iterator[Word]:
    for at, argument in enumerate(argv):
        follows_flag = at and (SCRIPT_FLAG.fullmatch(argv[at - 1]) or argv[at - 1] == "-S")
        has_shell = follows_flag and any(
            _program(w) in {*SHELLS, "env"} for w in argv[max(at - 4, 0) : at]
        )
        # Some clients take a whole line in `command`, and some proxies in an argument.
        is_line = _program(argument.partition(" ")[0]) in {*_RUNNERS, *SHELLS, "env"}
        if " " not in argument or not (has_shell or is_line):
            yield Word(argument, at, 0, len(argument))
            continue
        for found in _SCRIPT_WORD.finditer(argument):
            group = 2 if found[1] else 3
            yield Word(found[group], at, *found.span(group), True, quotes=int(group == 2))


def _ends_by(word: Word, last: Word) -> bool:
    return (word.argument, word.end) <= (last.argument, last.end)


def _program(command: str) -> str:
    return PureWindowsPath(command[-200:]).stem.lower()


def _call(words: Sequence[Word], at: int) -> RunnerCall | None:
    if not (known := _RUNNERS.get(runner := _program(words[at].text))):
        return None
    ecosystem, subcommands = known[0], known[1].split("|")
    call = partial(RunnerCall, runner, ecosystem, _first_word(words, at))
    options: set[str] = set()
    values: list[str] = []
    spec: Word | None = None
    typed = ""
    rest = iter(words[at + 1 :])
    for word in rest:
        option, equals, value = word.text.partition("=")
        if word.text in _ENDS_COMMAND:
            break
        if typed in subcommands and not word.text.startswith("-"):
            last, following = word, next(rest, None)
            if runner == "npm" and following and following.text == "--" and "--" not in options:
                last = following
                options.add("--")
            return call(
                last=last,
                spec=spec or word,
                has_package_option=spec is not None,
                command=word.text if spec else None,
                options=frozenset(options),
                values=(*values,),
                has_arguments=following is not None and following.text not in _ENDS_COMMAND,
            )
        if not word.text.startswith("-"):
            typed = f"{typed} {word.text}".lstrip()
            if not any(each.startswith(typed) for each in subcommands):
                break
        elif option in _PACKAGE_OPTIONS[ecosystem]:
            inline = replace(word, text=value, start=word.end - len(value))
            named = inline if equals else next(rest, None)
            spec = spec or named
        else:
            options.add(option)
            takes_next = _OPTIONS_WITH_VALUE[ecosystem].fullmatch(word.text)
            values += (
                [each.text for each in islice(rest, 1)] if takes_next else [value] * len(equals)
            )
    # As in `npx -p notes -c 'notes --stdio'`, which names no program of its own.
    if spec and typed in subcommands:
        return call(
            last=spec,
            spec=spec,
            has_package_option=True,
            command=None,
            options=frozenset(options),
            values=(*values,),
            has_arguments=False,
        )
    return None


def _first_word(words: Sequence[Word], at: int) -> Word:
    """Return where a call begins, with any launcher that takes a runner's name but no path."""
    for start in range(max(at - MAX_LAUNCHER_WORDS, 0), at):
        program, *rest = (word.text for word in words[start:at])
        if _NAME_LAUNCHER.fullmatch(" ".join([_program(program), *rest])):
            return words[start]
    return words[at]
