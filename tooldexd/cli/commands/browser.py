"""Implements `open`, `login` and `logout`."""

from __future__ import annotations

import os
import re
import sys
from typing import TYPE_CHECKING, Annotated, cast
from urllib.parse import quote

import typer

from tooldexd.cli.client import RequestRefused, connect, segment, server_route
from tooldexd.cli.failures import CommandFailed
from tooldexd.cli.parameters import (
    AnyServer,
    JsonFlag,
    ServerArgument,
    Yes,
    new_app,
    reject_flags,
    text_option,
)
from tooldexd.cli.prompts.login import ask_secret, confirm_sending
from tooldexd.cli.terminal.output import echo, echo_stderr, print_reply
from tooldexd.cli.terminal.questions import can_ask
from tooldexd.cli.text.probes import print_probe
from tooldexd.model.login import MAX_PORT, SECRET_VARIABLE

if TYPE_CHECKING:
    from tooldexd.cli.replies import (
        LoggedOutJson,
        LoginErrorEvent,
        OpenEvent,
        ServerRescanResultJson,
        ServerViewJson,
        SignInLinkJson,
    )


app = new_app()

OnlyPrint = Annotated[bool, typer.Option("--print", help="Print the link, and open no browser.")]


@app.command("open")
def open_dashboard(
    server: AnyServer = None,
    address: Annotated[
        str | None, text_option("ADDRESS", "The page to open, such as /findings.", "--page")
    ] = None,
    only_print: OnlyPrint = False,
    as_json: JsonFlag = False,
) -> None:
    """Open the dashboard, signed in by a link that works once."""
    if server:
        reject_flags("with a server", {"--page": address})
    client, page = connect(), _page_path(address or "/")
    if server:
        found: ServerViewJson = client.get(server_route(server), tools=False)
        page = f"/servers/{segment(found['id'])}"
    link: SignInLinkJson = client.post("/api/sign-in", page=page)
    print_reply(link, as_json, lambda reply: echo(reply["url"]))
    if not (only_print or as_json):
        _browse(link["url"])


def _page_path(address: str) -> str:
    """Return the path and query of a page, given those or its whole address."""
    path = re.sub(r"^https?://[^/?#]*", "", address)
    return quote("/" + path.lstrip("/"), safe="/?&=%+:@,#", errors="replace")


@app.command()
def login(
    server: ServerArgument,
    client_id: Annotated[
        str | None, text_option("ID", "A client that is already registered.", "--client-id")
    ] = None,
    prompt: Annotated[
        bool, typer.Option("--ask-secret", help="Ask for the client's secret, without showing it.")
    ] = False,
    callback_port: Annotated[
        int | None,
        typer.Option(
            "--callback-port", metavar="N", min=1, max=MAX_PORT, help="The redirect URI's port."
        ),
    ] = None,
    redirect_uri: Annotated[
        str | None, text_option("URI", "The whole redirect URI, on loopback.", "--redirect-uri")
    ] = None,
    scopes: Annotated[
        list[str] | None,
        typer.Option("--scope", metavar="SCOPE", help="A scope to ask for. May be repeated."),
    ] = None,
    new_client: Annotated[
        bool, typer.Option("--new-client", help="Register a client, and ignore the entry's.")
    ] = False,
    only_print: OnlyPrint = False,
    yes: Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Sign in to a remote server by OAuth, in a browser.

    What no option gives comes from the entry, or from the last login. A client secret can also
    be given in TOOLDEX_CLIENT_SECRET.
    """
    if new_client:
        reject_flags("with --new-client", {"--client-id": client_id, "--ask-secret": prompt})
    client = connect()
    body = {
        "client_id": client_id,
        "client_secret": ask_secret() if prompt else os.environ.get(SECRET_VARIABLE, "").strip(),
        "callback_port": callback_port,
        "redirect_uri": redirect_uri,
        "scopes": scopes or [],
        "new_client": new_client,
    }
    opened = False
    while True:
        try:
            for name, data in client.stream("POST", server_route(server, "login"), body):
                if name == "done":
                    print_reply(data, as_json, _print_login)
                    return
                if name == "open":
                    opened = True
                    _show_link(data, only_print=only_print, as_json=as_json)
            raise client.no_response_error()
        except RequestRefused as error:
            problem = cast("LoginErrorEvent", error.problem)
            # --yes answers once, so that a server whose issuer keeps changing cannot loop this.
            if not (more := _ask_for_more(problem, yes=yes and "confirmed" not in body)):
                raise CommandFailed(str(error)) if opened else error from None
            body |= more


@app.command()
def logout(server: ServerArgument, as_json: JsonFlag = False) -> None:
    """Forget a login, and revoke it where the server allows."""
    print_reply(connect().post(server_route(server, "logout")), as_json, _print_logout)


def _show_link(link: OpenEvent, *, only_print: bool, as_json: bool) -> None:
    # A daemon of an earlier release sends only the `url`.
    if client_id := link.get("client_id"):
        echo_stderr(f"Signing in at {link['issuer']} as the client {client_id}.")
        echo_stderr(
            f"If the page shows an error, check that id, and that {link['redirect_uri']} is "
            "registered as its redirect URI."
        )
    echo_stderr("Waiting for you to sign in at this address. Press Ctrl-C to cancel.")
    (echo_stderr if as_json else echo)(link["url"])
    sys.stdout.flush()
    if not only_print:
        _browse(link["url"])


def _ask_for_more(problem: LoginErrorEvent, *, yes: bool) -> dict[str, str]:
    """Return the fields with which a refused login is worth another try, if there are any."""
    if problem.get("needs") == "confirmation":
        confirm_sending(problem["error"], problem["shown"], yes=yes)
        return {"confirmed": problem["digest"]}
    if problem.get("needs") == "client_secret" and can_ask():
        echo_stderr("The client seems to need a secret. Give none to stop.")
        if secret := ask_secret():
            return {"client_secret": secret}
    return {}


def _browse(url: str) -> None:
    import webbrowser

    sys.stdout.flush()
    # A server chose the address, and the system would hand any other scheme to its application.
    if not (url.startswith(("http://", "https://")) and webbrowser.open(url)):
        echo_stderr("No browser was opened. Paste the address into one on this machine.")


def _print_login(result: ServerRescanResultJson) -> None:
    echo("Signed in. The daemon renews the login by itself.")
    print_probe(result)


def _print_logout(reply: LoggedOutJson) -> None:
    name = reply["server_id"]
    echo(f"Signed out of {name}." if reply["had_login"] else f"There was no login to {name}.")
