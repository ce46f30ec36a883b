"""Builds HTTP clients that take their proxy and certificates from a given environment.

They raise `NotDelivered` for a request that did not get through to its server.
"""

import ssl
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

# httpx2 would import it at the first request, on the event loop.
import httpcore2  # noqa: F401
import httpx2

from tooldexd import __version__
from tooldexd.probe import block_pages, http_errors, proxy_errors
from tooldexd.probe.failure import Failure, causes
from tooldexd.probe.proxies import Proxy, proxy_for, unusable
from tooldexd.probe.tls import ClientIdentity, tls_context

USER_AGENT = f"tooldexd/{__version__}"
# The extension of a request that holds its `Delivery`.
DELIVERY = "tooldexd.delivery"


class NotDelivered(httpx2.TransportError):
    """Carries a failure through the SDK, which keeps a login after an error of the network."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.error)
        self.failure = failure


@dataclass(repr=False)
class Delivery:
    """Follows one request, for a caller from whom the SDK would hide what became of it."""

    on_failure: Callable[[Failure], None] | None = None
    # The proxy that has yet to connect to the server.
    waits_for: Proxy | None = None

    async def trace(self, event: str, details: Mapping[str, Any]) -> None:
        """Note when the proxy has done its part. httpcore2 calls this at each step."""
        is_tunnelled = event in ("proxy.start_tls.started", "socks.start_tls.started")
        is_sent = event.endswith(".send_request_headers.started")
        if is_tunnelled or (is_sent and details["request"].method != b"CONNECT"):
            self.waits_for = None


def http_client(
    environ: Mapping[str, str], identity: ClientIdentity | None = None, **settings: Any
) -> httpx2.AsyncClient:
    """Build a client, which has no timeout of its own."""
    client = httpx2.AsyncClient(
        transport=_RoutingTransport(environ, identity), trust_env=False, timeout=None, **settings
    )
    if client.headers["User-Agent"].startswith("python-httpx"):
        client.headers["User-Agent"] = USER_AGENT
    return client


def delivery_failure(error: BaseException) -> Failure | None:
    """Return why a request did not get through, if that is what caused an error of the SDK."""
    return next((each.failure for each in causes(error) if isinstance(each, NotDelivered)), None)


def describe_error(error: httpx2.HTTPError | TimeoutError, url: httpx2.URL, seconds: float) -> str:
    """Say why a request with a time limit got no whole reply."""
    if isinstance(error, NotDelivered):
        return error.failure.error
    if isinstance(error, TimeoutError):
        return f"{http_errors.origin(url)} did not answer in {seconds:g} s."
    return f"The reply from {http_errors.origin(url)} was cut short."


class _RoutingTransport(httpx2.AsyncBaseTransport):
    """Chooses the proxy for each request, since a login visits hosts not known beforehand."""

    def __init__(self, environ: Mapping[str, str], identity: ClientIdentity | None) -> None:
        self._environ = environ
        self._identity = identity
        self._routes: dict[tuple[str, Proxy | None], httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        delivery = request.extensions.get(DELIVERY) or Delivery()
        try:
            proxy = proxy_for(http_errors.origin(request.url), self._environ)
            response = await self._send(request, proxy, delivery)
            await _check_sender(request, response, proxy)
        except Failure as failure:
            if delivery.on_failure:
                delivery.on_failure(failure)
            raise NotDelivered(failure) from None
        return response

    async def aclose(self) -> None:
        for transport in self._routes.values():
            await transport.aclose()

    async def _send(
        self, request: httpx2.Request, proxy: Proxy | None, delivery: Delivery
    ) -> httpx2.Response:
        route = (request.url.scheme, proxy)
        if route not in self._routes:
            self._routes[route] = self._open(*route)
        delivery.waits_for = proxy
        request.extensions["trace"] = delivery.trace
        try:
            return await self._routes[route].handle_async_request(request)
        except Exception as error:
            # The SOCKS library's errors are not among those of httpx2.
            if delivery.waits_for:
                raise proxy_errors.not_connected(error, delivery.waits_for, request.url) from None
            if isinstance(error, httpx2.NetworkError | httpx2.ProtocolError | ssl.SSLError):
                raise http_errors.network_failed(error, request.url, proxy) from None
            raise

    def _open(self, scheme: str, proxy: Proxy | None) -> httpx2.AsyncHTTPTransport:
        # Loading certificates takes 25 ms. A context without any trusts no one.
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if scheme == "https":
            tls = tls_context(self._environ, self._identity)
        if proxy is None:
            return httpx2.AsyncHTTPTransport(verify=tls, trust_env=False)
        proxy_tls = tls_context(self._environ) if proxy.url.startswith("https:") else None
        try:
            through = httpx2.Proxy(proxy.url, ssl_context=proxy_tls)
            return httpx2.AsyncHTTPTransport(verify=tls, proxy=through, trust_env=False)
        except (ValueError, httpx2.InvalidURL):
            raise unusable(proxy) from None


async def _check_sender(
    request: httpx2.Request, response: httpx2.Response, proxy: Proxy | None
) -> None:
    """Raise the failure for a reply that a proxy or a filter wrote in the server's place."""
    if _leads_to_initialize(request, response):
        return
    failure = proxy_errors.in_reply(response, proxy, request.url) if proxy else None
    if not failure:
        page = await block_pages.read_page(response)
        failure = block_pages.find_block(response, page, request.url)
    if failure:
        await response.aclose()
        raise failure


def _leads_to_initialize(request: httpx2.Request, response: httpx2.Response) -> bool:
    """Return whether a probe goes on with the older handshake, which a gateway may let through."""
    is_discover = request.headers.get("Mcp-Method") == "server/discover"
    is_refused = response.status_code in (HTTPStatus.FORBIDDEN, *proxy_errors.GATEWAY_STATUSES)
    # A login sends the same request, without a `Delivery`, and has nothing to follow it.
    return is_discover and is_refused and DELIVERY in request.extensions
