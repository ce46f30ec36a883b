"""Sends log records to a collector by OTLP/HTTP. Importing this imports the HTTP client."""

import asyncio
import gzip
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeVar

import httpx2

from tooldexd import __version__
from tooldexd.model.log_record import LogBatch
from tooldexd.model.text import path_text, plural
from tooldexd.notify.channel import DeliveryError, PartlyRejected, Rejected
from tooldexd.notify.otlp_encoding import JSON, PROTOBUF, encode, rejected_count
from tooldexd.probe.http_errors import origin, status_text
from tooldexd.probe.network import NotDelivered, describe_error, http_client
from tooldexd.settings import Setup, parse_headers, parse_pairs

T = TypeVar("T")

LOGS_PATH = b"/v1/logs"
GRPC_PORT = 4317
# As OpenTelemetry specifies it.
DEFAULT_TIMEOUT_MS = 10_000
_CHECK_ADDRESS = "Check `otlp_endpoint`: it must be the collector's HTTP port, usually 4318."
_ADVICE: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "Check `otlp_headers`.",
    HTTPStatus.FORBIDDEN: "Check `otlp_headers`.",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "Let it, or the proxy before it, take requests of 1 MB.",
}


@dataclass(frozen=True, slots=True, repr=False)
class _Variables:
    """Reads OpenTelemetry's standard variables. One for logs wins over the general one."""

    environ: Mapping[str, str]

    def of_exporter(self, name: str, parse: Callable[[str], T]) -> T | None:
        own, general = f"OTEL_EXPORTER_OTLP_LOGS_{name}", f"OTEL_EXPORTER_OTLP_{name}"
        return self.read(own if self.environ.get(own) else general, parse)

    def read(self, variable: str, parse: Callable[[str], T]) -> T | None:
        try:
            return (
                parse(text) if (text := path_text(self.environ.get(variable, "")).strip()) else None
            )
        except ValueError:
            raise DeliveryError(f"{variable} is not valid. Correct or remove it.") from None


class OtlpChannel:
    def __init__(self, setup: Setup, instance_id: str | None = None) -> None:
        self._setup = setup
        self._instance_id = instance_id
        base = httpx2.URL(setup.settings.otlp_endpoint or "")
        path, mark, query = base.raw_path.partition(b"?")
        path = path.rstrip(b"/").removesuffix(LOGS_PATH) + LOGS_PATH
        self._url = base.copy_with(raw_path=path + mark + query)
        self.label = f"the collector at {origin(self._url)}"

    async def send(self, batch: LogBatch) -> None:
        """Deliver a batch within a time limit, or raise DeliveryError."""
        environ = dict(self._setup.machine().environ)
        given = _Variables(environ)
        media_type = JSON if given.of_exporter("PROTOCOL", str) == "http/json" else PROTOBUF
        body = encode(batch, self._resource(given), media_type)
        from_variables: Any = given.of_exporter("HEADERS", parse_headers)
        headers = httpx2.Headers(from_variables)
        headers.update({**self._setup.settings.otlp_headers})
        headers["Content-Type"] = media_type
        if given.of_exporter("COMPRESSION", str) == "gzip":
            body, headers["Content-Encoding"] = gzip.compress(body), "gzip"
        if authority := given.of_exporter("CERTIFICATE", str):
            environ["SSL_CERT_FILE"] = authority
        certificate = given.of_exporter("CLIENT_CERTIFICATE", str)
        identity = (certificate, given.of_exporter("CLIENT_KEY", str)) if certificate else None
        seconds = max(given.of_exporter("TIMEOUT", int) or 0, 0) / 1000 or DEFAULT_TIMEOUT_MS / 1000
        try:
            async with asyncio.timeout(seconds), http_client(environ, identity) as client:
                reply = await client.post(self._url, content=body, headers=headers)
        except (httpx2.HTTPError, TimeoutError) as error:
            cause = describe_error(error, self._url, seconds)
            may_be_grpc = isinstance(error, NotDelivered) and self._url.port == GRPC_PORT
            raise DeliveryError(f"{cause} {_CHECK_ADDRESS}" if may_be_grpc else cause) from None
        self._check(reply, media_type)

    def _resource(self, given: _Variables) -> dict[str, str]:
        resource = {
            "service.name": "tooldexd",
            "service.version": __version__,
            "service.instance.id": self._instance_id,
            "host.name": socket.gethostname(),
            "user.name": self._setup.user,
            **(given.read("OTEL_RESOURCE_ATTRIBUTES", parse_pairs) or {}),
        }
        return {name: value for name, value in resource.items() if value}

    def _check(self, reply: httpx2.Response, media_type: str) -> None:
        status, answered = reply.status_code, reply.headers.get("Content-Type", "")
        said = f"{origin(self._url)} answered {status_text(status)}"
        if reply.is_success and answered.startswith("text/html"):
            raise DeliveryError(f"{said} with a web page. {_CHECK_ADDRESS}")
        if reply.is_success and (count := rejected_count(reply.content, media_type)):
            raise PartlyRejected(f"It rejected {plural(count, 'record')}. Its own log may say why.")
        # Only a collector answers in the request's encoding. A proxy's 400 is a wrong address.
        if status == HTTPStatus.BAD_REQUEST and answered.startswith(media_type):
            raise Rejected(f"{said}. Its own log may say why.")
        if not reply.is_success:
            is_passing = reply.is_server_error or status == HTTPStatus.TOO_MANY_REQUESTS
            advice = "" if is_passing else _ADVICE.get(status, _CHECK_ADDRESS)
            raise DeliveryError(f"{said}. {advice}".strip())
