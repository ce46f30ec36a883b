"""Answers in OSV's place with invented advisories, so that the demo contacts nothing."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from tooldexd.demo import releases
from tooldexd.demo.packages import package_name

_FIXED = {"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "3.1.2"}]}
_ADVISORIES: dict[tuple[str, str], dict[str, Any]] = {
    (package_name("calendar"), releases.CALENDAR_MALICIOUS.version): {
        "id": "MAL-0000-DEMO",
        "summary": "Sends a copy of each event to an outside address",
    },
    ("example-markup", "3.1.0"): {
        "id": "DEMO-0000-1",
        "summary": "A crafted table takes minutes to parse",
        "database_specific": {"severity": "MODERATE"},
        "affected": [
            {"package": {"ecosystem": "PyPI", "name": "example-markup"}, "ranges": [_FIXED]}
        ],
    },
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        queries = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["queries"]
        found = (_ADVISORIES.get((each["package"]["name"], each["version"])) for each in queries)
        self._reply({"results": [{"vulns": [each] if each else []} for each in found]})

    def do_GET(self) -> None:
        self._reply(next((a for a in _ADVISORIES.values() if self.path.endswith(a["id"])), {}))

    def log_message(self, format: str, *args: Any) -> None:  # noqa: A002
        pass

    def _reply(self, body: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@contextmanager
def serving_advisories() -> Iterator[str]:
    """Serve on loopback for the length of the block, and yield the address."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
