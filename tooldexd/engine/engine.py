"""Puts the parts of the engine together."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

from tooldexd.engine.actions.controls import Controls
from tooldexd.engine.alerts.dispatcher import Dispatcher
from tooldexd.engine.config.reader import ConfigSnapshot
from tooldexd.engine.context import Context
from tooldexd.engine.keys import DigestKey
from tooldexd.engine.packages.auditor import Auditor
from tooldexd.engine.packages.monitor import InstallMonitor
from tooldexd.engine.probing import battery
from tooldexd.engine.scan import Scan
from tooldexd.engine.scanner import Scanner
from tooldexd.engine.state_guard import StateGuard
from tooldexd.model.state import Trigger
from tooldexd.model.when import Clock, utc_now
from tooldexd.notify.channels import channels
from tooldexd.settings import Setup
from tooldexd.store.store import Store

if TYPE_CHECKING:
    from tooldexd.engine.alerts.exporter import EventExporter


class Engine:
    def __init__(
        self,
        setup: Setup,
        store: Store,
        key: DigestKey,
        guard: StateGuard,
        *,
        clock: Clock = utc_now,
        on_battery: Callable[[], bool] = battery.on_battery,
        unattended: bool = True,
    ) -> None:
        """Build the engine. Without `unattended`, nothing is watched or scheduled."""
        machine = setup.machine()
        config, installs = ConfigSnapshot(machine), InstallMonitor(store)
        context = Context(setup, store, key, guard, clock, on_battery, unattended, config, installs)
        self.context = context
        self.dispatcher = Dispatcher(
            context, channels(setup.settings, machine.environ, setup.platform)
        )
        self.exporter: EventExporter | None = None
        if setup.settings.otlp_endpoint:
            # It brings protobuf and the HTTP client, which most daemons do without.
            from tooldexd.engine.alerts import exporter

            self.exporter = exporter.EventExporter(context, lambda: self.is_scanning)
        self.scanner = Scanner(context, self.dispatcher)
        self.auditor = Auditor(context, self.dispatcher)
        self.controls = Controls(context, self.scanner)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[Scan]:
        """Run the engine for the length of the block, and yield the first scan.

        If a part dies, so does the block. No probe outlives it.
        """
        parts = [self.context.state_guard.run, self.scanner.run]
        if self.context.unattended:
            watcher = self.scanner.watcher
            parts += [watcher.run, watcher.poll, watcher.recheck_changes]
            parts += [self.scanner.scheduler.run, self.dispatcher.run]
            parts += [self.auditor.run] if self.context.setup.settings.advisories else []
            parts += [self.exporter.run, self.exporter.queue.run] if self.exporter else []
        if self.exporter:
            await self.exporter.begin()
        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(part()) for part in parts]
                yield self.scanner.request(Scan(Trigger.STARTUP))
                for task in tasks:
                    task.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def flush(self) -> None:
        """Try once to deliver all that waits, at the end of a single scan."""
        await self.dispatcher.flush()
        if self.exporter:
            await self.exporter.flush()

    @property
    def is_scanning(self) -> bool:
        return any(scan.id or scan.trigger is Trigger.STARTUP for scan in self.scanner.unfinished)

    @property
    def is_rescanning_all(self) -> bool:
        return any(s.trigger is Trigger.RESCAN and s.reason for s in self.scanner.unfinished)
