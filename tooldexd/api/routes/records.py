"""Marks changes as reviewed, and deletes an entry's history."""

import asyncio
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from tooldexd.api.bodies import Body, BodyText
from tooldexd.api.callers import Caller
from tooldexd.api.parameters import MAX_ID, CurrentCaller, Daemon, Name, only
from tooldexd.api.services import Services
from tooldexd.engine.actions import reviews
from tooldexd.engine.memory import release_memory
from tooldexd.model.errors import BadInput
from tooldexd.model.version_ranges import MAX_VERSIONS_NAMED
from tooldexd.reports.views.controls import Acknowledged, Forgotten, LockedVersion

router = APIRouter(tags=["history"])


Ids = Annotated[
    list[Annotated[int, Field(ge=1, le=MAX_ID)]], Field(min_length=1, max_length=MAX_VERSIONS_NAMED)
]


class Review(Body):
    server: BodyText | None = Field(None, description="By default, every entry.")
    through: int | None = Field(
        None, ge=1, le=MAX_ID, description="The last version that was read; later ones stay."
    )
    only: Ids | None = Field(None, description="The versions that were read; all others stay.")
    event: int | None = Field(
        None,
        ge=1,
        le=MAX_ID,
        description="Only this event: a new server, launch, access or package.",
    )
    events: Ids | None = Field(None, description="Only these events.")
    change_ids: Ids | None = Field(
        None, description="Only these versions of any entries, as an item or a diff gives them."
    )
    lock: BodyText | None = Field(
        None, description="A repository's folder. Only the versions that equal its lock."
    )


@router.post("/ack", dependencies=[only(Caller.BROWSER)])
async def acknowledge(
    daemon: Daemon, caller: CurrentCaller, review: Review | None = None
) -> Acknowledged:
    """Mark changes as reviewed."""
    review = review or Review()
    event_ids = [*(review.events or ()), *filter(None, [review.event])]
    if review.change_ids and review.model_dump(exclude_none=True).keys() != {"change_ids"}:
        raise BadInput(
            "`change_ids` names versions of any entries, so it goes with no other field."
        )
    if review.lock:
        return await _acknowledge_locked(daemon, review, review.lock)
    if review.through and (event_ids or not review.server):
        raise BadInput("`through` is a version of one entry, so it needs `server`, and no `event`.")
    if review.only and (event_ids or review.through or not review.server):
        raise BadInput(
            "`only` names versions of one entry, so it needs `server`, and no `through` or `event`."
        )
    context, server = daemon.context, review.server
    means = "in the dashboard" if caller is Caller.BROWSER else "by tooldexctl or the API"
    signature = reviews.sign(context, means)
    if review.change_ids:
        count = await reviews.acknowledge_changes(context, signature, review.change_ids)
    elif event_ids:
        count = await reviews.acknowledge_events(context, signature, server, event_ids)
    elif server and (review.through or review.only):
        count = await reviews.acknowledge_versions(
            context, signature, server, review.through, review.only
        )
    else:
        count = await reviews.acknowledge_all(context, signature, server)
    return Acknowledged(acknowledged=count)


async def _acknowledge_locked(daemon: Services, review: Review, folder: str) -> Acknowledged:
    if review.model_dump(exclude_none=True).keys() != {"lock"}:
        raise BadInput("`lock` chooses the versions itself, so it goes with no other field.")
    count, waiting = await reviews.acknowledge_locked(daemon.context, Path(folder))
    versions = [
        LockedVersion(server_id=key, version=step.number, severity=step.severity, objection=why)
        for key, step, why in waiting
    ]
    return Acknowledged(acknowledged=count, versions=versions)


@router.post("/servers/{id:path}/forget", dependencies=[only(Caller.OWNER)])
async def forget(daemon: Daemon, name: Name) -> Forgotten:
    """Delete an entry's whole history."""
    forgotten = await daemon.controls.forget(name)
    # The cached findings quote its tools, until they are next worked out.
    await asyncio.to_thread(daemon.high_findings.at, daemon.context.change_signal.count)
    release_memory(daemon.context.store)
    return Forgotten(**asdict(forgotten))
