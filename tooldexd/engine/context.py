"""Holds the state that the parts of the engine share."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from sqlmodel import Session

from tooldexd.engine.change_signal import ChangeSignal
from tooldexd.engine.config.debounce import SettledState
from tooldexd.engine.config.reader import ConfigSnapshot
from tooldexd.engine.keys import DigestKey
from tooldexd.engine.packages.monitor import InstallMonitor
from tooldexd.engine.probing.planner import Candidate, PlanConditions
from tooldexd.engine.problems import ProblemTracker
from tooldexd.engine.state_guard import StateGuard
from tooldexd.model.when import Clock
from tooldexd.settings import Setup
from tooldexd.store.queries import flags, lookup
from tooldexd.store.queries.flags import Flag
from tooldexd.store.store import Store
from tooldexd.store.tables import ServerRow

T = TypeVar("T")


@dataclass(slots=True)
class Context:
    setup: Setup
    store: Store
    key: DigestKey
    state_guard: StateGuard
    clock: Clock
    on_battery: Callable[[], bool]
    # False for a single scan, which probes only what it is asked to.
    unattended: bool
    # The last snapshot that was stored.
    config: ConfigSnapshot
    installs: InstallMonitor
    settled: SettledState = field(default_factory=SettledState)
    # The dashboard's address, for links in alerts. None while nothing is served.
    url: str | None = None
    problems: ProblemTracker = field(default_factory=ProblemTracker)
    change_signal: ChangeSignal = field(default_factory=ChangeSignal)

    async def write(self, change: Callable[[Session], T]) -> T:
        """Run one transaction, then wake the listeners of the change signal."""
        result = await self.store.write(change)
        self.change_signal.notify()
        return result

    def short_name(self, server: ServerRow) -> str:
        """Return the name for an entry in a command that an error suggests."""
        with self.store.read() as db:
            return lookup.short_name(db, server)

    def conditions(
        self, db: Session, busy: Collection[str], config: ConfigSnapshot
    ) -> PlanConditions:
        return PlanConditions(
            now=self.clock(),
            paused=not self.unattended or flags.since(db, Flag.PAUSED) is not None,
            on_battery=self.on_battery(),
            busy=busy,
            installing=config.installs.unsettled,
        )


def candidates(
    rows: Iterable[ServerRow], config: ConfigSnapshot, settled: SettledState
) -> list[Candidate]:
    """Return the entries on which the snapshot and the database agree, except held ones."""
    return [
        Candidate(resolved, row.policy, row.health)
        for row in rows
        if row.present
        and row.id not in settled.held
        and (resolved := config.entries.get(row.id))
        and resolved.launch_digest == row.policy.launch
    ]
