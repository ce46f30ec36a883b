"""Published servers and tools, as `python -m tests.support.downloads` installed them."""

import json
from pathlib import Path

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


def command(name) -> list[str]:
    """An absolute argv that starts the server on stdio. Add a folder to the filesystem ones."""
    if name in PYPI_SERVERS:
        return [str(_installed(PYTHON_SERVERS / "bin" / PYPI_SERVERS[name]))]
    return _npm_program(NPM_SERVERS[name])


def conformance() -> list[str]:
    return _npm_program("@modelcontextprotocol/conformance")


def axe_script() -> Path:
    return _installed(NODE_MODULES / "axe-core/axe.min.js")


def node() -> Path:
    """Node 22, whichever release the machine has."""
    return _installed(NODE_MODULES / "node-binary/bin/node")


def _npm_program(package):
    manifest = json.loads(_installed(NODE_MODULES / package / "package.json").read_text())
    script = next(iter(manifest["bin"].values()))
    return [str(node()), str(NODE_MODULES / package / script)]


def _installed(path):
    if not path.exists():
        needs.unavailable(f"{path.name} is missing: run `python -m tests.support.downloads`")
    return path
