"""Mutes servers and dismisses findings."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import Field, StringConstraints

from tooldexd.api.bodies import Body, BodyText
from tooldexd.api.callers import Caller
from tooldexd.api.parameters import Daemon, Name, only
from tooldexd.engine.actions import quieting
from tooldexd.model.change import Finding
from tooldexd.model.errors import BadInput
from tooldexd.model.state import Mute
from tooldexd.model.when import parse_duration
from tooldexd.reports.views.controls import Dismissed, Muted, Undismissed, Unmuted

router = APIRouter(tags=["review"], dependencies=[only(Caller.BROWSER)])

MAX_MUTE_DAYS = 3650
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
FindingId = Annotated[str, Path(alias="id", description="A finding's `id`.")]


class MuteRequest(Body):
    duration: BodyText | None = Field(None, description="Such as `12h`. By default until unmuted.")
    reason: Reason | None = None


class DismissRequest(Body):
    reason: Reason


@router.post("/servers/{id:path}/mute")
async def mute(daemon: Daemon, name: Name, request: MuteRequest | None = None) -> Muted:
    """Give no alert about a server but `security` ones. Its history and review go on."""
    request, until = request or MuteRequest(), None
    if request.duration:
        span = parse_duration(request.duration)
        if not span or span.days > MAX_MUTE_DAYS:
            raise BadInput("Give a duration above zero and of at most ten years, or none.")
        until = daemon.context.clock() + span
    ids = await quieting.mute(daemon.context, name, Mute(until, request.reason))
    return Muted(muted=ids, until=until)


@router.post("/servers/{id:path}/unmute")
async def unmute(daemon: Daemon, name: Name) -> Unmuted:
    """End a mute."""
    return Unmuted(unmuted=await quieting.unmute(daemon.context, name))


@router.post("/findings/{id}/dismiss")
async def dismiss(daemon: Daemon, finding_id: FindingId, request: DismissRequest) -> Dismissed:
    """Leave a finding out for as long as its text stays the same."""

    def find() -> list[Finding]:
        with daemon.moment() as moment:
            return daemon.findings.to_dismiss(moment, finding_id)

    found = await asyncio.to_thread(find)
    await quieting.dismiss(daemon.context, found, request.reason)
    return Dismissed(id=finding_id, rule=found[0].rule, places=len(found))


@router.post("/findings/{id}/undismiss")
async def undismiss(daemon: Daemon, finding_id: FindingId) -> Undismissed:
    """Show a dismissed finding again."""
    await quieting.undismiss(daemon.context, finding_id)
    return Undismissed(id=finding_id)
