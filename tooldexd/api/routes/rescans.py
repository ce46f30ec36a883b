"""Starts scans on request."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.sse import EventSourceResponse, ServerSentEvent

from tooldexd.api.callers import Caller
from tooldexd.api.errors import Problem
from tooldexd.api.parameters import CurrentCaller, Daemon, Name, only
from tooldexd.api.services import Services
from tooldexd.engine.actions import client_status
from tooldexd.engine.scan import Scan
from tooldexd.model.errors import NotFound, TooldexError
from tooldexd.reports.rescans import rescan_result, server_results
from tooldexd.reports.views.controls import ClientAnswers, RescanResult, ServerRescanResult

router = APIRouter(tags=["scanning"])


@router.post("/rescan")
async def rescan(daemon: Daemon, caller: CurrentCaller) -> RescanResult:
    """Scan everything that the caller may start, and answer when it is stored."""
    if daemon.engine.is_rescanning_all:
        return RescanResult(status="already_scanning")
    scan = daemon.controls.rescan(caller.reason(named=False))
    await scan.ended()
    return _result(daemon, caller, scan)


@router.post("/servers/{id:path}/rescan")
async def rescan_server(daemon: Daemon, caller: CurrentCaller, name: Name) -> ServerRescanResult:
    """Probe one entry, and answer when it is stored."""
    server = await daemon.controls.find(name)
    scan = await daemon.controls.probe_one(server, caller.reason(named=True))
    with daemon.moment() as moment:
        for result in server_results(moment, [server.id], scan.id):
            return result
    raise NotFound(f"{server.id} was forgotten while it was being probed.")


def _result(daemon: Services, caller: Caller, scan: Scan) -> RescanResult:
    with daemon.moment() as moment:
        return rescan_result(moment, scan.id, scan.planned, signed_in=caller >= Caller.BROWSER)


async def _new_rescan(daemon: Daemon, caller: CurrentCaller) -> Scan:
    scan = daemon.controls.rescan(caller.reason(named=False))
    await scan.begun()
    return scan


@router.post("/rescan/stream", response_class=EventSourceResponse)
async def stream_rescan(
    daemon: Daemon, caller: CurrentCaller, scan: Annotated[Scan, Depends(_new_rescan)]
) -> AsyncIterator[ServerSentEvent]:
    """Start a new scan. Sends `planned`, a `probed` for each entry, then `done` or `error`."""
    yield ServerSentEvent(event="planned", data={"scan_id": scan.id, "server_ids": scan.planned})
    try:
        async for entry_ids in scan.probed():
            with daemon.moment() as moment:
                results = server_results(moment, entry_ids, scan.id)
            for result in results:
                yield ServerSentEvent(event="probed", data=result)
        last = ServerSentEvent(event="done", data=_result(daemon, caller, scan))
    except TooldexError as error:
        last = ServerSentEvent(event="error", data=Problem(error=str(error)))
    yield last


@router.post("/clients/ask", dependencies=[only(Caller.OWNER)])
async def ask_clients(daemon: Daemon, confirmed: bool = False) -> ClientAnswers:
    """Run the clients' own listing commands, which start their servers."""
    await daemon.controls.refresh()
    result = await client_status.ask(daemon.context, confirmed=confirmed)
    return ClientAnswers(
        asked=result.asked,
        needs_confirmation=result.needs_confirmation,
        connection_status={
            key: view.connection_status for key, view in result.report.views.items()
        },
        notes=list(result.report.notes),
    )
