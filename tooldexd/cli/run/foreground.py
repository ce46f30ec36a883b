"""Runs the daemon in this process, until stopped or for one scan."""

from __future__ import annotations

import asyncio
import contextlib
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import TYPE_CHECKING, TypeVar, cast

from tooldexd import __version__
from tooldexd.cli.client import connect
from tooldexd.cli.run import banner
from tooldexd.cli.run.next_steps import print_next_steps
from tooldexd.cli.run.request import RunRequest
from tooldexd.cli.terminal.progress import POLL_SECONDS, probe_progress
from tooldexd.daemon.lifecycle import running_daemon
from tooldexd.discovery.start_folder import reached_from
from tooldexd.engine.actions.projects import start_roots
from tooldexd.engine.engine import Engine
from tooldexd.engine.memory import release_after_changes
from tooldexd.engine.probing.gate import ProbeReason
from tooldexd.engine.scan import Scan
from tooldexd.model.errors import TooldexError
from tooldexd.model.names import matching
from tooldexd.model.status import Mode
from tooldexd.model.text import visible
from tooldexd.reports.files import list_files
from tooldexd.reports.inventory import list_servers
from tooldexd.reports.moment import Moment
from tooldexd.settings import Setup

if TYPE_CHECKING:
    from tooldexd.cli.replies import FileListJson, ServerListJson, TrustItemJson


T = TypeVar("T")


async def serve(setup: Setup, request: RunRequest) -> None:
    named = start_roots(request.folder, request.config_files, setup.machine())
    async with running_daemon(setup, named) as daemon:
        engine = daemon.engine
        banner.print_address(__version__, daemon.url or "", "is running.")
        # What goes wrong from here on is in the log and in `status`, and no reason to stop.
        with _print_errors():
            trusted = await _offer_trust(engine, request)
            await _wait_for(engine, engine.controls.probe_trusted(trusted))
        with _print_errors():
            await _wait_for(engine, daemon.first_scan)
            banner.print_counts(*_summary_replies(engine))
            if request.folder:
                await _run_in_thread(lambda: print_next_steps(connect()))
                sys.stdout.flush()
        await release_after_changes(engine.context)


async def scan_once(setup: Setup, request: RunRequest) -> bool:
    named = start_roots(request.folder, request.config_files, setup.machine())
    async with running_daemon(setup, named, serve=False) as daemon:
        engine = daemon.engine
        await daemon.first_scan.begun()
        trusted = await _offer_trust(engine, request)
        await _wait_for(engine, engine.controls.rescan(ProbeReason.RESCAN, trusted))
        banner.print_summary(*_summary_replies(engine))
        await engine.flush()
    return True


async def _wait_for(engine: Engine, scan: Scan) -> None:
    """Wait for a scan to end, and show meanwhile which servers it waits for."""
    with probe_progress() as show:
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    return await scan.ended()
            show(engine.scanner.pool.waiting.keys())


async def _offer_trust(engine: Engine, request: RunRequest) -> list[str]:
    if request.folder is None:
        return []
    projects = reached_from(engine.context.config.machine, request.folder)
    previews = await engine.controls.preview_trust(projects=projects)
    items = [cast("TrustItemJson", item.model_dump()) for item in previews]
    digests, mode = await _run_in_thread(lambda: request.decide_trust(items))
    if not digests:
        return []
    return await engine.controls.grant_trust(digests, Mode(mode) if mode else None)


def _summary_replies(engine: Engine) -> tuple[ServerListJson, FileListJson]:
    context = engine.context
    for name in context.setup.settings.no_probe:
        if not matching(context.config.discovery.entries, name):
            print(visible(f"--no-probe: no server is called {name!r}."), file=sys.stderr)
    with context.store.read() as db:
        inventory = list_servers(Moment(db, context.clock()), tools=False)
    files = list_files(context.settled.sources, (), context.config.access)
    return cast("ServerListJson", inventory.model_dump()), cast("FileListJson", files.model_dump())


async def _run_in_thread(work: Callable[[], T]) -> T:
    """Run blocking work in a daemon thread, so that an unanswered prompt cannot delay the exit."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)


@contextlib.contextmanager
def _print_errors() -> Iterator[None]:
    try:
        yield
    except TooldexError as error:
        print(visible(str(error)), file=sys.stderr)
