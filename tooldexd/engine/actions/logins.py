"""Signs in to a remote entry's server, on the user's command."""

import asyncio
import importlib
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from tooldexd.engine.actions.login_client import LoginOptions, choose_client
from tooldexd.engine.context import Context
from tooldexd.engine.probing.gate import ProbeReason, may_start
from tooldexd.model.entry import Entry
from tooldexd.model.errors import Conflict
from tooldexd.model.hints import fill_hint
from tooldexd.model.login import ClientField, LoginError, LoginLink, OAuthClient
from tooldexd.store.tables import ServerRow


class ConfirmationNeeded(Conflict):
    """Asks the user to look at what a project's file would have a login send, and where."""

    def __init__(self, entry_id: str, shown: Mapping[str, str], digest: str) -> None:
        super().__init__(
            f"{entry_id} comes from a project's file, and its login would send a secret or the "
            "value of a variable. That needs your confirmation."
        )
        self.shown, self.digest = shown, digest


async def login(
    context: Context, server: ServerRow, options: LoginOptions, show: Callable[[LoginLink], None]
) -> None:
    """Sign in to an entry's server.

    `show` is called, from another thread, with the address for the user's browser.
    """
    entry, url = _remote_entry(context, server)
    # A stored policy for another launch must not lend this one its trust.
    is_current = context.config.entries[server.id].launch_digest == server.policy.launch
    if not is_current or not may_start(server.policy, server.health, ProbeReason.NAMED):
        raise _unreachable(context, server)
    await _import_oauth()
    from tooldexd.probe import oauth

    folder, environ = context.setup.folders.oauth, context.config.machine.environ
    with _naming(context, server):
        last, _ = await oauth.login_history(url, folder, environ)
        client = choose_client(options, entry.oauth, last)
        if entry.needs_trust and _sends_users_values(entry, options, client, last):
            issuer = await oauth.find_issuer(url, folder, environ)
            _require_confirmation(context, entry, options, issuer)
            client = replace(client, issuer=client.issuer or issuer)
        is_entrys = bool(client.client_id) and client.client_id == entry.oauth.client.client_id
        await oauth.login(url, folder, environ, show, client, named_by_entry=is_entrys)


async def logout(context: Context, server: ServerRow) -> bool:
    """Forget an entry's login, and return whether there was one."""
    _, url = _remote_entry(context, server)
    await _import_oauth()
    from tooldexd.probe import oauth

    with _naming(context, server):
        return await oauth.logout(url, context.setup.folders.oauth, context.config.machine.environ)


def _sends_users_values(
    entry: Entry, options: LoginOptions, client: OAuthClient, last: OAuthClient | None
) -> bool:
    """Say whether the entry's OAuth fields, which trust does not cover, make a login send any."""
    if options.register:
        return False
    if entry.oauth.expanded - {ClientField.CLIENT_SECRET}:
        return True
    is_resent = last and (last.client_secret, last.issuer) == (client.client_secret, client.issuer)
    is_all_given = options.client.client_id and options.client.client_secret
    return bool(client.client_secret) and not (is_resent or is_all_given)


def _require_confirmation(
    context: Context, entry: Entry, options: LoginOptions, issuer: str
) -> None:
    shown = {
        "file": str(entry.source_path),
        "url": entry.declared.url or "",
        **entry.oauth.written,
        **({"secret": "the one that you gave"} if options.client.client_secret else {}),
        "sent to": issuer,
    }
    digest = context.key.digest([entry.id, shown])
    if options.confirmed != digest:
        raise ConfirmationNeeded(entry.id, shown, digest)


@contextmanager
def _naming(context: Context, server: ServerRow) -> Iterator[None]:
    try:
        yield
    except LoginError as error:
        name = context.short_name(server)
        raise type(error)(f"{server.id}: {fill_hint(str(error), name)}") from None


async def _import_oauth() -> None:
    """Import the OAuth module in a thread, since the SDK would block the loop for a second."""
    await asyncio.to_thread(importlib.import_module, "tooldexd.probe.oauth")


def _remote_entry(context: Context, server: ServerRow) -> tuple[Entry, str]:
    """Return the entry with its URL."""
    resolved = context.config.entries.get(server.id)
    if resolved and not resolved.is_remote:
        raise Conflict(f"{server.id} is a stdio server. Only HTTP and SSE servers have a login.")
    if not (resolved and resolved.launch and resolved.launch.url):
        raise _unreachable(context, server)
    return resolved.entry, resolved.launch.url


def _unreachable(context: Context, server: ServerRow) -> Conflict:
    name = shlex.quote(context.short_name(server))
    return Conflict(f"{server.id} cannot be contacted now. `tooldexctl show {name}` says why.")
