"""Real clients add servers in a scratch home, and discovery lists the same ones.

No command here starts a server or needs the network.
"""

import json
import os
import subprocess

import pytest

from tests.discovery import real_clients
from tests.discovery.scene import WEB
from tooldexd.model.entry import Launch
from tooldexd.model.source import Roots
from tooldexd.model.status import Transport

pytestmark = pytest.mark.optin

WORDS = ("serve", "Zoë's notes")
HEADER = "X-Team: blue"


def run(scene, name, *arguments):
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
    env = {**scene.machine.environ, **quiet, "HOME": str(scene.home), "PATH": os.defpath}
    done = subprocess.run(
        [*real_clients.command(name), *map(str, arguments)],
        cwd=scene.app,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def launches(scene):
    found = scene.read()
    assert [source for source in found.sources if source.unknown or source.warnings] == []
    assert [entry for entry in found.entries if entry.warnings or entry.disabled] == []
    return {f"{entry.client}:{entry.name}": entry.launch for entry in found.entries}


def stdio(folder):
    return Launch(Transport.STDIO, "demo", WORDS, {"K": "v"}, str(folder))


def remote(transport):
    return Launch(transport, url=WEB, headers={"X-Team": "blue"})


@pytest.fixture(params=["usual folders", "moved folders"], autouse=True)
def folders(scene, request):
    # The project must be found through the client's own list.
    scene.roots = Roots()
    if request.param == "moved folders":
        (moved := scene.home / "moved").mkdir()
        scene.set_variables(CLAUDE_CONFIG_DIR=moved, CODEX_HOME=moved, GEMINI_CLI_HOME=moved)


def test_what_claude_code_adds_is_listed(scene):
    for scope in ("user", "local", "project"):
        run(scene, "claude", "mcp", "add", "a", "-s", scope, "-e", "K=v", "--", "demo", *WORDS)
    for kind in ("http", "sse"):
        run(scene, "claude", "mcp", "add", "-s", "user", "-t", kind, kind, WEB, "-H", HEADER)
    assert launches(scene) == {
        "claude_code_user:a": stdio(scene.home),
        "claude_code_local:a": stdio(scene.app),
        "mcp_json_project:a": stdio(scene.app),
        "claude_code_user:http": remote(Transport.HTTP),
        "claude_code_user:sse": remote(Transport.SSE),
    }
    run(scene, "claude", "mcp", "remove", "-s", "local", "a")
    assert "claude_code_local:a" not in launches(scene)


def test_a_plugin_that_claude_code_installs_and_disables_is_followed(scene):
    plugins = [{"name": "notes", "source": "./notes"}]
    shop = {"name": "shop", "owner": {"name": "Shop"}, "plugins": plugins}
    scene.write("shop/.claude-plugin/marketplace.json", shop)
    scene.write("shop/notes/.claude-plugin/plugin.json", {"name": "notes", "version": "1.0.0"})
    scene.write("shop/notes/.mcp.json", {"a": {"command": "${CLAUDE_PLUGIN_ROOT}/srv"}})
    run(scene, "claude", "plugin", "marketplace", "add", scene.home / "shop")
    run(scene, "claude", "plugin", "install", "notes@shop")
    launch = launches(scene)["claude_code_plugin:plugin:notes:a"]
    assert launch.command == f"{scene.home}/shop/notes/srv"
    run(scene, "claude", "plugin", "disable", "notes@shop")
    assert scene.disabled() == {"plugin:notes:a"}


def test_what_codex_adds_is_listed(scene):
    scene.set_variables(TOKEN="t")
    run(scene, "codex", "mcp", "add", "a", "--env", "K=v", "--", "demo", *WORDS)
    run(scene, "codex", "mcp", "add", "web", "--url", WEB, "--bearer-token-env-var", "TOKEN")
    assert launches(scene) == {
        "codex_user:a": stdio(scene.home),
        "codex_user:web": Launch(
            Transport.HTTP, url=WEB, headers={"Authorization": "Bearer t"}, variables={"TOKEN": "t"}
        ),
    }
    listed = json.loads(run(scene, "codex", "mcp", "list", "--json"))
    assert sorted(scene.names()) == sorted(server["name"] for server in listed)


def test_what_gemini_adds_is_listed(scene):
    # Gemini CLI writes only to a project that its user trusts.
    base = scene.machine.environ.get("GEMINI_CLI_HOME", scene.home)
    scene.write(f"{base}/.gemini/trustedFolders.json", {str(scene.app): "TRUST_FOLDER"})
    for scope in ("user", "project"):
        run(scene, "gemini", "mcp", "add", "-s", scope, "-e", "K=v", "a", "demo", *WORDS)
    for kind in ("http", "sse"):
        run(scene, "gemini", "mcp", "add", "-s", "user", "-t", kind, kind, WEB, "-H", HEADER)
    assert launches(scene) == {
        "gemini_user:a": stdio(scene.home),
        "gemini_project:a": stdio(scene.app),
        "gemini_user:http": remote(Transport.HTTP),
        "gemini_user:sse": remote(Transport.SSE),
    }
    assert scene.entry("a", "gemini_project").client_approval == "folder trusted in Gemini CLI"
