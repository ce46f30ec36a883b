"""Gives routes and pages access to the engine and the store."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from sqlmodel import Session

from tooldexd import __version__
from tooldexd.api.callers import Credentials
from tooldexd.clients.registry import CLIENTS
from tooldexd.engine.actions.controls import Controls
from tooldexd.engine.context import Context
from tooldexd.engine.engine import Engine
from tooldexd.guard.installation import read_record
from tooldexd.guard.status import guard_status
from tooldexd.judging.holds import HoldFinder
from tooldexd.model.change import Finding, Level
from tooldexd.model.errors import BadInput
from tooldexd.model.text import path_text
from tooldexd.model.when import parse_when, utc_now
from tooldexd.reports.audits import audit
from tooldexd.reports.checks import BackgroundCheck
from tooldexd.reports.choices import with_choices
from tooldexd.reports.files import list_files
from tooldexd.reports.findings import Findings
from tooldexd.reports.guard import GuardReport
from tooldexd.reports.inventory import list_servers
from tooldexd.reports.locks import with_lock
from tooldexd.reports.moment import Moment
from tooldexd.reports.overview import overview
from tooldexd.reports.projects import list_projects
from tooldexd.reports.usage import read_logs, usage
from tooldexd.reports.views.controls import Progress, ProjectList
from tooldexd.reports.views.guard import GuardSummary, Usage
from tooldexd.reports.views.history import Diff
from tooldexd.reports.views.packages import Audit
from tooldexd.reports.views.servers import FileList, ServerList
from tooldexd.reports.views.status import DaemonState, Status
from tooldexd.store.queries import flags, outbox, versions
from tooldexd.store.queries.flags import Flag
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.queries.versions import UnreviewedVersion


@dataclass
class Services:
    engine: Engine
    credentials: Credentials
    url: str
    demo: bool = False
    started_at: datetime = field(default_factory=utc_now)
    _started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        settings = self.context.setup.settings
        self.findings = Findings(settings.advisories_skip if settings.advisories else None)
        self.holds = HoldFinder(settings.guard_holds)
        self.high_findings = BackgroundCheck(self._find_high)

    @property
    def context(self) -> Context:
        return self.engine.context

    @property
    def controls(self) -> Controls:
        return self.engine.controls

    @property
    def uptime_seconds(self) -> float:
        return round(time.monotonic() - self._started, 1)

    def read(self) -> AbstractContextManager[Session]:
        return self.context.store.read()

    @contextmanager
    def moment(self, at: datetime | None = None) -> Iterator[Moment]:
        """Yield one consistent view of the store, as it is now or was at that time."""
        with self.read() as db:
            yield Moment(db, self.context.clock(), at)

    def when(self, text: str | None, *, end_of_day: bool = False) -> datetime | None:
        return parse_when(text, self.context.clock(), end_of_day=end_of_day) if text else None

    def status(self) -> tuple[Status, ServerList]:
        """Return the status, and the servers that it sums up."""
        checked = self.high_findings.at(self.context.change_signal.count)
        high = len(checked.findings) if checked.is_current or checked.findings else None
        with self.moment() as moment:
            state, inventory = self.daemon_state(moment.db), list_servers(moment, tools=False)
            summary, guard = overview(moment, inventory), self.guard_summary(moment)
        return Status(**dict(summary), high_findings=high, daemon=state, guard=guard), inventory

    def undelivered(self) -> dict[str, datetime | None]:
        """Say since when an alert has waited in the outbox, and a batch of events."""
        exporter = self.engine.exporter
        queues = {
            "alerts": self.engine.dispatcher.queues,
            "otlp": [exporter.queue] if exporter else [],
        }
        with self.read() as db:
            return {k: outbox.oldest_at(db, [q.name for q in own]) for k, own in queues.items()}

    def unreviewed(self) -> list[UnreviewedVersion]:
        with self.read() as db:
            return [version for _, version in versions.unreviewed(db)]

    def files(self) -> FileList:
        config = self.context.config
        return list_files(self.context.settled.sources, config.discovery.duplicates, config.access)

    def projects(self) -> ProjectList:
        with self.read() as db:
            return list_projects(db, self.context.config.discovery)

    def audit(self, error: str | None = None) -> Audit:
        with self.moment() as moment:
            return audit(moment, self.context.setup.settings.advisories_skip, error)

    def guard(self, moment: Moment, *, in_projects: bool = True) -> GuardReport:
        config, folders = self.context.config, self.context.setup.folders
        projects = [project.path for project in config.discovery.projects if in_projects]
        read_clients = partial(guard_status, CLIENTS, config.machine, folders, projects)
        return GuardReport(moment, self.holds, config.machine, read_clients)

    def guard_summary(self, moment: Moment) -> GuardSummary | None:
        """Sum the guard up if it was installed. Reading each project's settings would be slow."""
        is_installed = read_record(self.context.setup.folders) and not moment.at
        return self.guard(moment, in_projects=False).summary() if is_installed else None

    def with_next_steps(self, diff: Diff, guard: GuardReport, db: Session) -> Diff:
        return with_lock(with_choices(diff, guard), db, self.context.setup.folders.home)

    def usage(self, server: str | None, since: datetime | None) -> Usage:
        machine = self.context.config.machine
        if since and since > self.context.clock():
            raise BadInput("That time is in the future, so no log can have a call since then.")
        if server:
            with self.read() as db:
                find_servers(db, server)
        # Outside any transaction, since it can take seconds.
        logs = read_logs(machine, since)
        with self.moment() as moment:
            return usage(moment, machine, logs, server, since)

    def progress(self) -> Progress:
        pool = self.engine.scanner.pool
        return Progress(
            scanning=self.engine.is_scanning,
            probing=sorted(pool.probing),
            waiting=sorted(pool.waiting.keys() - pool.probing.keys()),
            revision=self.context.change_signal.count,
        )

    def daemon_state(self, db: Session) -> DaemonState:
        context = self.context
        return DaemonState(
            version=__version__,
            pid=os.getpid(),
            url=self.url,
            started_at=self.started_at,
            uptime_seconds=self.uptime_seconds,
            paused=flags.since(db, Flag.PAUSED) is not None,
            scanning=self.engine.is_scanning,
            demo=self.demo,
            database=path_text(context.store.path),
            search_path=path_text(context.config.machine.environ.get("PATH", "")),
            problems=context.problems.messages,
        )

    def _find_high(self) -> list[Finding]:
        with self.moment() as moment:
            return [each for each in self.findings.current(moment) if each.level is Level.HIGH]
