"""Calls the daemon's routes. It imports little, so that a command starts at once."""

from __future__ import annotations

import http.client
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from tooldexd.daemon_lock import RunningDaemon, find_daemon, is_locked
from tooldexd.folders import locate_folders
from tooldexd.model.errors import TooldexError

if TYPE_CHECKING:
    from tooldexd.cli.replies import ProblemJson


# A daemon that is stopped or stuck accepts a connection and then says nothing.
READ_TIMEOUT = 60.0
START_HINT = "Start one with `tooldexd run`, or install the service with `tooldexctl install`."


class NoDaemon(TooldexError):
    pass


class RequestRefused(TooldexError):
    """Reports an error response from the daemon."""

    def __init__(self, status: int, problem: ProblemJson) -> None:
        super().__init__(problem["error"])
        self.status = status
        self.problem = problem
        self.candidates: list[str] = problem.get("candidates") or []


class DaemonClient:
    def __init__(self, daemon: RunningDaemon, timeout: float = READ_TIMEOUT) -> None:
        self.daemon = daemon
        self._timeout = timeout

    def get(self, path: str, **query: object) -> Any:
        with self._request("GET", path, query, None, self._timeout) as reply:
            return json.load(reply)

    def download(self, path: str, **query: object) -> bytes:
        with self._request("GET", path, query, None, self._timeout) as reply:
            return reply.read()

    def post(self, path: str, body: object = None, **query: object) -> Any:
        """Send a POST with no timeout, since it may wait for a probe."""
        with self._request("POST", path, query, body, None) as reply:
            return json.load(reply)

    def delete(self, path: str, /, **query: object) -> Any:
        with self._request("DELETE", path, query, None, None) as reply:
            return json.load(reply)

    def stream(
        self, method: str, path: str, body: object = None, **query: object
    ) -> Iterator[tuple[str, Any]]:
        """Yield each server-sent event as its name and data. An `error` event is raised."""
        with self._request(method, path, query, body, None) as reply:
            name = "message"
            for line in reply:
                field, _, value = line.decode().rstrip("\r\n").partition(": ")
                if field == "event":
                    name = value
                elif field == "data" and name == "error":
                    raise RequestRefused(409, json.loads(value))
                elif field == "data":
                    yield name, json.loads(value)
                elif not field:
                    name = "message"

    def no_response_error(self) -> NoDaemon:
        return NoDaemon(
            f"The daemon at {self.daemon.url} (process {self.daemon.pid}) stopped "
            "answering. Run `tooldexctl doctor` to find the cause."
        )

    @contextmanager
    def _request(
        self,
        method: str,
        path: str,
        query: Mapping[str, object],
        body: object,
        timeout_seconds: float | None,
    ) -> Iterator[http.client.HTTPResponse]:
        given = {name: value for name, value in query.items() if value is not None}
        target = f"{path}?{urlencode(given, doseq=True, errors='replace')}" if given else path
        headers = {"Authorization": f"Bearer {self.daemon.token}"}
        if body is not None:
            headers["Content-Type"] = "application/json"
        # Unlike urllib, this never goes through a proxy.
        connection = http.client.HTTPConnection(
            self.daemon.url.removeprefix("http://"), timeout=timeout_seconds
        )
        try:
            connection.request(method, target, None if body is None else json.dumps(body), headers)
            reply = connection.getresponse()
            if reply.status >= 400:
                raise RequestRefused(reply.status, _read_problem(reply))
            yield reply
        except (OSError, http.client.HTTPException):
            raise self.no_response_error() from None
        finally:
            connection.close()


def connect(timeout: float = READ_TIMEOUT) -> DaemonClient:
    folders = locate_folders(os.environ)
    daemon = find_daemon(folders)
    if daemon is None and is_locked(folders):
        raise NoDaemon("tooldexd is still starting, or making a single scan. Try again shortly.")
    if daemon is None:
        raise NoDaemon(f"No daemon is running. {START_HINT}")
    return DaemonClient(daemon, timeout)


def segment(name: str) -> str:
    """Escape a server's or agent's name for use in a URL path."""
    return quote(name, safe="", errors="replace")


def server_route(name: str, action: str = "") -> str:
    return f"/api/servers/{segment(name)}/{action}".removesuffix("/")


def _read_problem(reply: http.client.HTTPResponse) -> ProblemJson:
    try:
        problem: ProblemJson = json.load(reply)["detail"]
    except (ValueError, KeyError):
        error = f"The daemon failed ({reply.status}). See `tooldexctl logs`."
        return {"error": error, "candidates": None}
    return problem
