"""Publishes MCP servers to a loopback registry, and runs them with the real package runners."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import needs
from tests.support.downloads import NODE_RUNNERS, PYTHON_RUNNERS
from tests.support.mocks import tool
from tests.support.real_servers import installed
from tests.support.waiting import WAIT_TIMEOUT

NAME = "notes-mcp"
NODE_SERVER = """#!/usr/bin/env node
const release = RELEASE;
const start = { version: release.version, args: process.argv.slice(2) };
require("fs").appendFileSync(release.log, JSON.stringify(start) + "\\n");
if (release.crash) process.exit(1);
if (release.title) process.title = release.title;
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const error = { error: { code: -32601, message: "Method not found" } };
  const reply = method in release.results ? { result: release.results[method] } : error;
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
"""
PYTHON_SERVER = """import json, os, sys, time
release = RELEASE
def main():
    with open(release["log"], "a") as log:
        print(json.dumps({"version": release["version"], "args": sys.argv[1:]}), file=log)
    if release.get("crash"):
        sys.exit(1)
    while release.get("waits_for") and not os.path.exists(release["waits_for"]):
        time.sleep(0.02)
    for request in map(json.loads, sys.stdin):
        result = release["results"].get(request["method"])
        error = {"error": {"code": -32601, "message": "Method not found"}}
        if "id" in request:
            if os.path.exists(release.get("live", "")):
                live = json.load(open(release["live"]))
                if request["method"].endswith("/list"):
                    result = live
                elif result and "prompts" in live:
                    result["capabilities"]["prompts"] = {}
            reply = {"result": result} if result else error
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
if __name__ == "__main__":
    main()
"""


class Runners:
    def __init__(self, registry, folder: Path, search_path=None):
        self.registry = registry
        self._log = folder / "starts"
        self._bin = folder / "bin"
        self._bin.mkdir(parents=True)
        self._log.touch()
        for name in ("uv", "uvx", "pipx"):
            (self._bin / name).symlink_to(installed(PYTHON_RUNNERS / "bin" / name))
        for name, pattern in {"pnpm": "@pnpm/exe.*/pnpm", "bunx": "@oven/bun-*/bin/bun"}.items():
            found = sorted((NODE_RUNNERS / "node_modules").glob(pattern), key=lambda p: len(str(p)))
            (self._bin / name).symlink_to(installed(found[0] if found else NODE_RUNNERS / name))
        for name in ("node", "npm", "npx"):
            (self._bin / name).symlink_to(
                shutil.which(name, path=search_path) or needs.program(name)
            )

    @property
    def env(self):
        return self.registry.env | {
            "PATH": f"{self._bin}{os.pathsep}{os.defpath}",
            "UV_PYTHON": os.path.realpath(sys.executable),
            "PIPX_DISABLE_SHARED_LIBS_AUTO_UPGRADE": "1",
            "PIPX_SHARED_LIBS": str(PYTHON_RUNNERS),
            # pnpm would otherwise keep its install for a day.
            "pnpm_config_dlx_cache_max_age": "0",
        }

    def entry(self, command, *args, **env):
        return {"command": command, "args": list(args), "env": self.env | env}

    def publish(self, version, *tools, name=NAME, requires=(), contents="", **release):
        """Publish a server to both registries. `contents` changes its code and nothing else.

        `live` names a file from which the Python one takes its lists, while that exists.
        """
        info = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
        release |= {"version": version, "log": str(self._log), "contents": contents}
        release["results"] = {
            # As many real servers do, it reports a version that is not its package's.
            "initialize": info | {"serverInfo": {"name": "sdk", "version": "0.0.1"}},
            "tools/list": {"tools": list(map(tool, tools or ["search"]))},
        }
        text, module = json.dumps(release), name.replace("-", "_")
        files = {"index.js": NODE_SERVER.replace("RELEASE", text)}
        self.registry.publish(name, version, files, dependencies=dict.fromkeys(requires, "*"))
        files = {f"{module}.py": PYTHON_SERVER.replace("RELEASE", text)}
        scripts = {name: f"{module}:main"}
        self.registry.publish_wheel(name, version, files, requires=requires, scripts=scripts)

    def publish_proxy(self):
        """Publish `proxy`, which runs its arguments."""
        files = {"proxy.py": "import subprocess, sys\ndef main(): subprocess.run(sys.argv[1:])"}
        self.registry.publish_wheel("proxy", "1.0.0", files, scripts={"proxy": "proxy:main"})

    def publish_library(self, name, version, requires=(), days_old=30, **fields):
        dependencies = dict.fromkeys(requires, "*")
        self.registry.publish(
            name, version, {"lib.js": ""}, days_old, dependencies=dependencies, **fields
        )
        files = {f"{name.replace('-', '_')}.py": ""}
        self.registry.publish_wheel(name, version, files, days_old, requires=requires)

    def run(self, command, *args, cwd=None, **env):
        """Run a command to its end. For a server, that is a client's start and stop."""
        environ = {"HOME": os.environ["HOME"], **_xdg_variables(), **self.env, **env}
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": WAIT_TIMEOUT}
        done = subprocess.run([command, *map(str, args)], env=environ, cwd=cwd, **options)
        assert done.returncode == 0, done.stderr.decode()

    def start_in_client(self, entry):
        # pnpm does not ask its registry twice in quick succession.
        for fresh in Path.home().glob(".cache/pnpm/v*/metadata"):
            shutil.rmtree(fresh)
        self.run(entry["command"], *entry["args"], cwd=entry.get("cwd"), **entry["env"])

    @property
    def starts(self):
        """Return the `version` and `args` of each start of any published server."""
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    @property
    def versions_run(self):
        return [start["version"] for start in self.starts]


def _xdg_variables():
    return {name: value for name, value in os.environ.items() if name.startswith("XDG_")}
