import json
import os
import sqlite3
from contextlib import closing

import pytest

from tests.support.daemons import command, write_config
from tooldexd.folders import locate_folders
from tooldexd.service.checks import check_daemon, check_database
from tooldexd.store.store import Store


def problems():
    ran = command("tooldexctl", "doctor", "--json")
    found = [check for check in json.loads(ran.stdout)["checks"] if check["status"] == "problem"]
    assert ran.returncode == bool(found)
    assert all(check["fix"] for check in found)
    output = {}
    for check in found:
        output[check["name"]] = f"{output.get(check['name'], '')} {check['message']} {check['fix']}"
    return output


@pytest.fixture
def folders():
    found = locate_folders(os.environ)
    found.settings.mkdir(parents=True)
    return found


def test_it_sees_what_the_service_lacks_though_the_shell_has_it(home, stand_ins, monkeypatch):
    monkeypatch.setenv("TOOLDEX_PORT", "0")
    assert command("tooldexctl", "install", "--yes").returncode == 0
    (home / "later").mkdir()
    (home / "later/runner").touch(0o755)
    monkeypatch.setenv("PATH", f"{stand_ins.programs}:{home / 'later'}")
    monkeypatch.setenv("NOTES_TOKEN", "opensesame42")
    servers = {
        "a": {"command": "runner"},
        "b": {"command": "absent"},
        "c": {"command": "runner", "env": {"T": "${NOTES_TOKEN}"}},
    }
    write_config(home / ".cursor/mcp.json", servers)
    found = problems()
    assert found.keys() == {"programs", "variables"}
    assert "on this shell's PATH, but not on the daemon's" in found["programs"]
    assert "`absent`, which cursor_user:b runs, is not installed" in found["programs"]
    assert "NOTES_TOKEN" in found["variables"]

    del servers["b"]
    write_config(home / ".cursor/mcp.json", servers)
    assert command("tooldexctl", "install", "--yes", "--copy-variables").returncode == 0
    assert problems() == {}

    command("tooldexctl", "stop")
    monkeypatch.setenv("TOOLDEX_STATE_DIR", str(home / "moved"))
    found = problems()
    assert "is stopped" in found["service"]
    assert "other folders" in found["service"]


def test_it_finds_broken_files_and_open_secrets_with_no_daemon(home, folders):
    (home / ".claude.json").write_text('{"mcpServers": {')
    folders.settings_file.write_text('notify_urls = ["json://hooks.test/secret"]')
    folders.env_file.write_text("A=1\n")
    for file in (folders.settings_file, folders.env_file):
        file.chmod(0o644)
    found = problems()
    assert found.keys() == {"daemon", "files", "permissions"}
    assert ".claude.json" in found["files"]
    assert found["permissions"].count("chmod 600") == 2
    assert not folders.state.exists()


def test_in_words_each_problem_is_followed_by_its_fix():
    lines = command("tooldexctl", "doctor").stdout.splitlines()
    [at] = [number for number, line in enumerate(lines) if line.startswith("problem")]
    assert "No daemon answers" in lines[at]
    assert lines[at + 1].strip() == "Start one with `tooldexd run`."
    assert lines[-1] == "Found 1 problem."


@pytest.mark.parametrize("settings", ["", "not TOML", "port = 'x'"])
def test_one_broken_part_does_not_hide_another(folders, settings):
    folders.settings_file.write_text(settings)
    folders.state.mkdir(mode=0o700, parents=True)
    folders.database.write_bytes(b"no database" * 1000)
    found = problems()
    assert "damaged" in found["database"]
    assert ("settings" in found) == bool(settings)


def test_a_database_of_a_newer_release_asks_for_an_upgrade(home):
    Store(home / "db").close()
    assert [check.status for check in check_database(home / "db")] == ["ok"]
    with closing(sqlite3.connect(home / "db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    assert [check.fix for check in check_database(home / "db")] == ["Upgrade tooldexd."]


def test_an_older_daemon_and_its_own_troubles_are_problems():
    daemon = {"version": "0.0.1", "paused": False, "problems": ["Files cannot be watched."]}
    version, health = check_daemon(daemon, installed=True, is_service=True)
    assert (version.status, version.fix) == ("problem", "Run `tooldexctl restart`.")
    assert (health.status, health.message) == ("problem", "Files cannot be watched.")


def test_a_file_that_its_client_skips_is_a_problem(home):
    (home / ".claude.json").write_text('{"mcpServers": {"it": {"command": "true"}}}')
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"permissions": {"deny": ["mcp__it",]}}')
    found = problems()["files"]
    for words in (".claude/settings.json", "claude_code skips", "trailing commas", "its rules"):
        assert words in found
