"""Tests that hints name the exact file, and that their steps work."""

import os
import re

import pytest

from tests.support.daemons import write_config
from tooldexd.folders import default_folders, setting_place


@pytest.fixture
def folders(home):
    folders = default_folders(os.environ)
    folders.settings.mkdir(parents=True, exist_ok=True)
    return folders


def test_hints_name_the_files_in_use(home, folders, mock, start_daemon):
    folders.env_file.write_text("XDG_CONFIG_HOME=/elsewhere\nHTTP_PROXY=ftp://\n")
    folders.settings_file.write_text("[servers.slow]\ntimeout = 0.001\n")
    entries = {
        "unset": {"command": "true", "env": {"A": "${ABSENT}"}},
        "crashes": mock("crashes", crash=True),
        "slow": mock("slow"),
        "proxied": {"type": "http", "url": "http://mcp.invalid/mcp"},
    }
    write_config(home / ".claude.json", entries)
    daemon = start_daemon()
    hints = {name: daemon.server(name)["probe_hint"] for name in entries}
    assert hints["unset"] == f"Add a line `ABSENT=...` to {folders.env_file}."
    assert f"`pass_env` under `[servers.NAME]` in {folders.settings_file}," in hints["crashes"]
    assert f"`timeout` under `[servers.NAME]` in {folders.settings_file}," in hints["slow"]
    assert hints["proxied"].endswith(f"set such a variable in {folders.env_file}.")


@pytest.mark.parametrize(
    ("variables", "place"),
    [
        ({}, "`port` in /own/config.toml"),
        ({"TOOLDEX_PORT": "1"}, "TOOLDEX_PORT (in the environment or /own/env)"),
    ],
)
def test_a_setting_is_named_where_a_change_takes_effect(variables, place):
    assert setting_place("port", {"TOOLDEX_SETTINGS_DIR": "/own", **variables}) == place


@pytest.mark.parametrize("stderr", ["", "No key."])
def test_show_does_not_point_to_itself(ctl, home, start_daemon, stderr):
    entry = {"command": "sh", "args": ["-c", f"printf '{stderr}' >&2; exit 3"]}
    write_config(home / ".claude.json", {"my notes": entry})
    assert "`tooldexctl show " in start_daemon().server("my notes")["probe_hint"]
    shown = ctl.text("show", "my notes")
    assert "tooldexctl show" not in shown
    assert ("Its stderr, below," in shown) == bool(stderr)


@pytest.mark.parametrize(
    ("path", "key", "reference"),
    [
        (".config/Code/User/mcp.json", "servers", "${input:api-key}"),
        (".config/Code/User/mcp.json", "servers", "${API_KEY}"),
        (".claude.json", "mcpServers", "${input:path}"),
        (".config/Claude/claude_desktop_config.json", "mcpServers", "${input:api-key}"),
    ],
)
def test_the_step_for_a_reference_that_is_not_expanded_works(
    home, folders, notes, start_daemon, path, key, reference
):
    config = write_config(home / path, {"notes": notes.entry | {"env": {"KEY": reference}}}, key)
    daemon = start_daemon()
    hint = daemon.server("notes")["probe_hint"]
    step = re.search(r"replace `(.+?)` with `(.+?)`, and add a line `(\w+)=...` to (\S+)\. ", hint)
    old, new, variable, env_file = step.groups()
    assert (old, env_file) == (reference, str(folders.env_file))
    folders.env_file.write_text(f"{variable}=not-a-real-one\n")
    if "`config_files`" in hint:
        config, key = home / "copy.json", "mcpServers"
        folders.settings_file.write_text(f'config_files = ["{config}"]\n')
    write_config(config, {"notes": notes.entry | {"env": {"KEY": new}}}, key)
    daemon.restart()
    daemon.settle()
    statuses = {each["source_path"]: each["probe_status"] for each in daemon.servers().values()}
    assert statuses[str(config)] == "found"


def test_off_and_untrust_say_that_the_client_still_runs_it(ctl, home, notes, start_daemon):
    config = write_config(home / ".claude.json", {"notes": notes})
    write_config(home / ".kiro/settings/mcp.json", {"unused": notes.entry | {"disabled": True}})
    project = write_config(home / "webapp/.mcp.json", {"team": notes}).parent
    start_daemon()
    step = f"switch it off in the client, or remove it from {config}"
    note = f"Its client still runs it. To stop that, {step}."
    assert note not in ctl.text("show", "notes")
    assert note in ctl.text("mode", "notes", "off")
    assert note in ctl.text("show", "notes")
    assert "Its client" not in ctl.text("mode", "unused", "off")
    ctl("trust", "--project", project, "--yes")
    assert "Its client may still run it." in ctl.text("untrust", "team")
