"""Stands in for OSV on loopback, with its documented batch limit and paging."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

MAX_QUERIES = 1_000


class Osv(ThreadingHTTPServer):
    """Keeps the `batches` and `fetches` that it gets. Set `reply` to answer all with that."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.batches, self.fetches, self.records, self.affected = [], [], {}, {}
        self.page_size, self.reply, self.fetch_reply = 100, None, None

    def add(self, advisory_id, name, *versions, fixed=(), severity=None, **fields):
        events = [{"introduced": "0"}, *({"fixed": each} for each in fixed)]
        ranges = [
            {"type": "GIT", "events": [{"fixed": "9f9f"}]},
            {"type": "ECOSYSTEM", "events": events},
        ]
        self.affected[advisory_id] = {(name, version) for version in versions}
        self.records[advisory_id] = {
            "id": advisory_id,
            "modified": "2026-01-01T00:00:00Z",
            "affected": [
                {"package": {"ecosystem": each, "name": name}, "ranges": ranges}
                for each in ("npm", "PyPI")
            ],
            **({"database_specific": {"severity": severity}} if severity else {}),
            **fields,
        }

    @property
    def asked(self):
        return {(q["package"]["name"], q["version"]) for batch in self.batches for q in batch}

    def result(self, query):
        release = (query["package"]["name"], query["version"])
        found = [self.records[key] for key, hit in self.affected.items() if release in hit]
        start = int(query.get("page_token", 0))
        end = start + self.page_size
        listed = [{"id": each["id"], "modified": each["modified"]} for each in found[start:end]]
        fields = {"vulns": listed, "next_page_token": found[end:] and str(end)}
        return {key: value for key, value in fields.items() if value}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        queries = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["queries"]
        self.server.batches.append(queries)
        if self.path != "/v1/querybatch" or len(queries) > MAX_QUERIES:
            return self.send(400, {"code": 3})
        return self.send(
            *self.server.reply or (200, {"results": [*map(self.server.result, queries)]})
        )

    def do_GET(self):
        self.server.fetches.append(name := unquote(self.path.removeprefix("/v1/vulns/")))
        self.send(*self.server.fetch_reply or (200, self.server.records[name]))

    def send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving_osv():
    with Osv() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
