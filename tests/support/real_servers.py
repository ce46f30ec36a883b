"""Locates the published servers and tools that `python -m tests.support.downloads` installed."""

import contextlib
import json
import subprocess
from pathlib import Path
from urllib.parse import quote

from tests.support import needs
from tests.support.downloads import NODE_MODULES, PYTHON_SERVERS

NPM_SERVERS = {
    "everything": "@modelcontextprotocol/server-everything",
    "filesystem": "filesystem-new",
    "filesystem-old": "filesystem-old",
    "memory": "@modelcontextprotocol/server-memory",
    "sequential-thinking": "@modelcontextprotocol/server-sequential-thinking",
    "playwright": "@playwright/mcp",
}
PYPI_SERVERS = {"git": "mcp-server-git", "time": "mcp-server-time"}
# Left alone, it would listen on every interface, at a fixed port.
ON_LOOPBACK = """
import { Server } from "node:net";
const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(String(this.address().port)));
};
"""


def command(name) -> list[str]:
    """Return an absolute argv that starts the server on stdio. Add a folder to filesystem ones."""
    if name in PYPI_SERVERS:
        return [str(installed(PYTHON_SERVERS / "bin" / PYPI_SERVERS[name]))]
    return _npm_program(NPM_SERVERS[name])


@contextlib.contextmanager
def everything_over(transport):
    """Run server-everything on "http" or "sse", and give its URL."""
    program, script = command("everything")
    mode, path = {"http": ("streamableHttp", "mcp"), "sse": ("sse", "sse")}[transport]
    argv = [program, "--import", f"data:text/javascript,{quote(ON_LOOPBACK)}", script, mode]
    with subprocess.Popen(argv, env={}, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = next(line for line in server.stdout if line.strip().isdigit())
            yield f"http://127.0.0.1:{int(port)}/{path}"
        finally:
            server.kill()


def conformance() -> list[str]:
    return _npm_program("@modelcontextprotocol/conformance")


def axe_script() -> Path:
    return installed(NODE_MODULES / "axe-core/axe.min.js")


def node() -> Path:
    """Return the path of Node 22, whichever release the machine has."""
    return installed(NODE_MODULES / "node-binary/bin/node")


def _npm_program(package):
    manifest = json.loads(installed(NODE_MODULES / package / "package.json").read_text())
    script = next(iter(manifest["bin"].values()))
    return [str(node()), str(NODE_MODULES / package / script)]


def installed(path):
    if not path.exists():
        needs.unavailable(f"{path.name} is missing: run `python -m tests.support.downloads`")
    return path
