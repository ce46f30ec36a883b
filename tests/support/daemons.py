"""Runs whole daemons for tests: in a thread, with a movable clock, or as a real process."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

import httpx2

from tests.support.waiting import WAIT_TIMEOUT, eventually
from tooldexd.daemon.lifecycle import running_daemon
from tooldexd.daemon_lock import find_daemon
from tooldexd.engine.scan import Scan
from tooldexd.folders import locate_folders
from tooldexd.model.state import Trigger
from tooldexd.model.when import utc_now
from tooldexd.settings import load_setup
from tooldexd.store.queries import outbox

# The commands of the environment that runs the tests.
BIN = Path(sys.executable).parent


def write_config(path, servers, key="mcpServers", **more):
    """Save a config file by a rename, as editors do. A MockServer stands for its entry."""
    entries = {name: getattr(server, "entry", server) for name, server in servers.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.draft")
    draft.write_text(json.dumps({key: entries, **more}))
    draft.replace(path)
    return path


def command(name, *args, **options):
    """Run `tooldexd` or `tooldexctl` to its end."""
    options = {"stdin": subprocess.DEVNULL, "timeout": WAIT_TIMEOUT * 2, **options}
    return subprocess.run([BIN / name, *map(str, args)], capture_output=True, text=True, **options)


def waiting_alerts(daemon):
    with daemon.engine.context.store.read() as db:
        return outbox.waiting(db)


class Api:
    """Calls the scratch home's daemon. `http` has the token, and `anonymous` has none."""

    def connect(self):
        found = eventually(lambda: find_daemon(locate_folders(os.environ)))
        self.url = found.url
        options = {"base_url": found.url, "trust_env": False, "timeout": WAIT_TIMEOUT}
        # Loading the CA certificates is most of what a client costs, and there is no TLS here.
        self.anonymous = httpx2.Client(**options, verify=False)
        self.http = httpx2.Client(**options, verify=False)
        self.http.headers["Authorization"] = f"Bearer {found.token}"
        return self

    def disconnect(self):
        self.http.close()
        self.anonymous.close()

    def get(self, path, **query):
        reply = self.http.get(path, params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def post(self, path, body=None, **query):
        reply = self.http.post(path, json=body, params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def servers(self, **query):
        return {server["id"]: server for server in self.get("/api/servers", **query)["servers"]}

    def server(self, name, **query):
        return self.get(f"/api/servers/{quote(name, safe='')}", **query)

    def tool_names(self, name, **query):
        return [tool["name"] for tool in self.server(name, **query)["discovered_tools"]]

    def history(self, name):
        """Return an entry's versions, oldest first."""
        return self.get(f"/api/servers/{quote(name, safe='')}/history")["versions"][::-1]

    def events(self, **query):
        return self.get("/api/events", limit=1000, **query)["events"]

    def kinds(self, **query):
        return [event["kind"] for event in self.events(**query)]

    def rescan(self, name=None):
        return self.post(f"/api/servers/{quote(name, safe='')}/rescan" if name else "/api/rescan")

    def trust(self, name=None, **fields):
        entries = self.post("/api/trust/preview", {"server": name})["entries"]
        digests = {entry["server_id"]: entry["digest"] for entry in entries}
        return self.post("/api/trust", {"digests": digests, **fields})

    def set_mode(self, name, mode):
        return self.post(f"/api/servers/{quote(name, safe='')}/mode", {"mode": mode})

    def wait_for(self, name, **fields):
        """Wait until the server is listed with these fields, and return it."""

        def matches():
            reply = self.http.get(f"/api/servers/{quote(name, safe='')}")
            return reply.is_success and reply.json().items() >= fields.items() and reply.json()

        return eventually(matches)

    def wait_until_idle(self):
        eventually(lambda: not self.get("/api/progress")["scanning"])


class ThreadDaemon(Api):
    def __init__(self, roots=None, *, wait=True, **flags):
        """Start the daemon. With `wait`, the first scan has ended when this returns."""
        self._roots, self._flags = roots, {"port": 0, **flags}
        self.ahead = timedelta(0)
        self.on_battery = False
        self._thread = None
        self.start(wait=wait)

    def now(self):
        return utc_now() + self.ahead

    def start(self, *, wait=True):
        ready = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run(ready)))
        self._thread.start()
        running = ready.result(WAIT_TIMEOUT)
        self.engine = running.engine
        self.connect()
        if wait:
            self.call(running.first_scan.ended())

    def stop(self):
        if self._thread and self._thread.is_alive():
            self.disconnect()
            self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join(WAIT_TIMEOUT)
            assert not self._thread.is_alive()

    def restart(self):
        self.stop()
        self.start()

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(WAIT_TIMEOUT)

    def settle(self):
        """Read the files now, and wait for all that is due and for the debounce to end."""

        async def scan():
            await self.engine.scanner.request(Scan(Trigger.COMMAND)).ended()

        self.call(scan())
        # On a busy machine, a scan can stop waiting before the debounce has ended.
        eventually(lambda: self.engine.context.settled.settles_in is None)
        self.wait_until_idle()

    def pass_time(self, **span):
        self.ahead += timedelta(**span)
        self.settle()

    async def _run(self, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        options = {"clock": self.now, "on_battery": lambda: self.on_battery}
        try:
            setup = load_setup(os.environ, self._flags)
            async with running_daemon(setup, self._roots, **options) as running:
                ready.set_result(running)
                await self._stop.wait()
        except Exception as error:
            if ready.done():
                raise
            ready.set_exception(error)


class ProcessDaemon(Api):
    def __init__(self, log, *args, program=BIN / "tooldexd", wait=True, **options):
        """Start `tooldexd run ARGS`, with all that it prints in the file `log`."""
        self.log = log
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                [program, "run", "--port", "0", *map(str, args)],
                **{"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, **options},
            )
        try:
            eventually(self._is_up)
            self.connect()
            if wait:
                eventually(lambda: "  Found " in self.output)
        except BaseException:
            self.process.kill()
            raise

    @property
    def output(self):
        return self.log.read_text()

    def stop(self):
        self.disconnect()
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.process.wait(WAIT_TIMEOUT)
        self.process.kill()
        raise AssertionError("the daemon did not stop")

    def _is_up(self):
        assert self.process.poll() is None, self.output
        found = find_daemon(locate_folders(os.environ))
        return found and found.pid == self.process.pid
