"""Probes a server that runs as a child process."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tooldexd.analysis.runners import runner_calls, with_program
from tooldexd.model.entry import Launch
from tooldexd.model.package import Ecosystem
from tooldexd.model.probe import Era, ProbeOptions, ProbeResult
from tooldexd.model.status import ProbeStatus, Transport
from tooldexd.probe import start_errors
from tooldexd.probe.attempt import Attempt, ProbeNotes
from tooldexd.probe.containers import Container, find_container
from tooldexd.probe.environment import base_environment
from tooldexd.probe.failure import Failure, Retry
from tooldexd.probe.sdk import ModuleLoader
from tooldexd.processes.child import Child, guarded, run_shielded
from tooldexd.processes.pipes import Input, Output, Tail

# Far more than is shown, since it is scrubbed before it is cut to size.
MAX_STDERR_BYTES = 65_536
# From the end of a dying server's output until its exit code can be read.
EXIT_TIMEOUT = 1.0
# A second start after a timeout has nothing left to download.
RESTART_TIMEOUT = 10.0
# Less than an interpreter takes to start and load a server.
SAMPLE_SECONDS = 0.02
MAX_SAMPLES = 500


class StdioProbe:
    def __init__(
        self, launch: Launch, environ: Mapping[str, str], notes: ProbeNotes, loader: ModuleLoader
    ) -> None:
        if not launch.command:
            hint = "Give it a `command` or a `url`."
            raise Failure(ProbeStatus.MISSING_COMMAND, "The entry has no command.", hint)
        self._argv = (launch.command, *launch.args)
        self._cwd = launch.cwd or environ.get("HOME")
        self._env = {**base_environment(environ), **launch.env}
        self._loader = loader
        self._notes = notes

    async def run(self, options: ProbeOptions) -> ProbeResult:
        if options.program:
            self._replace_runner(options.program)
        era = options.era or Era.AUTO
        try:
            return await self._attempt(options, era)
        except Failure as failure:
            if failure.retry is not Retry.OTHER_ERA:
                raise
            first = failure
        timed_out = first.status is ProbeStatus.TIMEOUT
        if timed_out:
            options = replace(options, timeout=min(options.timeout, RESTART_TIMEOUT))
        other_era = Era.LEGACY if era is Era.AUTO else Era.AUTO
        try:
            return await self._attempt(options, other_era)
        except Failure as second:
            raise first if timed_out or second.retry else second from None

    def _replace_runner(self, program: str) -> None:
        """Start a program in its runner's place, with its folder first on the PATH."""
        (call,) = runner_calls(self._argv)
        self._argv = tuple(with_program(self._argv, call, program))
        self._env["PATH"] = f"{Path(program).parent}{os.pathsep}{self._env['PATH']}"

    async def _attempt(self, options: ProbeOptions, era: Era) -> ProbeResult:
        attempt = Attempt(options, Transport.STDIO, era, self._notes)
        container = find_container(self._argv)
        argv, removal = (container.argv, container.removal) if container else (self._argv, ())
        child = None
        try:
            with (
                closing(Input()) as stdin,
                closing(Output()) as stdout,
                closing(Tail(MAX_STDERR_BYTES)) as stderr,
            ):
                async with guarded(
                    argv,
                    cwd=self._cwd,
                    env=self._env,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    if_orphaned=removal,
                ) as child:
                    return await self._run_session(attempt, child, stdin, stdout)
        except Failure as failure:
            failure.stderr = stderr.text()
            raise
        except (OSError, ValueError) as error:
            if child:
                raise
            raise start_errors.cannot_start(error, argv[0], self._cwd, self._env) from None
        finally:
            if container and child:
                await run_shielded(self._remove(container))

    async def _run_session(
        self, attempt: Attempt, child: Child, stdin: Input, stdout: Output
    ) -> ProbeResult:
        sampling = asyncio.create_task(self._sample_processes(child))
        try:
            await self._loader.load("tooldexd.probe.stdio_transport")
            from tooldexd.probe.stdio_transport import run_session

            result = await run_session(attempt, child, stdin, stdout)
        except Failure as failure:
            raise await self._add_exit_details(failure, attempt, child, stdin) from None
        finally:
            sampling.cancel()
        self._notes.processes = dict.fromkeys(child.processes())
        return result

    async def _sample_processes(self, child: Child) -> None:
        """Note what a runner starts, since a server that exits at once has still run."""
        calls, seen = runner_calls(self._argv), self._notes.processes
        while calls and calls[-1].ecosystem is not Ecosystem.OCI and len(seen) < MAX_SAMPLES:
            seen.update(dict.fromkeys(child.processes()))
            await asyncio.sleep(SAMPLE_SECONDS)

    async def _add_exit_details(
        self, failure: Failure, attempt: Attempt, child: Child, stdin: Input
    ) -> Failure:
        if failure.status is ProbeStatus.PROTOCOL_ERROR:
            return failure
        timed_out = failure.status is ProbeStatus.TIMEOUT
        exit_code = await child.wait(0 if timed_out else EXIT_TIMEOUT)
        if exit_code is not None:
            failure = replace(start_errors.exited(exit_code, self._env), exit_code=exit_code)
        else:
            failure.entry_hint = (
                f"{failure.entry_hint or failure.hint} {start_errors.READ_STDERR_HINT}"
            )
        # An older server can exit or hang on `server/discover`, but only after reading it.
        may_be_legacy = attempt.era is Era.AUTO and not attempt.opened and stdin.was_read()
        if may_be_legacy and not (timed_out and attempt.options.era):
            failure.retry = Retry.OTHER_ERA
        return failure

    async def _remove(self, container: Container) -> None:
        if not await container.remove(self._cwd, self._env):
            self._notes.warn(
                f"The probe's container, if one started, was not removed. Its label is "
                f"{container.label}."
            )
