"""Works out which code a probe has just run."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tooldexd.model.entry import Launch
from tooldexd.model.package import Code, Install
from tooldexd.model.probe import Process
from tooldexd.packages.identify import find_install
from tooldexd.packages.images import read_image
from tooldexd.packages.installs import read_install
from tooldexd.probe.environment import base_environment


@dataclass(frozen=True, slots=True)
class Identity:
    code: Code
    # None for a container's image.
    install: Install | None = None


async def identify(
    launch: Launch, environ: Mapping[str, str], started: Sequence[Process], started_at: float
) -> Identity | None:
    """Return the code of a launch that ran as written, or None if it is not known."""
    if not launch.command:
        return None
    argv, env = (launch.command, *launch.args), {**base_environment(environ), **launch.env}
    cwd = launch.cwd or environ.get("HOME", "/")
    if image := await read_image(argv, cwd, env):
        return Identity(image)
    processes = [Process(argv, cwd, env["PATH"]), *started]
    return await asyncio.to_thread(_installed, processes, started_at)


def _installed(processes: Sequence[Process], started_at: float) -> Identity | None:
    install = find_install(processes, started_at)
    reading = read_install(install) if install else None
    return Identity(reading.code, install) if reading else None
