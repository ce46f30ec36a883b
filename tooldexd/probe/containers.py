"""Labels and removes a probe's container, which would outlive the `docker run` that started it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from tooldexd.processes.command import run_captured

CONTAINER_ENGINES = frozenset({"docker", "podman", "nerdctl"})
# Options before the subcommand whose value is the next argument.
OPTIONS_WITH_VALUE = frozenset(
    {
        *("--config", "--context", "-c", "--host", "-H", "--log-level", "-l", "--tlscacert"),
        *("--tlscert", "--tlskey", "--connection", "--url", "--identity", "--root", "--runroot"),
        *("--runtime", "--storage-driver", "--cgroup-manager", "--namespace", "-n", "--address"),
    }
)
LABEL = "tooldexd.probe"
# An engine that is up answers in well under a second, and the daemon may be waiting to stop.
REMOVAL_TIMEOUT = 10.0
# A script, so that the watchdog can run it too. `--rm` may be removing the container at the same
# moment, which makes `rm` fail; what counts is that none is left.
REMOVAL_SCRIPT = """
filter="label=$0"
ids=$("$@" ps -aq --filter "$filter") || exit
[ -z "$ids" ] || "$@" rm -f -v $ids || [ -z "$("$@" ps -q --filter "$filter")" ]
"""


@dataclass(frozen=True, slots=True, repr=False)
class Container:
    label: str
    # The entry's command line with the label added.
    argv: tuple[str, ...]
    # The engine's program, with the options that choose which one it talks to.
    engine: tuple[str, ...]

    @property
    def removal(self) -> tuple[str, ...]:
        return "/bin/sh", "-c", REMOVAL_SCRIPT, self.label, *self.engine

    async def remove(self, cwd: str | None, env: Mapping[str, str]) -> bool:
        done = await run_captured(
            self.removal, cwd=cwd, env=env, timeout=REMOVAL_TIMEOUT, if_orphaned=self.removal
        )
        return done.exit_code == 0


def find_container(argv: Sequence[str]) -> Container | None:
    """Return the container that this command line would start, if it is a plain `run`."""
    program = 0
    if PurePath(argv[0]).name == "env":
        program = next((at for at, word in enumerate(argv) if at and "=" not in word), 0)
    if PurePath(argv[program]).name not in CONTAINER_ENGINES:
        return None
    subcommand = program + 1
    while subcommand < len(argv) and argv[subcommand].startswith("-"):
        subcommand += 2 if argv[subcommand] in OPTIONS_WITH_VALUE else 1
    engine, rest = argv[:subcommand], list(argv[subcommand:])
    if rest[:1] == ["container"]:
        rest.pop(0)
    if rest[:1] != ["run"]:
        return None
    label = f"{LABEL}={os.urandom(8).hex()}"
    through_run = argv[: len(argv) - len(rest) + 1]
    return Container(
        label=label,
        argv=(*through_run, "--label", label, *rest[1:]),
        engine=tuple(engine),
    )
