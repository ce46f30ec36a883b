"""Works out which code a probe has just run."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tooldexd.model.entry import Launch
from tooldexd.model.package import Code, Install
from tooldexd.model.probe import ProbeResult, Process
from tooldexd.packages.identify import find_install, runs_other_code
from tooldexd.packages.images import read_image
from tooldexd.packages.installs import read_install
from tooldexd.packages.successors import indexes_of
from tooldexd.probe.environment import base_environment


@dataclass(frozen=True, slots=True)
class Identity:
    code: Code
    # None for a container's image.
    install: Install | None = None
    is_complete: bool = True


async def identify(
    launch: Launch, environ: Mapping[str, str], result: ProbeResult, started_at: float
) -> Identity | None:
    """Return the code of a launch that ran as written, or None if it is not known."""
    if not launch.command:
        return None
    argv, env = (launch.command, *launch.args), {**base_environment(environ), **launch.env}
    cwd, answered = launch.cwd or environ.get("HOME", "/"), result.surface is not None
    if answered and (image := await read_image(argv, cwd, env)):
        return Identity(image)
    processes = [Process(argv, cwd, env["PATH"]), *result.processes]
    try:
        return await asyncio.to_thread(_installed, processes, started_at, answered)
    except (OSError, ValueError):
        # A path in a command line need not be one that can be looked at.
        return None


def _installed(processes: Sequence[Process], started_at: float, answered: bool) -> Identity | None:
    install = find_install(processes, started_at, answered=answered)
    reading = read_install(install) if install else None
    if not (install and reading and (answered or reading.is_complete)):
        return None
    names = {each.package.name for each in reading.code.components}
    install = replace(
        install,
        indexes=indexes_of(install, reading.code.package),
        is_partial=answered and runs_other_code(processes[1:], names),
    )
    return Identity(reading.code, install, reading.is_complete)
