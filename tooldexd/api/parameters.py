"""Defines the parameters and dependencies that routes and pages share.

Dependencies are coroutines, since FastAPI would give each plain function a trip to a thread.
"""

from datetime import datetime
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Depends, Path, Query, Request, Security
from fastapi.security import HTTPBearer

from tooldexd.api.callers import Caller
from tooldexd.api.guards.identity import HOW_TO_SIGN_IN
from tooldexd.api.guards.refusal import Refusal
from tooldexd.api.services import Services
from tooldexd.reports.paging import MAX_PAGE_SIZE

# What SQLite can compare an id with, with room to add a page's length.
MAX_ID = 2**62
_TIME_HELP = "An ISO date or time, `today`, `yesterday`, a weekday, or an age such as `7d`."
# Only marks a route in the OpenAPI document. The middleware has checked the token by then.
_BEARER = HTTPBearer(auto_error=False, description="The `token` file in the state folder.")


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Daemon = Annotated[Services, Depends(_services)]
CurrentCaller = Annotated[Caller, Depends(_caller)]


def only(minimum: Caller) -> Any:
    """Build a route dependency that refuses callers below a rank."""

    async def check(caller: CurrentCaller, _: Annotated[object, Security(_BEARER)]) -> None:
        if caller is Caller.ANONYMOUS:
            raise Refusal(401, f"This needs a sign-in. {HOW_TO_SIGN_IN}")
        if caller < minimum:
            raise Refusal(403, "This can only be done by `tooldexctl`, or with its token.")

    return Depends(check)


async def _name(name: Annotated[str, Path(alias="id", description="An id or short form.")]) -> str:
    return unquote(name)


async def _at(
    daemon: Daemon,
    at: Annotated[str | None, Query(description=f"As it was then. {_TIME_HELP}")] = None,
) -> datetime | None:
    return daemon.when(at, end_of_day=True)


async def _since(
    daemon: Daemon, since: Annotated[str | None, Query(description=_TIME_HELP)] = None
) -> datetime | None:
    return daemon.when(since)


async def _until(
    daemon: Daemon, until: Annotated[str | None, Query(description=_TIME_HELP)] = None
) -> datetime | None:
    return daemon.when(until, end_of_day=True)


# For a path with `{id:path}`.
Name = Annotated[str, Depends(_name)]
At = Annotated[datetime | None, Depends(_at)]
Since = Annotated[datetime | None, Depends(_since)]
Until = Annotated[datetime | None, Depends(_until)]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]
Cursor = Annotated[
    int | None, Query(ge=0, le=MAX_ID, description="The `next_cursor` of the page before.")
]
