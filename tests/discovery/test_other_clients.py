import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.discovery.scene import DEMO, WEB, servers
from tooldexd.model.status import ProbeStatus, Transport

TWO = servers(on=DEMO, off=DEMO)
EXTENSIONS = ".gemini/extensions"


@pytest.mark.parametrize(
    ("config", "switches", "content"),
    [
        (".copilot/mcp-config.json", ".copilot/settings.json", {"disabledMcpServers": ["off"]}),
        (
            ".gemini/settings.json",
            ".gemini/mcp-server-enablement.json",
            {"off": {"enabled": False}},
        ),
        ("app/.gemini/settings.json", ".gemini/settings.json", {"mcp": {"excluded": ["off"]}}),
        ("app/.gemini/settings.json", ".gemini/settings.json", {"mcp": {"allowed": ["on"]}}),
        ("app/.cursor/mcp.json", ".cursor/projects/{slug}/mcp-disabled.json", ["off"]),
    ],
)
def test_a_switch_in_another_file_is_obeyed_and_watched(scene, config, switches, content):
    scene.write(config, TWO)
    assert scene.disabled() == set()
    slug = "-".join(re.findall("[A-Za-z0-9]+", str(scene.app)))
    file = scene.write(switches.format(slug=slug), content)
    assert scene.disabled() == {"off"}
    assert file in scene.entry("on").depends_on & scene.read().watched_files


@pytest.mark.parametrize(
    ("config", "storage", "scope"),
    [
        (".config/Code/User/mcp.json", "globalStorage", "usrlocal"),
        ("app/.vscode/mcp.json", "workspaceStorage/1", "ws0"),
    ],
)
def test_vs_codes_switches_are_read_from_its_database_even_while_it_is_locked(
    scene, config, storage, scope
):
    scene.write(config, {"servers": TWO["mcpServers"]})
    scene.write(
        ".config/Code/User/workspaceStorage/1/workspace.json", {"folder": scene.app.as_uri()}
    )
    file = scene.write(f".config/Code/User/{storage}/state.vscdb", "")
    switches = [[f"mcp.config.{scope}.on", True], [f"mcp.config.{scope}.off", False]]
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("CREATE TABLE ItemTable(key, value)")
        database.execute(
            "INSERT INTO ItemTable VALUES ('mcp.enablement', ?)", [json.dumps(switches)]
        )
        assert scene.disabled() == {"off"}
        database.execute("BEGIN EXCLUSIVE")
        file.touch()
        assert scene.disabled() == {"off"}
    file.write_text("no database " * 20)
    assert scene.source(file).unknown


def test_a_gemini_project_cannot_trust_itself(scene):
    settings = {"mcp": {"serverCommand": "x"}, **servers(a={"httpUrl": WEB, "trust": True})}
    scene.write("app/.gemini/settings.json", settings)
    entry = scene.entry("a")
    assert scene.names() == ["a"]
    assert (entry.needs_trust, entry.client_approval) == (True, "folder not trusted in Gemini CLI")
    assert (entry.launch.transport, entry.launch.transport_declared) == (Transport.HTTP, True)


def test_geminis_longest_trust_rule_decides(scene):
    scene.write("app/.gemini/settings.json", servers(a=DEMO))
    rules = {str(scene.home): "TRUST_FOLDER"}
    scene.write(".gemini/trustedFolders.json", rules)
    assert scene.entry("a").client_approval == "folder trusted in Gemini CLI"
    scene.write(".gemini/trustedFolders.json", {**rules, str(scene.app): "DO_NOT_TRUST"})
    assert scene.entry("a").client_approval == "folder not trusted in Gemini CLI"


def test_a_gemini_extension_knows_its_folder_and_its_switch(scene):
    raw = {"command": "node", "args": ["${extensionPath}${/}main.js"]}
    manifest = scene.write(f"{EXTENSIONS}/notes/gemini-extension.json", servers(a=raw))
    assert scene.entry("a").launch.args == (f"{manifest.parent}/main.js",)
    for folder, off in ((scene.app, set()), (scene.home, {"a"})):
        rules = {"notes": {"overrides": [f"!{folder}/*"]}}
        scene.write(f"{EXTENSIONS}/extension-enablement.json", rules)
        assert scene.disabled() == off


def test_an_extension_linked_from_a_project_needs_trust(scene):
    scene.write("app/gemini-extension.json", servers(a=DEMO))
    link = {"type": "link", "source": str(scene.app)}
    scene.write(f"{EXTENSIONS}/notes/.gemini-extension-install.json", link)
    assert scene.entry("a").needs_trust


def test_copilot_is_said_to_ignore_its_file_beside_the_shared_one(scene):
    scene.write("app/.github/mcp.json", servers(a={**DEMO, "type": "local", "tools": ["*"]}))
    assert scene.entry("a").warnings == ()
    scene.write("app/.mcp.json", servers())
    assert "ignores this file" in scene.entry("a").warnings[0]


def test_an_opencode_project_switches_a_users_server_off_for_itself(scene):
    raw = {"type": "local", "command": ["demo", "x"], "environment": {"A": "b"}}
    scene.write(".config/opencode/opencode.jsonc", {"$schema": "x", "mcp": {"a": raw}})
    scene.write("app/opencode.json", {"mcp": {"a": {"enabled": False}}})
    user, project = scene.entry("a", "opencode_user"), scene.entry("a", "opencode_project")
    assert (user.launch.args, user.launch.env, user.disabled) == (("x",), {"A": "b"}, False)
    assert (project.declared.command, project.disabled, project.warnings) == ("demo", True, ())


def test_zed_has_an_older_form_and_servers_of_extensions(scene):
    entries = {"old": {"command": {"path": "demo", "args": ["x"]}}, "extension": {"settings": {}}}
    scene.write(".config/zed/settings.json", {"theme": "One", "context_servers": entries})
    assert (scene.entry("old").launch.command, scene.entry("old").launch.args) == ("demo", ("x",))
    assert scene.entry("extension").blocker.status is ProbeStatus.SKIPPED


def test_continue_has_a_list_with_secrets_and_hub_blocks(scene):
    scene.set_variables(KEY="k")
    scene.write(
        ".continue/config.yaml",
        """
        mcpServers:
          - name: My notes
            command: demo
            args: [on, 1.10, "0755"]
            env:
              KEY: ${{ secrets.KEY }}
          - uses: acme/search
        """,
    )
    launch = scene.entry("My notes").launch
    assert (launch.args, launch.env) == (("on", "1.10", "0755"), {"KEY": "k"})
    assert scene.entry("acme/search").blocker.status is ProbeStatus.SKIPPED


def test_gooses_built_in_extensions_are_no_servers(scene):
    file = scene.write(
        ".config/goose/config.yaml",
        f"""
        extensions:
          developer: {{type: builtin, enabled: true}}
          web: {{type: streamable_http, uri: "{WEB}", enabled: false}}
          keyed: {{type: stdio, cmd: demo, envs: {{A: b}}, env_keys: [KEY]}}
        """,
    )
    assert scene.source(file).server_ids == ("web", "keyed")
    assert (scene.entry("web").launch.url, scene.disabled()) == (WEB, {"web"})
    assert scene.entry("keyed").missing_variables == ("KEY",)


@pytest.mark.parametrize(
    "path", [".codeium/windsurf/mcp_config.json", ".gemini/config/mcp_config.json"]
)
def test_a_server_url_is_an_address(scene, path):
    entry = scene.only(path, {"serverUrl": WEB, "disabled": True})
    assert (entry.launch.url, entry.disabled, entry.warnings) == (WEB, True, ())
