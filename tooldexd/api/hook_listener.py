"""Answers clients' hooks on a loopback port of its own.

During a scan the event loop takes a fifth of a second to serve a route, and a client waits for the
hook at every call. So this has its own threads, and takes one line of JSON for one in return.
"""

import asyncio
import contextlib
import json
import socket
import socketserver
import sys
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future
from typing import Any

from tooldexd.api.services import Services
from tooldexd.clients.registry import GUARDED
from tooldexd.engine.actions.blocks import record_held_call
from tooldexd.engine.problems import log_unexpected_error
from tooldexd.files.formats.values import table_at, text_at
from tooldexd.guard.spec import Payload
from tooldexd.reports import hooks
from tooldexd.reports.calls import agents_of

MAX_REQUEST_BYTES = 2**24
REQUEST_TIMEOUT = 2.0


class _Handler(socketserver.StreamRequestHandler):
    server: "_Listener"
    timeout = REQUEST_TIMEOUT

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            token = self.rfile.readline(1024).decode(errors="replace").strip()
            if self.server.daemon.credentials.is_token(token):
                request = json.loads(self.rfile.readline(MAX_REQUEST_BYTES))
                answer = self.server.answer(
                    text_at(request, "client"), table_at(request, "payload")
                )
                self.wfile.write(json.dumps(answer).encode() + b"\n")


class _Listener(socketserver.ThreadingTCPServer):
    request_queue_size = 128
    # A caller that never finishes must not keep the daemon from stopping.
    daemon_threads = True

    def __init__(self, daemon: Services) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.daemon = daemon
        self.is_closing = False
        self._loop = asyncio.get_running_loop()

    def serve(self) -> None:
        # `serve_forever` would wake twice a second.
        while not self.is_closing:
            self.handle_request()

    def answer(self, client_id: str, payload: Payload) -> Payload:
        """Answer in the client's own form. An empty answer leaves the call to the client."""
        client, daemon = GUARDED.get(client_id), self.daemon
        if not (client and (spec := client.guard) and (event := spec.read(payload))):
            return {}
        with daemon.moment() as moment:
            db, agents = moment.db, agents_of(client, moment.rules, event.folders)
            if event.call is None:
                ids = {server.id for agent in agents for server in agent.servers}
                self._later(daemon.controls.probe_if_stale(ids))
                message = hooks.start_message(db, daemon.holds, ids)
                return spec.announce(message) if message else {}
            if not (held := hooks.find_hold(db, daemon.holds, spec, agents, event.call)):
                return {}
        self._later(record_held_call(daemon.context, client.title, *held))
        return hooks.hold_answer(spec, held.hold)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if error := sys.exception():
            log_unexpected_error("answering a hook", error)

    def _later(self, work: Coroutine[None, None, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).add_done_callback(_log_failure)


def _log_failure(done: Future[None]) -> None:
    if not done.cancelled() and (error := done.exception()):
        log_unexpected_error("recording a hook", error)


@contextlib.contextmanager
def answering_hooks(daemon: Services) -> Iterator[int]:
    """Listen for the length of the block, and yield the port."""
    with _Listener(daemon) as listener:
        thread = threading.Thread(target=listener.serve, name="hooks", daemon=True)
        thread.start()
        try:
            yield listener.socket.getsockname()[1]
        finally:
            listener.is_closing = True
            # A connection wakes the thread.
            with contextlib.suppress(OSError):
                socket.create_connection(listener.socket.getsockname(), REQUEST_TIMEOUT).close()
            thread.join(REQUEST_TIMEOUT)
