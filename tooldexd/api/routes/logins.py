"""Serves OAuth logins to remote servers, only for the holder of the token."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field

from tooldexd.api.bodies import Body, BodyText
from tooldexd.api.callers import Caller
from tooldexd.api.errors import Problem
from tooldexd.api.parameters import Daemon, Name, only
from tooldexd.engine.actions import logins
from tooldexd.engine.actions.login_client import LoginOptions
from tooldexd.model.errors import TooldexError
from tooldexd.model.login import MAX_PORT, LoginLink, LoginRefused, OAuthClient, SecretNeeded
from tooldexd.reports.rescans import server_results
from tooldexd.reports.views.controls import LoggedOut
from tooldexd.store.tables import ServerRow

router = APIRouter(tags=["logins"], dependencies=[only(Caller.OWNER)])


class LoginRequest(Body):
    """Overrides what the entry names. Every field is optional."""

    client_id: BodyText | None = None
    # Not `BodyText`, whose error for text that is not UTF-8 quotes it.
    client_secret: str | None = Field(None, repr=False)
    scopes: list[BodyText] = Field(default_factory=list)
    callback_port: int | None = Field(None, ge=1, le=MAX_PORT)
    redirect_uri: BodyText | None = None
    new_client: bool = Field(False, description="Register a client, and ignore the entry's.")
    confirmed: BodyText | None = Field(None, description="The `digest` of an `error` event.")

    def options(self) -> LoginOptions:
        scopes = tuple(" ".join(self.scopes).split())
        client = OAuthClient(self.client_id, self.client_secret or None, scopes, self.redirect_uri)
        return LoginOptions(client, self.callback_port, self.new_client, self.confirmed)


class LoginProblem(Problem):
    needs: Literal["client_secret", "confirmation"] | None = None
    shown: dict[str, str] | None = None
    digest: str | None = None


async def _server(daemon: Daemon, name: Name) -> ServerRow:
    return await daemon.controls.find(name)


NamedServer = Annotated[ServerRow, Depends(_server)]


@router.post("/servers/{id:path}/login", response_class=EventSourceResponse)
async def login(
    daemon: Daemon, server: NamedServer, body: LoginRequest | None = None
) -> AsyncIterator[ServerSentEvent]:
    """Sign in.

    Sends `open` with a `url` for the browser, then `done` with the probe, or `error`.
    """
    loop, options = asyncio.get_running_loop(), (body or LoginRequest()).options()
    links: asyncio.Queue[LoginLink | None] = asyncio.Queue()

    def show(link: LoginLink) -> None:
        loop.call_soon_threadsafe(links.put_nowait, link)

    async def sign_in() -> None:
        # The user may have just saved a client id, and the watcher waits for more edits.
        await daemon.controls.refresh()
        try:
            await logins.login(daemon.context, await _server(daemon, server.id), options, show)
        except LoginRefused:
            # The refusal changes the entry's next step.
            await daemon.controls.rescan_url(server).ended()
            raise

    signing_in = asyncio.create_task(sign_in())
    signing_in.add_done_callback(lambda _: links.put_nowait(None))
    try:
        while link := await links.get():
            yield ServerSentEvent(event="open", data=asdict(link))
        await signing_in
        scan = daemon.controls.rescan_url(server)
        await scan.ended()
        with daemon.moment() as moment:
            results = server_results(moment, [server.id], scan.id)
        for result in results:
            yield ServerSentEvent(event="done", data=result)
    except TooldexError as error:
        yield ServerSentEvent(event="error", data=_problem(error))
    finally:
        signing_in.cancel()


@router.post("/servers/{id:path}/logout")
async def logout(daemon: Daemon, server: NamedServer) -> LoggedOut:
    """Forget the login, and revoke it where the server allows that."""
    had_login = await logins.logout(daemon.context, server)
    if had_login:
        await daemon.controls.rescan_url(server).ended()
    return LoggedOut(server_id=server.id, had_login=had_login)


def _problem(error: TooldexError) -> LoginProblem:
    if isinstance(error, logins.ConfirmationNeeded):
        shown, digest = dict(error.shown), error.digest
        return LoginProblem(error=str(error), needs="confirmation", shown=shown, digest=digest)
    needs_secret = isinstance(error, SecretNeeded)
    return LoginProblem(error=str(error), needs="client_secret" if needs_secret else None)
