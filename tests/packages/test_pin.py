"""`pin` edits the clients' files, and the real runners then take the pinned release."""

import json
import stat

import pytest

from tests.support.daemons import write_config
from tests.support.runners import NAME
from tests.support.waiting import eventually
from tooldexd.model.source import Roots

LATEST = f"{NAME}@latest"


@pytest.fixture
def upgraded(notes, runners, start_daemon):
    """v1 was 1.0.0 and then 1.0.1, and v2 is 2.0.0, a day apart."""
    daemon = start_daemon()
    for version, tool in (("1.0.1", "search"), ("2.0.0", "other")):
        daemon.pass_time(days=1)
        runners.publish(version, tool)
        daemon.rescan()
    return daemon


def test_to_takes_a_version_a_release_or_a_time(upgraded, ctl, home):
    before = (home / ".cursor/mcp.json").read_bytes()
    assert ctl.json("pin", "notes")["new_spec"] == f"{NAME}==2.0.0"
    found = {"v1": "1.0.0", "2": "2.0.0", "1.0.1": "1.0.1", "v1.0.1": "1.0.1", "12h": "1.0.1"}
    for to, version in found.items():
        assert ctl.json("pin", "notes", "--to", to)["version"] == version, to
    assert "never run that release" in ctl.text("pin", "notes", "--to", "0.9")
    errors = {
        "v7": "no version 7",
        "30d": "is not known",
        "latest": "no exact",
        "1.0; rm": "no exact",
    }
    for to, error in errors.items():
        assert error in ctl.error("pin", "notes", "--to", to, "--write", "--yes"), to
    assert "no terminal" in ctl("pin", "notes", "--write", code=2).stderr
    assert "without --write" in ctl.error("pin", "notes", "--yes")
    assert upgraded.anonymous.get("/api/servers/notes/pin").status_code == 401
    assert (home / ".cursor/mcp.json").read_bytes() == before


def test_it_asks_and_then_goes_back(upgraded, on_terminal, home):
    path = home / ".cursor/mcp.json"
    before = path.read_text()
    code, shown = on_terminal("pin", "notes", "--to", "v1", "--write", answer="n")
    assert (code, path.read_text()) == (1, before)
    assert f"+ {NAME}==1.0.0" in shown
    assert "A pin does not fix dependencies" in shown

    assert on_terminal("pin", "notes", "--to", "v1", "--write", answer="y")[0] == 0
    assert upgraded.wait_for("notes", version=3)["package"]["version"] == "1.0.0"
    (backup,) = (home / ".local/state/tooldexd/backups").iterdir()
    assert (backup.read_text(), stat.S_IMODE(backup.stat().st_mode)) == (before, 0o600)
    assert "launch_changed" not in [a["kind"] for a in upgraded.get("/api/status")["attention"]]


def test_every_file_with_that_launch_gets_only_that_value_changed(
    runners, home, project, start_daemon, ctl
):
    runners.publish("1.0.0")
    env = json.dumps(runners.env)
    pairs = ", ".join(f"{name} = {json.dumps(value)}" for name, value in runners.env.items())
    files = {
        home / ".cursor/mcp.json": f'// {LATEST}\r\n{{"mcpServers": {{\r\n'
        f'"notes": {{"command": "uvx", "args": ["SPEC",], "env": {env}}}, /* {LATEST} */\r\n'
        f'"other": {{"command": "uvx", "args": ["{LATEST}", "-x"], "disabled": true}}}}}}',
        home / ".codex/config.toml": f"# {LATEST}\n[mcp_servers.n]\ncommand = 'uvx'\n"
        f"args = [\n  'SPEC', # why\n]\nenv = {{ {pairs} }}\n",
        home / ".config/goose/config.yaml": f"extensions:\n  n:\n    name: n  # {LATEST}\n"
        f"    type: stdio\n    enabled: true\n    cmd: uvx\n    args:\n    - SPEC\n"
        f"    envs: {env}\n",
        home / ".config/opencode/opencode.json": '{"mcp": {"n": {"type": "local", '
        f'"command": ["uvx", "SPEC"], "environment": {env}}}}}}}',
        project / ".mcp.json": '{"mcpServers": {"n": {"command": "uvx", "args": ["SPEC"]}}}',
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.replace("SPEC", LATEST).encode())
    start_daemon(Roots(projects=(project,)))
    shown = ctl.text("pin", "notes", "--write", "--yes")
    for path, text in files.items():
        assert path.read_bytes() == text.replace("SPEC", f"{NAME}==1.0.0").encode()
    assert "stay as they are: cursor_user:other" in shown
    assert "tooldexctl trust" in shown
    assert "already pinned" in ctl.text("pin", "notes", "--write")


def test_a_file_that_is_refused_leaves_the_others_edited(notes, home, start_daemon, ctl, tmp_path):
    managed = write_config(tmp_path / "system/etc/claude-code/managed-mcp.json", {"n": notes})
    start_daemon()
    reply = ctl.json("pin", "notes", "--write", "--yes", code=1)
    assert [(edit["written"], edit["refusal"]) for edit in reply["edits"]] == [
        (True, None),
        (False, "it is an administrator's file"),
    ]
    assert LATEST in managed.read_text()


@pytest.mark.parametrize(
    "line",
    [
        ["npx", "-y", LATEST],
        ["uvx", "--from", LATEST, NAME],
        ["sh", "-c", f"uvx {LATEST}"],
        ["npx", "-y", "-p", LATEST, "-c", f"{NAME} --stdio"],
    ],
    ids=["npx", "uvx", "script", "call"],
)
def test_with_dependencies_holds_those_back(runners, configure, start_daemon, ctl, line):
    runners.publish_library("markup", "3.0.0")
    runners.publish("1.0.0", requires=["markup"])
    configure(notes=runners.entry(*line))
    daemon = start_daemon()
    runners.publish_library("markup", "3.1.0", days_old=-1)
    assert f"`{ctl.json('pin', 'notes')['dependency_flag']}`" in ctl.text("pin", "notes")
    ctl("pin", "notes", "--with-dependencies", "--write", "--yes")
    eventually(lambda: len(runners.starts) == 2)
    daemon.settle()
    assert [use["version"] for use in ctl.json("packages", "markup")["packages"]] == ["3.0.0"]
    assert daemon.get("/api/status")["attention"] == []
    assert "already pinned" in ctl.text("pin", "notes", "--with-dependencies")


def test_an_upgrade_that_breaks_a_server_leads_back(notes, runners, start_daemon, ctl):
    daemon = start_daemon()
    runners.publish("2.0.0", crash=True)
    runners.run("uvx", "--from", LATEST, "python", "-c", "")
    hint = daemon.wait_for("notes", probe_status="connection_failed")["probe_hint"]
    assert f"({NAME} 1.0.0 -> 2.0.0). To go back: `tooldexctl pin notes --to 1.0.0`." in hint
    assert "Pin it to" not in ctl.text("findings")
    daemon.settle()
    assert len(daemon.get("/api/servers/notes/probes")["probes"]) == 2


def test_a_pin_is_changed_in_a_linked_file_once_and_no_secret_is_sent(
    runners, configure, start_daemon, ctl, home
):
    runners.publish("11.0.0")
    script = f"API_KEY=sk-not-a-real-key-4711 exec uvx {NAME}==11.0.0 # {NAME}==11.0.0"
    path = configure(notes=runners.entry("sh", "-c", script))
    (home / ".claude.json").symlink_to(path)
    daemon = start_daemon()
    assert "4711" not in json.dumps(daemon.get("/api/servers/cursor:notes/pin"))
    reply = ctl.json("pin", "cursor:notes", "--to", "1.0.0", "--write", "--yes")
    assert [len(edit["server_ids"]) for edit in reply["edits"]] == [2]
    assert script.replace("==11", "==1", 1) in path.read_text()


def test_an_entry_with_nothing_to_pin_says_what_to_do(runners, configure, start_daemon, ctl, home):
    runners.publish("1.0.0")
    runners.run("uv", "tool", "install", NAME)
    local = runners.entry("uvx", "--from", "git+file:///none", NAME) | {"disabled": True}
    configure(tool=runners.entry(str(home / ".local/bin" / NAME)), local=local)
    start_daemon()
    assert f"pip install {NAME}==VERSION" in ctl.error("pin", "tool")
    assert "a repository" in ctl.error("pin", "local")
