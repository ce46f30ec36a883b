"""Starts a daemon's parts in order, and stops them in reverse."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import partial

from tooldexd.daemon.listener import listen, listener_url
from tooldexd.daemon.state_folder import (
    lock_state_folder,
    publish,
    publish_address,
    read_or_create_secret,
)
from tooldexd.engine.actions.preview import configured_secrets
from tooldexd.engine.engine import Engine
from tooldexd.engine.keys import DigestKey
from tooldexd.engine.probing import battery
from tooldexd.engine.scan import Scan
from tooldexd.engine.state_guard import StateGuard
from tooldexd.model.errors import StoreError, TooldexError
from tooldexd.model.source import Roots
from tooldexd.model.when import Clock, utc_now
from tooldexd.settings import Setup
from tooldexd.store.queries import roots
from tooldexd.store.store import Store

# The first replies should know the entries, but a slow disk must not keep the address back.
FIRST_READ_TIMEOUT = 2.0


@dataclass(frozen=True, slots=True)
class StartedDaemon:
    engine: Engine
    first_scan: Scan
    # None when it serves nothing.
    url: str | None


@contextlib.asynccontextmanager
async def running_daemon(
    setup: Setup,
    named: Roots | None = None,
    *,
    serve: bool = True,
    demo: bool = False,
    clock: Clock = utc_now,
    on_battery: Callable[[], bool] = battery.on_battery,
) -> AsyncIterator[StartedDaemon]:
    """Run a daemon for the length of the block.

    Without `serve` it neither listens nor watches, and probes only what its caller asks for.

    Raises StateFolderLocked if another one has the state folder, and StoreRefused if that is
    deleted or replaced meanwhile.
    """
    folders, settings = setup.folders, setup.settings
    async with contextlib.AsyncExitStack() as stack:
        lock = stack.enter_context(lock_state_folder(folders))
        listener = stack.enter_context(listen(settings.host, settings.port)) if serve else None
        store = Store(folders.database, partial(configured_secrets, setup))
        stack.callback(store.close)
        guard = StateGuard(folders, lock)
        stack.callback(_release_replaced_database, store, guard)
        key, token = (
            DigestKey(read_or_create_secret(folders.key_file)),
            read_or_create_secret(folders.token_file),
        )
        if settings.config_files or (named and named != Roots()):
            await store.write(lambda db: roots.add(db, named or Roots(), settings.config_files))
        engine = Engine(
            setup, store, key, guard, clock=clock, on_battery=on_battery, unattended=serve
        )
        url = engine.context.url = listener_url(listener) if listener else None
        # Entered first and so left last: requests that wait for a scan end when the engine does.
        web = await stack.enter_async_context(contextlib.AsyncExitStack())
        first_scan = await stack.enter_async_context(engine.running())
        if listener and url:
            # A single scan does without the web stack, which takes half a second to import.
            from tooldexd.daemon.web import serving

            with contextlib.suppress(TimeoutError, TooldexError):
                await asyncio.wait_for(first_scan.begun(), FIRST_READ_TIMEOUT)
            hook_port = await web.enter_async_context(serving(engine, listener, token, demo=demo))
            web.enter_context(publish(folders.hook_port_file, str(hook_port)))
            stack.enter_context(publish_address(folders, url))
        yield StartedDaemon(engine, first_scan, url)


def _release_replaced_database(store: Store, guard: StateGuard) -> None:
    """Empty the write-ahead log into its own database, or SQLite would apply it to the new one."""
    if guard.lost():
        with contextlib.suppress(StoreError):
            store.checkpoint()
