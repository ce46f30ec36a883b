"""Pinned releases of three clients. `python -m tests.discovery.real_clients` installs them."""

import json

from tests.support import needs
from tests.support.downloads import CACHE, ensure, install_npm, node_binary

FOLDER = CACHE / "real-clients"
PACKAGES = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@openai/codex": "0.177.3",
    "@google/gemini-cli": "0.72.0",
}


def command(name) -> list[str]:
    modules = FOLDER / "node_modules"
    if not modules.exists():
        needs.unavailable(f"{name} is missing: run `python -m tests.discovery.real_clients`")
    if name == "claude":
        # Its install script, which is never run, would only link to this program.
        return [str(next(modules.glob("@anthropic-ai/claude-code-*/claude")))]
    package = modules / {"codex": "@openai/codex", "gemini": "@google/gemini-cli"}[name]
    script = json.loads((package / "package.json").read_text())["bin"][name]
    return [str(modules / "node-binary/bin/node"), str(package / script)]


if __name__ == "__main__":
    ensure(FOLDER, {**PACKAGES, "node-binary": node_binary()}, install_npm)
