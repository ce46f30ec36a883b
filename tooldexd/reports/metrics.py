"""Writes the daemon's status as Prometheus metrics. Each label takes one of a fixed few values."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from prometheus_client.metrics_core import GaugeMetricFamily, Metric

from tooldexd.model.change import Severity
from tooldexd.model.gap import GapKind
from tooldexd.model.status import ProbeStatus
from tooldexd.reports.views.packages import Audit
from tooldexd.reports.views.servers import ServerList
from tooldexd.reports.views.status import AttentionKind, Status
from tooldexd.store.queries.versions import UnreviewedVersion


@dataclass(frozen=True, slots=True)
class Metrics:
    """Acts as a collector of `prometheus_client`."""

    status: Status
    inventory: ServerList
    audit: Audit
    unreviewed: Sequence[UnreviewedVersion]
    # When the oldest message that waits was queued, for each kind of channel.
    undelivered: Mapping[str, datetime | None]
    now: datetime

    def collect(self) -> Iterator[Metric]:
        yield from self._of_daemon()
        yield from self._of_servers()
        yield from self._of_review()

    def _of_daemon(self) -> Iterator[Metric]:
        daemon, guard = self.status.daemon, self.status.guard
        yield _by("build_info", "Always 1. Has the release.", "version", {daemon.version: 1})
        yield _gauge("start_time_seconds", "When the daemon started.", daemon.started_at)
        yield _gauge("last_scan_time_seconds", "When a scan last ended.", self.status.scanned_at)
        yield _gauge("paused", "1 while nothing is probed unasked.", daemon.paused)
        yield _gauge("problems", "What keeps the daemon from working well.", len(daemon.problems))
        ages = {queue: self._age(at) for queue, at in self.undelivered.items()}
        yield _by("outbox_age_seconds", "The wait of the oldest unsent message.", "queue", ages)
        yield _gauge("guard_installed", "1 if the guard was installed.", guard is not None)
        not_in_force = len(guard.problems) if guard else 0
        yield _gauge("guard_problems", "Clients in which it is not in force.", not_in_force)

    def _of_servers(self) -> Iterator[Metric]:
        status, servers = self.status, self.inventory.servers
        by_status = _counted(ProbeStatus, (each.probe_status for each in servers))
        yield _by("servers", "Configured entries.", "status", by_status)
        overdue, malware = (sum(s.overdue for s in servers), sum(s.malware for s in servers))
        yield _gauge("servers_overdue", "Entries whose listing is too old to rely on.", overdue)
        yield _gauge("servers_with_malware", "Entries whose code OSV has called malware.", malware)
        unasked = self.audit.releases - self.audit.answered
        yield _gauge("releases_not_audited", "Releases that OSV has not answered for.", unasked)
        yield _gauge("tools", "The tools of all servers.", status.tools)
        yield _gauge("tool_tokens", "An estimate of the tokens that they take.", status.tokens)
        by_kind = _counted(GapKind, (each.kind for each in {*status.gaps, *self.audit.gaps}))
        yield _by("gaps", "What the other metrics do not cover.", "kind", by_kind)

    def _of_review(self) -> Iterator[Metric]:
        queue, high = self.status.queue, self.status.high_findings
        by_kind = _counted(get_args(AttentionKind), (each.kind for each in queue))
        yield _by("queue_items", "Items that wait for the user.", "kind", by_kind)
        by_severity = _counted(Severity, (each.severity for each in queue))
        yield _by("unreviewed_changes", "Changes that wait for review.", "severity", by_severity)
        # The queue dates an entry's versions by the latest, so each new one would end the wait.
        waits = [(each.severity, self._age(each.first_seen)) for each in self.unreviewed]
        waits += ((each.severity, self._age(each.since)) for each in queue)
        ages = {
            str(severity): max((age for own, age in waits if own is severity), default=0)
            for severity in Severity
        }
        yield _by("unreviewed_age_seconds", "The wait of the oldest change.", "severity", ages)
        yield _gauge("high_findings", "High findings. Absent until they are worked out.", high)

    def _age(self, since: datetime | None) -> float:
        return max((self.now - since).total_seconds(), 0) if since else 0


def _counted(known: Iterable[str], values: Iterable[str | None]) -> dict[str, int]:
    """Count values. Each known one has a series even at 0, so that a rule can compare it."""
    counts = Counter(values)
    return {str(each): counts[each] for each in known}


def _gauge(name: str, meaning: str, value: float | datetime | None) -> Metric:
    number = value.timestamp() if isinstance(value, datetime) else value
    return GaugeMetricFamily(f"tooldexd_{name}", meaning, value=number)


def _by(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"tooldexd_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
