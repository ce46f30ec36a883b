"""Asks OSV which advisories name some releases. Importing this imports the HTTP client."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, Field, ValidationError

from tooldexd.files.formats.values import dig, list_at
from tooldexd.model.advisory import Advisory
from tooldexd.model.change import Level
from tooldexd.model.errors import TooldexError
from tooldexd.model.package import Ecosystem, Release, normalized_name
from tooldexd.model.text import one_line
from tooldexd.probe.http_errors import origin, status_text
from tooldexd.probe.network import describe_error, http_client

# OSV refuses a larger batch.
MAX_QUERIES = 1_000
# A page holds up to 3,000 advisories, so a reply that goes on for this many is going in circles.
MAX_PAGES = 100
# OSV itself ends a page after 35 s.
REQUEST_TIMEOUT = 60.0
_LEVELS = {
    **dict.fromkeys(("CRITICAL", "HIGH"), Level.HIGH),
    **dict.fromkeys(("MODERATE", "MEDIUM"), Level.MEDIUM),
    "LOW": Level.LOW,
}

Reply = TypeVar("Reply", bound=BaseModel)


class OsvError(TooldexError):
    """Reports that OSV gave no usable answer. The text is the cause."""


class _Listed(BaseModel):
    id: str = Field(min_length=1, max_length=200)
    modified: str = ""


class _Result(BaseModel):
    vulns: list[_Listed] | None = None
    next_page_token: str | None = None


class _Batch(BaseModel):
    results: list[_Result]


class _Record(BaseModel):
    id: str
    summary: str | None = None
    details: str | None = None
    aliases: list[str] | None = None
    withdrawn: str | None = None
    affected: list[Any] | None = None
    database_specific: Any = None


class Osv:
    def __init__(self, client: httpx2.AsyncClient, url: str) -> None:
        self._client = client
        self._url = url.rstrip("/")

    async def query(self, releases: Sequence[Release]) -> dict[Release, dict[str, str]]:
        """Return each release's advisories, as their `modified` by id. At most MAX_QUERIES."""
        found: dict[Release, dict[str, str]] = {release: {} for release in releases}
        tokens: dict[Release, str | None] = dict.fromkeys(releases)
        for _ in range(MAX_PAGES):
            queries = [_query(release, token) for release, token in tokens.items()]
            batch = await self._ask(_Batch, "POST", "querybatch", {"queries": queries})
            if len(batch.results) != len(queries):
                raise OsvError("OSV's reply does not answer each query.")
            results = dict(zip(tokens, batch.results, strict=True))
            for release, result in results.items():
                found[release] |= {each.id: each.modified for each in result.vulns or ()}
            tokens = {key: r.next_page_token for key, r in results.items() if r.next_page_token}
            if not tokens:
                return found
        raise OsvError(f"OSV's reply did not end within {MAX_PAGES} pages.")

    async def advisory(self, advisory_id: str, modified: str) -> Advisory:
        record = await self._ask(_Record, "GET", f"vulns/{quote(advisory_id, safe='')}")
        fixes: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for package, version in _fixes(record.affected or ()):
            fixes[package] += (version,)
        return Advisory(
            id=advisory_id,
            modified=modified,
            summary=one_line(record.summary or record.details or ""),
            aliases=tuple(map(one_line, record.aliases or ())),
            level=_LEVELS.get(str(dig(record.database_specific, "severity")).upper()),
            fixes=dict(fixes),
            withdrawn=bool(record.withdrawn),
        )

    async def _ask(self, kind: type[Reply], method: str, path: str, body: object = None) -> Reply:
        url = httpx2.URL(f"{self._url}/v1/{path}")
        try:
            async with asyncio.timeout(REQUEST_TIMEOUT):
                reply = await self._client.request(method, url, json=body)
            if reply.status_code != httpx2.codes.OK:
                raise OsvError(f"{origin(url)} answered {status_text(reply.status_code)}.")
            return kind.model_validate_json(reply.content)
        except (httpx2.HTTPError, TimeoutError) as error:
            raise OsvError(describe_error(error, url, REQUEST_TIMEOUT)) from None
        except ValidationError:
            raise OsvError(f"The reply from {origin(url)} is not in OSV's format.") from None


@asynccontextmanager
async def connect(url: str, environ: Mapping[str, str]) -> AsyncIterator[Osv]:
    async with http_client(environ) as client:
        yield Osv(client, url)


def _query(release: Release, token: str | None) -> dict[str, object]:
    package = {"ecosystem": release.ecosystem, "name": release.name}
    return {"package": package, "version": release.version} | (
        {"page_token": token} if token else {}
    )


def _fixes(affected: Sequence[Any]) -> Iterator[tuple[str, str]]:
    """Yield each package with each version that ends one of its affected ranges."""
    for each in affected:
        ecosystem, name = dig(each, "package", "ecosystem"), str(dig(each, "package", "name"))
        package = f"{ecosystem}/{normalized_name(name) if ecosystem == Ecosystem.PYPI else name}"
        for span in list_at(each, "ranges"):
            fixes = (dig(event, "fixed") for event in list_at(span, "events"))
            if dig(span, "type") != "GIT":
                yield from ((package, one_line(fix)) for fix in fixes if isinstance(fix, str))
