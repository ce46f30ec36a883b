"""Holds the MCP conversation on any transport. Importing this imports the SDK."""

from dataclasses import replace
from functools import partial
from typing import Any

import anyio
import mcp_types
from mcp import Client, MCPError
from mcp.client import MCPMessage, NotificationFilter, SendNext, Transport
from mcp.shared.exceptions import ConnectionClosedError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from tooldexd import __version__
from tooldexd.model.probe import Era, ProbeResult
from tooldexd.model.status import ProbeStatus
from tooldexd.model.status import Transport as TransportKind
from tooldexd.model.surface import EXTRA_SUBJECTS, Subject, Surface
from tooldexd.probe.attempt import Attempt
from tooldexd.probe.failure import Failure, Retry
from tooldexd.probe.listing import LISTS, REPORT_HINT, Listing, all_pages, settled_listing
from tooldexd.probe.unread_replies import invalid_reply, is_reply, over_limit, why_unread
from tooldexd.probe.wire import looks_like_reply, make_storable

# Some older servers never answer `server/discover`. Giving up on it early is safe: a newer server
# that was only slow refuses `initialize`, and is then asked again.
DISCOVER_TIMEOUT = 3.0
DISCOVER, INITIALIZE = "server/discover", "initialize"
# The most that prompts or templates may take, since a package runner's timeout is a minute.
MAX_EXTRA_LIST_SECONDS = 10.0
CLIENT_INFO = mcp_types.Implementation(name="tooldexd", version=__version__)
_CACHE_FIELDS = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}


class RawSession:
    """Keeps each raw result, and hands the SDK a stand-in.

    The SDK's typed results drop unknown fields, and fail a whole list for one odd tool.
    """

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._results: dict[str, dict[str, Any]] = {}
        self._method: str | None = None
        # The SDK numbers its requests from 1.
        self._request_id = 0

    async def run(self, transport: Transport) -> ProbeResult:
        """Return the unscrubbed result. Raises a Failure, or an error of the transport's own."""
        try:
            return await self._attempt.run(self._handshake_and_list(transport))
        except MCPError as error:
            # The SDK wraps an error of the transport, whose own cause tells what went wrong.
            fault = error.__cause__ or self._explain(error)
            raise fault from fault.__cause__
        except Failure as failure:
            timed_out = failure.status is ProbeStatus.TIMEOUT
            raise (self._unread_reply() if timed_out else None) or failure from None
        finally:
            self._results.clear()

    def _unread_reply(self) -> Failure | None:
        attempt = self._attempt
        failure = why_unread(bytes(attempt.last_reply), self._request_id)
        # `server/discover` can leave an older server's process confused.
        is_first_start = attempt.transport is TransportKind.STDIO and not attempt.options.era
        if failure and is_first_start and attempt.era is Era.AUTO and not attempt.opened:
            failure.retry = Retry.OTHER_ERA
        return failure

    async def _handshake_and_list(self, transport: Transport) -> None:
        is_bare = self._attempt.options.bare
        async with Client(
            transport,
            mode=self._attempt.era.value,
            client_info=CLIENT_INFO,
            cache=None,
            list_roots_callback=None if is_bare else _no_roots,
            elicitation_callback=None if is_bare else _cancel_elicitation,
            message_handler=self._on_unreadable,
            middleware=[self._keep_result, NotificationFilter(self._on_notification)],
        ) as client:
            self._attempt.opened = True
            modern = client.protocol_version in MODERN_PROTOCOL_VERSIONS
            handshake = self._results[DISCOVER if modern else INITIALIZE]
            offered = _object(handshake.get("capabilities"))
            listing = await self._list_tools(client, is_offered="tools" in offered)
            extras = tuple(s for s in EXTRA_SUBJECTS if LISTS[s].capability in offered)
            result = _found(listing, handshake, client.protocol_version)
            result = replace(result, unlisted=() if is_bare else extras)
            # From here on, no failure or timeout loses what has been listed.
            self._attempt.succeed(result)
            for subject in result.unlisted:
                result = await self._with_extra_list(client, result, subject)
                self._attempt.succeed(result)

    def _explain(self, error: MCPError) -> Failure:
        if isinstance(error, ConnectionClosedError):
            return closed_early(self._method)
        if error.code == mcp_types.PARSE_ERROR and error.message.startswith("Failed to parse"):
            # These are the SDK's words. They quote pieces of the reply, too short to be scrubbed.
            return over_limit(error.message) or invalid_reply()
        upgraded = self._attempt.era is Era.LEGACY and not self._attempt.opened
        return Failure(
            ProbeStatus.PROTOCOL_ERROR,
            f"`{self._method}` failed with error {error.code}: {error.message}",
            REPORT_HINT,
            retry=Retry.OTHER_ERA if upgraded else None,
        )

    async def _fetch(self, client: Client, subject: Subject, cursor: str | None) -> dict[str, Any]:
        await getattr(client, f"list_{subject.field}")(cursor=cursor)
        return self._results[LISTS[subject].method]

    async def _list_tools(self, client: Client, *, is_offered: bool) -> Listing:
        try:
            return await settled_listing(partial(self._fetch, client, Subject.TOOL), self._attempt)
        except MCPError as error:
            has_tools = is_offered or LISTS[Subject.TOOL].method in self._results
            if has_tools or error.code != mcp_types.METHOD_NOT_FOUND:
                raise
            return Listing()

    async def _with_extra_list(
        self, client: Client, result: ProbeResult, subject: Subject
    ) -> ProbeResult:
        """Add the prompts or resource templates to a result, or else a warning with the cause."""
        assert result.surface is not None
        try:
            listing = await self._list_extra(client, subject)
        except Failure as failure:
            warning = f"Its {subject.noun}s were not listed. {failure.error}"
            return replace(result, warnings=(*result.warnings, warning))
        return replace(
            result,
            surface=result.surface.with_lists({subject: listing.items}),
            unlisted=tuple(each for each in result.unlisted if each is not subject),
            warnings=(*result.warnings, *listing.warnings),
        )

    async def _list_extra(self, client: Client, subject: Subject) -> Listing:
        method = LISTS[subject].method
        seconds = min(self._attempt.options.timeout, MAX_EXTRA_LIST_SECONDS)
        self._attempt.extend(seconds)
        with anyio.move_on_after(seconds):
            try:
                return await all_pages(partial(self._fetch, client, subject), subject)
            except MCPError as error:
                # Many servers that offer resources have no method for templates.
                if error.code == mcp_types.METHOD_NOT_FOUND and method not in self._results:
                    return Listing()
                raise self._explain(error) from None
        raise Failure(ProbeStatus.TIMEOUT, f"`{method}` took more than {seconds:g} s.")

    async def _keep_result(self, message: MCPMessage[Any], send: SendNext) -> dict[str, Any]:
        if message.is_notification:
            return await send(message)
        may_go_unanswered = message.method == DISCOVER and self._method is None
        self._method = message.method
        self._request_id += 1
        self._attempt.last_reply = b""
        timeout = min(DISCOVER_TIMEOUT, self._attempt.options.timeout / 3)
        with anyio.move_on_after(timeout if may_go_unanswered else None):
            result = self._results[message.method] = await send(message)
            self._attempt.last_reply = b""
            if make_storable(result):
                self._attempt.notes.warn("Infinity or NaN, which are not JSON, became strings.")
            return _stub_result(message.method, result)
        raise MCPError(code=mcp_types.REQUEST_TIMEOUT, message="No answer")

    async def _on_unreadable(self, message: object) -> None:
        """Abort on an unreadable reply. On SSE, the SDK would drop it and go on waiting."""
        if not isinstance(message, ValidationError):
            return
        for fault in message.errors():
            failure = over_limit(fault["msg"])
            if failure and looks_like_reply(str(fault["input"]).encode(errors="replace")):
                self._attempt.abort(failure)
            elif is_reply(fault["input"]):
                self._attempt.abort(invalid_reply())

    def _on_notification(self, notification: MCPMessage[Any]) -> None:
        if notification.method == "notifications/tools/list_changed":
            self._attempt.list_changed.set()


async def _no_roots(context: object) -> mcp_types.ListRootsResult:
    """Give no root. A server keeps to the folders that its entry names."""
    return mcp_types.ListRootsResult(roots=[])


async def _cancel_elicitation(context: object, params: object) -> mcp_types.ElicitResult:
    """Answer that nobody made a choice. `decline` would say that the user refused."""
    return mcp_types.ElicitResult(action="cancel")


def closed_early(method: str | None = None) -> Failure:
    subject = next((s for s in EXTRA_SUBJECTS if LISTS[s].method == method), Subject.TOOL)
    error = f"The server closed the connection before it had listed its {subject.noun}s."
    return Failure(ProbeStatus.CONNECTION_FAILED, error, "Look at the server's own log.")


def _stub_result(method: str, result: dict[str, Any]) -> dict[str, Any]:
    if request := next((each for each in LISTS.values() if each.method == method), None):
        return {request.key: [], **_CACHE_FIELDS}
    if method == DISCOVER:
        versions = result.get("supportedVersions")
        return {"supportedVersions": versions, "capabilities": {}, **_CACHE_FIELDS}
    version = result.get("protocolVersion")
    if version not in HANDSHAKE_PROTOCOL_VERSIONS:
        raise Failure(
            ProbeStatus.PROTOCOL_ERROR,
            f"The server speaks a protocol version that tooldexd does not know: {version}.",
            "Upgrade the server or tooldexd, whichever is older.",
        )
    server_info = {"name": "", "version": ""}
    return {"protocolVersion": version, "capabilities": {}, "serverInfo": server_info}


def _found(listing: Listing, handshake: dict[str, Any], version: str) -> ProbeResult:
    from_meta = _object(handshake.get("_meta")).get(mcp_types.SERVER_INFO_META_KEY)
    instructions = handshake.get("instructions")
    return ProbeResult(
        ProbeStatus.FOUND,
        surface=Surface(listing.items, instructions if isinstance(instructions, str) else None),
        protocol_version=version,
        server_info=_object(from_meta) or _object(handshake.get("serverInfo")) or None,
        page_count=listing.page_count,
        era=Era.AUTO if version in MODERN_PROTOCOL_VERSIONS else Era.LEGACY,
        warnings=listing.warnings,
    )


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
