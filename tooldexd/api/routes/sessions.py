"""Signs a browser in, by a link that works once."""

import re
import shlex
from urllib.parse import quote, urlencode

from fastapi import APIRouter
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from tooldexd.api.callers import SESSION_LIFETIME_SECONDS, Caller
from tooldexd.api.guards.identity import SIGN_IN_PATH
from tooldexd.api.guards.refusal import Refusal
from tooldexd.api.parameters import CurrentCaller, Daemon, only

router = APIRouter(tags=["daemon"])
pages = APIRouter(include_in_schema=False)

# Browsers read `//host` and `/\host` as another site.
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


class SignInLink(BaseModel):
    url: str


def sign_in_command(address: str) -> str:
    """Build the command that signs a browser in and leads it to a page's path and query."""
    # Anyone can write a link, so nothing is left that could end the quotes or a code span.
    page = ("--page", quote(address, safe="/?&=%+:@,")) if address != "/" else ()
    return shlex.join(["tooldexctl", "open", *page])


@router.post("/sign-in", dependencies=[only(Caller.OWNER)])
async def make_link(daemon: Daemon, page: str = "/") -> SignInLink:
    """A link that signs one browser in, and leads to the dashboard's `page`."""
    query = urlencode({"code": daemon.credentials.new_link_code(), "page": page})
    return SignInLink(url=f"{daemon.url}{SIGN_IN_PATH}?{query.removesuffix('&page=%2F')}")


@pages.get(SIGN_IN_PATH)
async def sign_in(
    daemon: Daemon, caller: CurrentCaller, code: str = "", page: str = "/"
) -> RedirectResponse:
    session = daemon.credentials.redeem(code)
    page = page if _OWN_PAGE.fullmatch(page) else "/"
    if session is None and caller is Caller.ANONYMOUS:
        again = sign_in_command(page)
        raise Refusal(403, f"This link has been used or has expired. Run `{again}` again.")
    reply = RedirectResponse(page, 303)
    if session:
        # Lax, so that a link in an alert arrives signed in. The origin guard stops all else.
        name = daemon.credentials.cookie_name
        reply.set_cookie(
            name, session, max_age=SESSION_LIFETIME_SECONDS, httponly=True, samesite="lax"
        )
    return reply
