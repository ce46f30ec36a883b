"""Serves the state of the daemon itself."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from tooldexd import __version__
from tooldexd.api.parameters import At, Daemon
from tooldexd.model.when import utc_now
from tooldexd.reports import gaps
from tooldexd.reports.views.controls import Progress
from tooldexd.reports.views.gaps import GapList
from tooldexd.reports.views.status import Liveness, Status

router = APIRouter(tags=["daemon"])
outside_api = APIRouter(tags=["daemon"])


@router.get("/health")
async def health(daemon: Daemon) -> Liveness:
    """Check that the daemon answers."""
    return Liveness(timestamp=utc_now(), uptime_seconds=daemon.uptime_seconds, version=__version__)


@router.get("/status")
def status(daemon: Daemon) -> Status:
    """Show the daemon, the totals, and what needs attention."""
    return daemon.status()[0]


@outside_api.get("/metrics", response_class=PlainTextResponse)
def metrics(daemon: Daemon) -> Response:
    """Give the totals and what needs attention, for Prometheus."""
    # Imported here, since most daemons are never scraped.
    from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    from tooldexd.reports.metrics import Metrics

    found = Metrics(
        *daemon.status(),
        daemon.audit(),
        daemon.unreviewed(),
        daemon.undelivered(),
        daemon.context.clock(),
    )
    return Response(generate_latest(found), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/gaps")
def list_gaps(daemon: Daemon, at: At, server: str | None = None) -> GapList:
    """List what is not known, or rests on an old listing, each with the next step."""
    with daemon.moment(at) as moment:
        return GapList(gaps=gaps.of_selection(moment, server))


@router.get("/progress")
async def progress(daemon: Daemon) -> Progress:
    """List the entries that are being probed, and those that wait."""
    return daemon.progress()
