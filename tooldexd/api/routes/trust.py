"""Controls what may start and when, only for the holder of the token."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tooldexd.api.bodies import Body, BodyText
from tooldexd.api.callers import Caller
from tooldexd.api.parameters import Daemon, Name, only
from tooldexd.api.services import Services
from tooldexd.discovery.start_folder import reached_from
from tooldexd.engine.actions.projects import real_path
from tooldexd.engine.actions.trust import TrustItem
from tooldexd.model.errors import BadInput
from tooldexd.model.status import Mode
from tooldexd.reports.modes import show_mode
from tooldexd.reports.rescans import server_results
from tooldexd.reports.views.controls import (
    ModeResult,
    PauseResult,
    Trusted,
    Untrusted,
)

router = APIRouter(tags=["trust and modes"], dependencies=[only(Caller.OWNER)])


class Selection(Body):
    server: BodyText | None = None
    project: BodyText | None = Field(None, description="The absolute path of one project.")
    start_folder: BodyText | None = Field(
        None, description="That folder and the projects above it."
    )


class TrustPreview(BaseModel):
    entries: list[TrustItem]


class Grant(Body):
    digests: dict[BodyText, BodyText] = Field(description="From the preview, by entry id.")
    mode: Mode | None = Field(None, description="A mode to give them as well.")


class ModeChoice(Body):
    mode: Mode | Literal["default"]


@router.post("/trust/preview")
async def preview_trust(daemon: Daemon, selection: Selection) -> TrustPreview:
    """Show entries of project files as written, secrets included; by default all of them."""
    entries = await daemon.controls.preview_trust(selection.server, _projects(daemon, selection))
    return TrustPreview(entries=entries)


@router.post("/trust")
async def trust(daemon: Daemon, grant: Grant) -> Trusted:
    """Trust entries as the preview showed them, and probe those not trusted before."""
    scan = daemon.controls.probe_trusted(
        await daemon.controls.grant_trust(grant.digests, grant.mode)
    )
    await scan.ended()
    with daemon.moment() as moment:
        results = server_results(moment, scan.named, scan.id)
    return Trusted(trusted=list(grant.digests), results=results)


@router.post("/untrust")
async def untrust(daemon: Daemon, selection: Selection) -> Untrusted:
    """Withdraw trust from an entry or a project."""
    projects = _projects(daemon, selection)
    if selection.server is None and projects is None:
        raise BadInput("Name a `server` or a `project`.")
    return Untrusted(untrusted=await daemon.controls.withdraw_trust(selection.server, projects))


@router.post("/servers/{id:path}/mode")
async def set_mode(daemon: Daemon, name: Name, choice: ModeChoice) -> ModeResult:
    """Set when an entry may start."""
    mode = None if choice.mode == "default" else choice.mode
    server_id = await daemon.controls.set_mode(name, mode)
    with daemon.read() as db:
        return show_mode(db, server_id)


@router.post("/pause")
async def pause(daemon: Daemon) -> PauseResult:
    """Probe nothing unasked until `resume`, even after a restart. Files are still read."""
    await daemon.controls.set_paused(True)
    return PauseResult(paused=True)


@router.post("/resume")
async def resume(daemon: Daemon) -> PauseResult:
    """End a pause, and probe what fell due meanwhile."""
    await daemon.controls.set_paused(False)
    return PauseResult(paused=False)


def _projects(daemon: Services, selection: Selection) -> list[Path] | None:
    if len(selection.model_dump(exclude_none=True)) > 1:
        raise BadInput("Give only one of `server`, `project` and `start_folder`.")
    if selection.start_folder is not None:
        return reached_from(daemon.context.config.machine, real_path(Path(selection.start_folder)))
    return None if selection.project is None else [real_path(Path(selection.project))]
