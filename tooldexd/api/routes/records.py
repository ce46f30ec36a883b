"""Marks changes as reviewed, and deletes an entry's history."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from tooldexd.api.bodies import Body, BodyText
from tooldexd.api.callers import Caller
from tooldexd.api.parameters import MAX_ID, Daemon, Name, only
from tooldexd.engine.actions import reviews
from tooldexd.model.errors import BadInput
from tooldexd.model.version_ranges import MAX_VERSIONS_NAMED
from tooldexd.reports.views.controls import Acknowledged, Forgotten

router = APIRouter(tags=["history"])


class Review(Body):
    server: BodyText | None = Field(None, description="By default, every entry.")
    through: int | None = Field(
        None, ge=1, le=MAX_ID, description="The last version that was read; later ones stay."
    )
    only: list[Annotated[int, Field(ge=1, le=MAX_ID)]] | None = Field(
        None,
        min_length=1,
        max_length=MAX_VERSIONS_NAMED,
        description="The versions that were read; all others stay.",
    )
    event: int | None = Field(
        None,
        ge=1,
        le=MAX_ID,
        description="Only this event: a new server, launch, access or package.",
    )


@router.post("/ack", dependencies=[only(Caller.BROWSER)])
async def acknowledge(daemon: Daemon, review: Review | None = None) -> Acknowledged:
    """Mark changes as reviewed."""
    review = review or Review()
    if review.through and (review.event or not review.server):
        raise BadInput("`through` is a version of one entry, so it needs `server`, and no `event`.")
    if review.only and (review.event or review.through or not review.server):
        raise BadInput(
            "`only` names versions of one entry, so it needs `server`, and no `through` or `event`."
        )
    count = await reviews.acknowledge(
        daemon.context, review.server, through=review.through, only=review.only, event=review.event
    )
    return Acknowledged(acknowledged=count)


@router.post("/servers/{id:path}/forget", dependencies=[only(Caller.OWNER)])
async def forget(daemon: Daemon, name: Name) -> Forgotten:
    """Delete an entry's whole history."""
    return Forgotten(**asdict(await daemon.controls.forget(name)))
