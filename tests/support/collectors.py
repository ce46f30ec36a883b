"""Receives OTLP logs on loopback: directly, or through a real collector."""

import gzip
import socket
import subprocess
import sysconfig
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from tests.support.downloads import COLLECTOR
from tests.support.real_servers import installed
from tests.support.waiting import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sink, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
        request = ExportLogsServiceRequest()
        if self.headers["Content-Type"] == "application/json":
            json_format.Parse(body, request)
        else:
            request.ParseFromString(body)
        status, media_type, reply = sink.reply
        sink.attempts.append((self.path, self.headers, request))
        sink.may_answer.wait()
        if status == 200:
            sink.taken.append(request)
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class Sink(ThreadingHTTPServer):
    """Keeps each request in `attempts`, and in `taken` if its `reply` was a success."""

    OK = (200, "application/x-protobuf", b"")

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.attempts, self.taken, self.reply = [], [], self.OK
        self.may_answer = threading.Event()
        self.may_answer.set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *details):
        self.may_answer.set()
        self.shutdown()
        super().__exit__(*details)

    def handle_error(self, *_):
        """Pass over a sender that has hung up."""

    def records(self, kind=None):
        every = (each for request in list(self.taken) for each in records_in(request))
        return [each for each in every if kind in (None, each["tooldexd.event.kind"])]


def records_in(request):
    """Yield each record as its attributes and its resource's, with its `body` and `level`."""
    for machine in request.resource_logs:
        for record in (each for scope in machine.scope_logs for each in scope.log_records):
            attributes = (*machine.resource.attributes, *record.attributes)
            yield {each.key: _plain(each.value) for each in attributes} | {
                "body": record.body.string_value,
                "level": record.severity_text,
                "at": record.time_unix_nano,
            }


def _plain(value):
    content = getattr(value, value.WhichOneof("value"))
    return list(map(_plain, content.values)) if value.HasField("array_value") else content


@contextmanager
def real_collector(port, sink):
    """Run rotel, which passes on to the sink what it gets."""
    found = sorted(COLLECTOR.glob("lib/*/site-packages/rotel/rotel-agent"))
    argv = [
        *(installed(found[0] if found else COLLECTOR / "rotel-agent"), "start"),
        *("--otlp-http-endpoint", f"127.0.0.1:{port}", "--otlp-grpc-endpoint", "127.0.0.1:0"),
        *("--otlp-exporter-endpoint", sink.url, "--otlp-exporter-protocol", "http"),
    ]
    # It links to libpython, which pyenv keeps off the system's path.
    env = {"LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR") or ""}
    with subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: is_listening(port))
            yield
        finally:
            process.kill()
