"""Serves the inventory as files for other programs, and a period as a report."""

import socket
from typing import Annotated

from fastapi import APIRouter, Query, Response

from tooldexd.api.parameters import At, Daemon, Since
from tooldexd.model.export import ExportFormat
from tooldexd.reports.exports.documents import export

router = APIRouter(tags=["history"])

_MEDIA_TYPES = ("application/vnd.cyclonedx+json", "text/csv", "text/markdown")


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {each: {} for each in _MEDIA_TYPES}}},
)
def export_inventory(
    daemon: Daemon, form: Annotated[ExportFormat, Query(alias="format")], at: At, since: Since
) -> Response:
    """Download a bill of materials, a table of all tools, or the report of a period."""
    with daemon.moment(at) as moment:
        file = export(moment, form, since, daemon.context.setup.user, socket.gethostname())
        name = f"tooldex-{moment.time.astimezone():%Y-%m-%d}.{file.suffix}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(file.text, headers=headers, media_type=file.media_type)
