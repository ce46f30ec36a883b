"""Serves the packages that servers run or ran, and what OSV says of them."""

from fastapi import APIRouter, Response

from tooldexd.api.parameters import Since
from tooldexd.dashboard.page import CurrentPage
from tooldexd.dashboard.paging import PageNumber, paginate
from tooldexd.model.errors import BadInput
from tooldexd.model.gap import GapKind
from tooldexd.reports.audits import audit
from tooldexd.reports.packages import list_packages
from tooldexd.store.queries.lookup import find_server

router = APIRouter()


@router.get("/packages")
def show_packages(
    page: CurrentPage, since: Since, q: str = "", server: str = "", number: PageNumber = 1
) -> Response:
    settings = page.daemon.context.setup.settings
    with page.read() as moment:
        found, problem = None, None
        try:
            found = list_packages(moment, name=q.strip(), server=server, since=since, limit=None)
        except BadInput as error:
            # A name is wrong for a moment while it is typed, and the field must stay.
            problem = str(error)
        checked = None if page.at else audit(moment, settings.advisories_skip)
        return page.render(
            moment.db,
            "packages",
            found=found,
            problem=problem,
            part=paginate(found.packages if found else [], number),
            audit=checked,
            unaudited=[g for g in checked.gaps if g.kind is GapKind.NOT_AUDITED] if checked else [],
            is_daily=settings.advisories,
            server_id=find_server(moment.db, server).id if server else "",
        )
