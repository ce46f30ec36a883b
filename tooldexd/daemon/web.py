"""Serves the API and the dashboard on a socket."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterator

import uvicorn

from tooldexd.api.app import create_app
from tooldexd.api.callers import Credentials
from tooldexd.api.hook_listener import answering_hooks
from tooldexd.api.services import Services
from tooldexd.daemon.listener import listener_url
from tooldexd.dashboard.site import add_dashboard
from tooldexd.engine.engine import Engine

# For replies that are under way. A reader that never reads is then cut off.
SHUTDOWN_GRACE_SECONDS = 0.5


class _WebServer(uvicorn.Server):
    """Runs uvicorn without its main loop, which wakes ten times a second."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.listening = asyncio.Event()
        self.stop = asyncio.Event()

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def main_loop(self) -> None:
        self.server_state.default_headers = self.config.encoded_headers
        self.listening.set()
        await self.stop.wait()

    def abort_connections(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


@contextlib.asynccontextmanager
async def serving(
    engine: Engine, listener: socket.socket, token: str, *, demo: bool
) -> AsyncIterator[int]:
    """Serve for the length of the block, and yield the port on which hooks are answered."""
    credentials = Credentials(token, listener.getsockname()[1])
    services = Services(engine, credentials, listener_url(listener), demo)
    app = create_app(services)
    add_dashboard(app)
    server = _WebServer(
        uvicorn.Config(
            app,
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            # A URL can hold a sign-in code.
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            timeout_graceful_shutdown=3,
        )
    )
    served = asyncio.create_task(server.serve([listener]))
    served.add_done_callback(lambda _: server.listening.set())
    try:
        await server.listening.wait()
        if served.done():
            served.result()
        with answering_hooks(services) as hook_port:
            yield hook_port
    finally:
        engine.context.change_signal.close()
        server.stop.set()
        deadline = asyncio.get_running_loop().call_later(
            SHUTDOWN_GRACE_SECONDS, server.abort_connections
        )
        await served
        deadline.cancel()
