"""Says what a proxy did wrong. No message quotes the proxy's own words, or its credentials."""

import re
import socket
from http import HTTPStatus

import httpx2

from tooldexd.model.status import ProbeStatus
from tooldexd.probe.failure import Failure, causes
from tooldexd.probe.http_errors import origin, retry_after, status_text
from tooldexd.probe.proxies import Proxy
from tooldexd.probe.tls import tls_failed

GATEWAY_STATUSES = frozenset({502, 503, 504})
# A proxy passes on the `Server` header of a reply that it only forwards.
_PROXY_SOFTWARE = re.compile(
    r"squid|tinyproxy|privoxy|mitmproxy|polipo|3proxy|cntlm|zscaler|bluecoat", re.IGNORECASE
)
# These read the messages of httpcore2, whose errors carry no code.
_CONNECT_STATUS = re.compile(r"[0-9]{3}\b")
_SOCKS_REFUSAL = re.compile(r"could not connect: ([\w ]+)")
_SOCKS_LOGIN = re.compile(r"Requested .* from proxy server|Invalid username")


def not_connected(error: Exception, proxy: Proxy, url: httpx2.URL) -> Failure:
    """Build the failure for an error that came before the proxy had connected to the server."""
    if failure := tls_failed(error, f"the {proxy}", check=f"Check {proxy.variable}."):
        return failure
    if isinstance(error, httpx2.TimeoutException):
        return silent(proxy, url)
    if isinstance(error, httpx2.ConnectError):
        is_unknown = any(isinstance(cause, socket.gaierror) for cause in causes(error))
        what = f"could not be {'resolved' if is_unknown else 'reached'}"
        hint = f"Start the proxy or join its network, or correct {proxy.variable}."
        return _failed(proxy, what, hint)
    refusal = str(error) if isinstance(error, httpx2.ProxyError) else ""
    if status := _CONNECT_STATUS.match(refusal):
        return _refused(proxy, int(status[0]), url)
    if reason := _SOCKS_REFUSAL.search(refusal):
        return _failed(proxy, f"did not connect to {origin(url)}: {reason[1]}", _route_hint(url))
    if _SOCKS_LOGIN.match(refusal):
        return _needs_credentials(proxy, "refused the login")
    kind = "a SOCKS5" if proxy.is_socks else "an HTTP"
    hint = f"Check the scheme and the port in {proxy.variable}."
    return _failed(proxy, f"did not answer as {kind} proxy does", hint)


def silent(proxy: Proxy, url: httpx2.URL) -> Failure:
    hint = f"Check the network, and the scheme and port in {proxy.variable}. {_route_hint(url)}"
    return _failed(proxy, f"did not connect to {origin(url)} in time", hint)


def in_reply(response: httpx2.Response, proxy: Proxy, url: httpx2.URL) -> Failure | None:
    """Return the failure for an error reply that the proxy wrote, or may have written."""
    code, headers = response.status_code, response.headers
    if proxy.is_socks or not response.is_error:
        return None
    # In a tunnel, a reply is the server's, and may come from a gateway on that side.
    is_forwarded = url.scheme == "http"
    is_signed = (
        "X-Squid-Error" in headers
        or "error=" in headers.get("Proxy-Status", "")
        or _PROXY_SOFTWARE.search(headers.get("Server", ""))
    )
    if code == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED or (is_forwarded and is_signed):
        return _refused(proxy, code, url)
    is_passed_on = "Via" in headers and "Server" in headers
    if is_forwarded and code in GATEWAY_STATUSES and not is_passed_on:
        return Failure(
            ProbeStatus.CONNECTION_FAILED,
            f"The {proxy}, or {origin(url)} behind it, answered {status_text(code)}.",
            _route_hint(url),
            retry_after=retry_after(response),
        )
    return None


def _refused(proxy: Proxy, code: int, url: httpx2.URL) -> Failure:
    if code in (HTTPStatus.PROXY_AUTHENTICATION_REQUIRED, HTTPStatus.UNAUTHORIZED):
        return _needs_credentials(proxy, f"answered {status_text(code)}")
    return _failed(
        proxy, f"did not connect to {origin(url)}: {status_text(code)}", _route_hint(url)
    )


def _needs_credentials(proxy: Proxy, what: str) -> Failure:
    hint = (
        f"Check the user and password in {proxy.variable}, which go before the host. "
        "NTLM and Kerberos need a local relay, such as Px."
    )
    return _failed(proxy, what, hint)


def _route_hint(url: httpx2.URL) -> str:
    return (
        f"Check that the proxy allows {url.host} and that the server is up. "
        "If it needs no proxy, add it to NO_PROXY."
    )


def _failed(proxy: Proxy, what: str, hint: str) -> Failure:
    return Failure(ProbeStatus.CONNECTION_FAILED, f"The {proxy} {what}.", hint, unreachable=True)
