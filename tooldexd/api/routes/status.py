"""Serves the state of the daemon itself."""

from fastapi import APIRouter

from tooldexd import __version__
from tooldexd.api.parameters import At, Daemon
from tooldexd.model.when import utc_now
from tooldexd.reports import gaps
from tooldexd.reports.inventory import list_servers
from tooldexd.reports.overview import overview
from tooldexd.reports.views.controls import Progress
from tooldexd.reports.views.gaps import GapList
from tooldexd.reports.views.status import Liveness, Status

router = APIRouter(tags=["daemon"])


@router.get("/health")
async def health(daemon: Daemon) -> Liveness:
    """Check that the daemon answers."""
    return Liveness(timestamp=utc_now(), uptime_seconds=daemon.uptime_seconds, version=__version__)


@router.get("/status")
def status(daemon: Daemon) -> Status:
    """Show the daemon, the totals, and what needs attention."""
    checked = daemon.high_findings.at(daemon.context.change_signal.count)
    high = len(checked.findings) if checked.is_current or checked.findings else None
    with daemon.moment() as moment:
        state = daemon.daemon_state(moment.db)
        summary = overview(moment, list_servers(moment, tools=False))
        guard = daemon.guard_summary(moment)
        return Status(**dict(summary), high_findings=high, daemon=state, guard=guard)


@router.get("/gaps")
def list_gaps(daemon: Daemon, at: At, server: str | None = None) -> GapList:
    """List what is not known, or rests on an old listing, each with the next step."""
    with daemon.moment(at) as moment:
        return GapList(gaps=gaps.of_selection(moment, server))


@router.get("/progress")
async def progress(daemon: Daemon) -> Progress:
    """List the entries that are being probed, and those that wait."""
    return daemon.progress()
