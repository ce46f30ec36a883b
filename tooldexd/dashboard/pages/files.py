"""Serves the list of config locations that were checked."""

from fastapi import APIRouter, Response

from tooldexd.dashboard import labels
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PageNumber, paginate
from tooldexd.model.status import FileStatus
from tooldexd.reports.inventory import list_servers

router = APIRouter()

FILES_PER_PAGE = 100


@router.get("/files")
def show_files(page: CurrentPage, number: PageNumber = 1) -> Response:
    listing, worst_first = page.daemon.files(), list(labels.FILES)
    files = sorted(
        listing.files, key=lambda file: (not file.skipped, worst_first.index(file.status))
    )
    part = paginate(files, number, FILES_PER_PAGE)
    with page.read() as moment:
        db = moment.db
        if page.at:
            return page.render(db, "only_now", tab="Files")
        servers = list_servers(moment, tools=False).servers
        return page.render(
            db,
            "files",
            listing=listing,
            part=part,
            present=[file for file in part.rows if file.status is not FileStatus.NOT_FOUND],
            absent=[file for file in part.rows if file.status is FileStatus.NOT_FOUND],
            ids={(each.source_path, each.client, each.name): each.id for each in servers},
        )
