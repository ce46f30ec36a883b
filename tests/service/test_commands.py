"""Tests the commands as a user types them, with the real daemon under fake managers."""

import json
import os
import pty

import pytest

from tests.support.daemons import Api, ProcessDaemon, command, write_config
from tests.support.waiting import eventually
from tooldexd.daemon_lock import find_daemon
from tooldexd.folders import locate_folders
from tooldexd.settings import read_env_file

SECRET = "opensesame42"
NEEDS_TOKEN = {"env": {"NOTES_TOKEN": "${NOTES_TOKEN}"}}


def ctl(*args, code=0, **options):
    ran = command("tooldexctl", *args, **options)
    assert ran.returncode == code, ran.stdout + ran.stderr
    return ran.stdout + ran.stderr


def answering(*answers, args=("install",), code=0):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, "".join(f"{answer}\n" for answer in answers).encode())
        return ctl(*args, stdin=terminal, code=code)
    finally:
        os.close(keyboard)
        os.close(terminal)


@pytest.fixture
def folders(monkeypatch):
    monkeypatch.setenv("TOOLDEX_PORT", "0")
    return locate_folders(os.environ)


@pytest.fixture
def notes(mock):
    return mock("notes")


@pytest.mark.parametrize("manager", ["systemd", "launchd"])
def test_a_service_from_install_to_uninstall(manager, home, notes, stand_ins, monkeypatch):
    monkeypatch.setenv("TOOLDEX_PORT", "0")
    monkeypatch.setenv("TOOLDEX_STATE_DIR", str(home / 'it\'s 100% "$HOME"'))
    folders = locate_folders(os.environ)
    # Found only on the shell's PATH, which the manager does not hand down.
    stand_ins.add_program("runner", 'exec "$@"')
    entry = {"command": "runner", "args": [notes.entry["command"], *notes.entry["args"]]}
    write_config(home / ".cursor/mcp.json", {"notes": entry})

    said = ctl("install", "--yes", "--manager", manager)
    daemon = Api().connect()
    assert "cursor_user:notes" in said
    assert "every day" in said
    assert daemon.url in said
    daemon.wait_for("notes", probe_status="found")
    daemon.disconnect()
    assert daemon.url in ctl("logs")
    assert json.loads(ctl("doctor", "--json"))["ok"]

    ctl("stop")
    assert find_daemon(folders) is None
    ctl("start")
    first = find_daemon(folders).pid
    ctl("restart")
    assert first != find_daemon(folders).pid == stand_ins.pid

    ctl("uninstall")
    assert stand_ins.pid is None
    assert folders.database.exists()
    assert not folders.env_file.exists()
    assert "not installed" in ctl("start", code=2)


def test_install_waits_for_the_first_scan_and_ends_with_what_to_do(home, folders, notes, mock):
    write_config(home / ".cursor/mcp.json", {"notes": notes, "down": mock("down", crash=True)})
    found, _, steps = ctl("install", "--yes").partition("  Found ")[2].partition("\n")
    assert "2 servers, 1 tool (1 not listed" in found
    assert steps.split()[:2] == ["Next", "cursor_user:down:"]
    assert "`tooldexctl install`" not in steps


def test_nothing_is_written_or_started_without_a_yes(home, folders, notes):
    write_config(home / ".cursor/mcp.json", {"notes": notes})
    assert "--yes" in ctl("install", code=2)
    assert "Nothing was installed" in answering("n", code=1)
    assert "run --service" in ctl("install", "--print", "--manager", "systemd")
    assert [path.name for path in home.iterdir()] == [".cursor"]
    assert notes.starts == 0


def test_a_needed_variable_is_copied_only_when_the_user_agrees(home, folders, notes, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", SECRET)
    monkeypatch.setenv("OTHER_TOKEN", "of no entry")
    lacking = notes.entry | {"env": {"A": "${NOWHERE}"}}
    write_config(home / ".cursor/mcp.json", {"notes": notes.entry | NEEDS_TOKEN, "b": lacking})
    said = ctl("install", "--yes")
    assert "Not copied: NOTES_TOKEN" in said
    assert "NOWHERE" in said
    assert SECRET not in folders.env_file.read_text()

    said = answering("y", "y")
    assert eventually(lambda: notes.launches)[0]["env"]["NOTES_TOKEN"] == SECRET
    assert "OTHER_TOKEN" not in read_env_file(folders)
    assert SECRET not in said + ctl("install", "--print")

    monkeypatch.setenv("NOTES_TOKEN", "rotated since")
    assert "Different in this shell" in answering("n", code=1)


def test_an_untrusted_entry_gets_no_variable_copied(home, folders, notes, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", SECRET)
    write_config(home / "clone/.mcp.json", {"notes": notes.entry | NEEDS_TOKEN})
    write_config(home / ".claude.json", {}, projects={str(home / "clone"): {}})
    assert "mcp_json_project:notes" in ctl("install", "--yes", "--copy-variables")
    assert SECRET not in folders.env_file.read_text()


def test_the_list_goes_by_the_settings_about_to_be_saved(home, folders, notes, monkeypatch):
    write_config(home / ".cursor/mcp.json", {"notes": notes})
    monkeypatch.setenv("TOOLDEX_NO_PROBE", "notes")
    assert "never" in ctl("install", "--yes")
    monkeypatch.delenv("TOOLDEX_NO_PROBE")
    assert "every day" in answering("n", code=1)


def test_the_service_takes_over_from_a_foreground_daemon(folders, stand_ins, tmp_path):
    foreground = ProcessDaemon(tmp_path / "log")
    try:
        assert "takes over" in ctl("install", "--yes")
    finally:
        foreground.stop()
    assert eventually(lambda: find_daemon(folders)).pid == stand_ins.pid


def test_a_mistake_in_the_settings_does_not_cost_the_running_service(folders, stand_ins):
    ctl("install", "--yes")
    pid = stand_ins.pid
    folders.settings_file.write_text("prot = 1\n")
    assert "Did you mean `port`" in ctl("restart", code=2)
    folders.settings_file.write_text('state_dir = "~/elsewhere"\n')
    assert "tooldexctl install" in ctl("restart", code=2)
    assert stand_ins.pid == pid
    folders.settings_file.write_text("not TOML")
    ctl("stop")
    assert stand_ins.pid is None

    folders.settings_file.unlink()
    folders.database.write_bytes(b"no database" * 1000)
    assert "tooldexctl logs" in ctl("start", code=3)
    assert "damaged" in ctl("logs")


def test_without_a_manager_install_points_to_the_foreground(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    assert "`tooldexd run`" in ctl("install", "--yes", code=2)
    assert not list(home.iterdir())


def test_notify_test_tells_of_each_channel(home, stand_ins, monkeypatch):
    assert "no channel" in ctl("notify-test", code=1)
    stand_ins.add_program("hook", 'read -r line; printf %s "$line" > got')
    monkeypatch.setenv("TOOLDEX_NOTIFY_COMMAND", "hook")
    assert "sent" in ctl("notify-test")
    assert "test" in json.loads((home / "got").read_text())["title"]
    monkeypatch.setenv("TOOLDEX_NOTIFY_URLS", "nonsense")
    rows = json.loads(ctl("notify-test", "--json", code=1))["channels"]
    assert {row["channel"]: row["sent"] for row in rows} == {
        "notify_urls #1": False,
        "notify_command": True,
    }
