"""Serves the packages that servers run, their advisories, and the edits that pin them."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query

from tooldexd.api.callers import Caller
from tooldexd.api.parameters import At, Cursor, Daemon, Limit, Name, Since, only
from tooldexd.engine.actions.pins import PinPlan, plan_pin
from tooldexd.model.state import Trigger
from tooldexd.reports import packages
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE
from tooldexd.reports.views.packages import Audit, PackagePage

router = APIRouter(tags=["packages"])


@router.get("/packages")
def list_packages(
    daemon: Daemon,
    at: At,
    since: Since,
    name: Annotated[
        str | None, Query(description="A name or a glob, with `@VERSION` for one release.")
    ] = None,
    server: str | None = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_PAGE_SIZE,
) -> PackagePage:
    """List each server's package, or every use of one package, also as a dependency."""
    with daemon.moment(at) as moment:
        return packages.list_packages(
            moment, name=name, server=server, since=since, cursor=cursor, limit=limit
        )


@router.get("/audit")
def show_audit(daemon: Daemon) -> Audit:
    """Show what OSV last answered, without asking it."""
    return daemon.audit()


@router.post("/audit", dependencies=[only(Caller.BROWSER)])
async def audit(daemon: Daemon) -> Audit:
    """Send the names and versions of the packages to OSV, and show its answer."""
    error = await daemon.engine.auditor.audit(Trigger.COMMAND)
    return await asyncio.to_thread(daemon.audit, error)


@router.get("/servers/{id:path}/pin", dependencies=[only(Caller.OWNER)])
async def preview_pin(
    daemon: Daemon,
    name: Name,
    to: Annotated[str | None, Query(description="A version number, a release or a time.")] = None,
    with_dependencies: Annotated[bool, Query(description="Also fix those, at a date.")] = False,
) -> PinPlan:
    """Show the edits that would pin an entry to one release. The daemon makes none."""
    await daemon.controls.read_files()
    return await asyncio.to_thread(
        plan_pin, daemon.context, name, to, dependencies=with_dependencies
    )
