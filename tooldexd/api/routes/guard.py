"""Serves blocks, the guard's state and usage."""

import asyncio

from fastapi import APIRouter

from tooldexd.api.bodies import Body, BodyText
from tooldexd.api.callers import Caller
from tooldexd.api.parameters import Daemon, Name, Since, only
from tooldexd.engine.actions import blocks
from tooldexd.reports.views.guard import Blocked, GuardStatus, Unblocked, Usage

router = APIRouter(tags=["guard"])


class BlockRequest(Body):
    tool: BodyText | None = None


@router.get("/guard")
def guard_status(daemon: Daemon) -> GuardStatus:
    """Say where the guard is in force, and what it holds."""
    with daemon.moment() as moment:
        return daemon.guard(moment).status()


@router.post("/servers/{id:path}/block", dependencies=[only(Caller.BROWSER)])
async def block(daemon: Daemon, name: Name, request: BlockRequest | None = None) -> Blocked:
    """Have the guard refuse a tool, or all of a server's."""
    tool = request.tool if request else None
    ids = await blocks.block(daemon.context, name, tool)

    def describe() -> Blocked:
        with daemon.moment() as moment:
            return daemon.guard(moment).blocked(ids, tool)

    return await asyncio.to_thread(describe)


@router.post("/servers/{id:path}/unblock", dependencies=[only(Caller.BROWSER)])
async def unblock(daemon: Daemon, name: Name, request: BlockRequest | None = None) -> Unblocked:
    """Lift a tool's block, or every block of a server."""
    tool = request.tool if request else None
    ids = await blocks.unblock(daemon.context, name, tool)

    def is_held() -> bool:
        with daemon.moment() as moment:
            holds = daemon.guard(moment).holds(ids).values()
            return any(tool is None or each.of(tool) for each in holds)

    return Unblocked(unblocked=ids, tool=tool, still_held=await asyncio.to_thread(is_held))


@router.get("/usage", dependencies=[only(Caller.BROWSER)])
def usage(daemon: Daemon, since: Since, server: str | None = None) -> Usage:
    """Read the clients' logs, and count the calls of each server and tool."""
    return daemon.usage(server, since)
