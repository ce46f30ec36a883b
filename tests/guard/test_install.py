"""`guard install` and `uninstall` edit only what is theirs, and `guard status` tells the truth."""

import json
import os
import shutil
import subprocess

import pytest

from tests.guard.clients import CLAUDE, CODEX, COPILOT, CURSOR, EVERY, GEMINI, OPENCODE, decision_in
from tests.support import needs
from tests.support.daemons import write_config
from tooldexd.cli.guard_edits import own_program
from tooldexd.model.source import Roots

NODE = shutil.which("node")
OTHER = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}'
SETTINGS = {
    "other hooks": f'{{\n  "hooks": {{\n    "BeforeTool": [\n      {OTHER}\n    ]\n  }}\n}}\n',
    "comments": '// Mine.\n{\n\t"theme": "dark" // At night, }\n\t/* "x": 1, */\n}\n',
    "trailing commas": f'{{\n  "hooks": {{"BeforeTool": [{OTHER},],}},\n}}\n',
    "Windows": '\ufeff{\r\n    "name": "Zoë"\r\n}\r\n',
    "one line": '{"a":{"hooks":1},"b":[1.10,true]}',
    "empty tables": '{"hooks": {"BeforeTool": []}}',
    "empty": "{}",
}


def files(home):
    found = (path for path in home.rglob("*") if path.is_file() and "tooldexd/" not in str(path))
    return {str(path.relative_to(home)): path.read_bytes() for path in found}


def status(ctl, client):
    return next(c for c in ctl.json("guard", "status")["clients"] if c["client"] == client.id)


def installed_command(home, client):
    hooks = json.loads((home / client.hooks).read_text())["hooks"]
    item = next(iter(hooks.values()))[-1]
    hook = item.get("hooks", [item])[0]
    return hook.get("command") or hook["bash"]


def test_install_is_safe_to_repeat_and_uninstall_leaves_what_was_there(home, notes, ctl):
    for client in EVERY:
        client.configure({"notes": notes})
    before = files(home)
    assert ctl.text("guard", "install", "--print").count("guard hook") == 11
    assert ("--yes" in ctl("guard", "install", code=2).stderr, files(home)) == (True, before)
    ctl("guard", "install", "--yes")
    installed = files(home)
    assert installed.keys() == before.keys() | {client.hooks for client in EVERY}
    assert ctl.text("guard", "install").count("installed already") == 6
    assert files(home) == installed
    ctl("guard", "uninstall", "--yes")
    assert files(home) == before
    assert ctl.text("guard", "uninstall") == "The guard is not installed.\n"


@pytest.mark.parametrize("text", SETTINGS.values(), ids=SETTINGS)
def test_a_file_is_restored_to_the_byte(home, ctl, text):
    real, link = home / "dotfiles.json", home / GEMINI.hooks
    link.parent.mkdir()
    link.symlink_to(real)
    real.write_bytes(text.encode())
    real.chmod(0o640)
    ctl("guard", "install", "--yes")
    assert "does not answer" in status(ctl, GEMINI)["problem"]
    assert (b"\r\n" in real.read_bytes()) == ("\r\n" in text)
    ctl("guard", "uninstall", "--yes")
    assert real.read_bytes().decode() == text
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "ends too early"),
        (b"[]", "no table"),
        (b"null", "no table"),
        (b'{"hooks": []}', "not a table"),
        (b'{"hooks": {"PreToolUse": {}}}', "not a table"),
        ("{}".encode("utf-16"), "not in UTF-8"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_and_the_others_are_done(home, ctl, content, cause):
    (home / ".claude").mkdir()
    (home / CLAUDE.hooks).write_bytes(content)
    shown = ctl.text("guard", "install", "claude_code", "cursor", "--yes", code=1)
    assert (cause in shown, "guard hook claude_code" in shown) == (True, True)
    assert (home / CLAUDE.hooks).read_bytes() == content
    ctl("guard", "uninstall", "--yes")
    assert not (home / CURSOR.hooks).exists()


@pytest.mark.slow
def test_it_asks_first(home, on_terminal):
    assert on_terminal("guard", "install", "codex", answer="n")[0] == 1
    assert not (home / CODEX.hooks).exists()
    assert on_terminal("guard", "install", "codex", answer="y")[0] == 0
    assert (home / CODEX.hooks).exists()


@pytest.mark.parametrize(("client", "placeholder"), [(CLAUDE, []), (CODEX, [{"hooks": []}])])
def test_hooks_that_were_added_since_stay_and_keep_codexs_trust(home, ctl, client, placeholder):
    ctl("guard", "install", client.id, "--yes")
    path, other = home / client.hooks, json.loads(OTHER)
    data = json.loads(path.read_text())
    data["hooks"]["PreToolUse"].append(other)
    data["hooks"]["SessionStart"][0]["hooks"] += other["hooks"]
    path.write_text(json.dumps(data))
    ctl("guard", "uninstall", "--yes")
    assert json.loads(path.read_text())["hooks"] == {
        "PreToolUse": [*placeholder, other],
        "SessionStart": [{"hooks": other["hooks"]}],
    }


def test_hooks_in_a_file_that_cannot_be_read_are_not_called_gone(home, ctl):
    ctl("guard", "install", "cursor", "--yes")
    (home / CURSOR.hooks).chmod(0)
    as_user = [needs.program("setpriv"), "--bounding-set=-all"] if os.geteuid() == 0 else []
    command = [*as_user, own_program(), "guard", "uninstall", "--yes"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "was not edited" in done.stdout) == (1, True), done
    (home / CURSOR.hooks).chmod(0o600)
    ctl("guard", "uninstall", "--yes")
    assert not (home / CURSOR.hooks).exists()


def test_removing_the_service_removes_the_hooks(home, ctl):
    ctl("guard", "install", "cursor", "opencode", "--yes")
    assert ctl.text("uninstall").count("Deleted") == 2
    assert files(home) == {}


def test_the_command_needs_no_environment_and_survives_a_deleted_program(
    home, notes, tmp_path, monkeypatch, start_daemon, ctl
):
    monkeypatch.setenv("TOOLDEX_STATE_DIR", str(tmp_path / "it's moved"))
    COPILOT.configure({"notes": notes})
    start_daemon().post("/api/servers/notes/block")
    ctl("guard", "install", "--yes")
    command, call = installed_command(home, COPILOT), COPILOT.call("notes", "search")
    assert decision_in(COPILOT.run(call, command, env={"HOME": str(home)})) == "deny"

    path = home / COPILOT.hooks
    path.write_text(path.read_text().replace("/tooldexctl", "/gone/tooldexctl"))
    assert subprocess.run(installed_command(home, COPILOT), shell=True).returncode == 0
    assert "which is gone" in status(ctl, COPILOT)["problem"]
    ctl("guard", "install", "--yes")
    assert (status(ctl, COPILOT)["in_force"], path.read_text().count("guard hook")) == (True, 2)


def test_a_state_folder_that_moves_later_is_still_found(home, notes, start_daemon, ctl):
    CODEX.configure({"notes": notes})
    ctl("guard", "install", "--yes")
    settings = home / ".config/tooldexd/config.toml"
    settings.parent.mkdir(parents=True)
    settings.write_text('state_dir = "~/elsewhere"')
    start_daemon().post("/api/servers/notes/block")
    command = installed_command(home, CODEX)
    assert decision_in(CODEX.run(CODEX.call("notes", "search"), command)) == "deny"


def test_opencodes_plugin_throws_for_a_held_tool_only(home, notes, start_daemon, ctl):
    OPENCODE.configure({"notes": notes})
    start_daemon().post("/api/servers/notes/block", {"tool": "create"})
    ctl("guard", "install", "--yes")
    shutil.copy(home / OPENCODE.hooks, home / "plugin.mjs")
    script = """
        const { TooldexdGuard } = await import("./plugin.mjs");
        const before = (await TooldexdGuard({ directory: "/" }))["tool.execute.before"];
        for (const tool of ["bash", "notes_search", "notes_create"])
          console.log(await before({ tool }).then(() => "runs", (error) => error.message));
    """
    argv = [NODE or needs.program("node"), "--input-type=module", "-e", script]
    lines = subprocess.run(argv, cwd=home, capture_output=True, text=True).stdout.splitlines()
    assert [line[:16] for line in lines] == ["runs", "runs", "tooldexd refuses"]


@pytest.mark.parametrize(
    ("client", "file", "text", "cause"),
    [
        (CLAUDE, CLAUDE.hooks, '{"disableAllHooks": true}', "disableAllHooks"),
        (CLAUDE, CLAUDE.hooks, "{} // A comment.", "skips"),
        (
            CLAUDE,
            "/etc/claude-code/managed-settings.json",
            '{"allowManagedHooksOnly": true}',
            "allowManaged",
        ),
        (CODEX, CODEX.config, "", "trust it"),
        (CODEX, CODEX.config, "[features]\nhooks = false", "features.hooks"),
        (CODEX, "/etc/codex/requirements.toml", "allow_managed_hooks_only = true", "managed"),
        (GEMINI, GEMINI.hooks, '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
        (GEMINI, GEMINI.hooks, '{"hooksConfig": {"disabled": ["tooldexd"]}}', "disabled"),
        (COPILOT, ".copilot/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
    ],
)
def test_a_hook_that_its_client_would_not_run_is_not_in_force(
    home, start_daemon, ctl, client, file, text, cause
):
    path = home / (os.environ["TOOLDEX_SYSTEM_ROOT"] + file if file[0] == "/" else file)
    path.parent.mkdir(parents=True)
    path.write_text(text)
    start_daemon()
    ctl("guard", "install", client.id, "--yes")
    found = status(ctl, client)
    assert (found["installed"], found["in_force"], cause in found["problem"]) == (True, False, True)
    checks = ctl.json("doctor", code=1)["checks"]
    assert ("problem", found["problem"]) in [(each["status"], each["fix"]) for each in checks]


@pytest.mark.parametrize(("text", "cause"), [("{}", "are gone"), ("{}}", "cannot be read")])
def test_losing_the_hooks_is_a_problem_until_they_are_uninstalled(
    home, notes, start_daemon, ctl, text, cause
):
    CLAUDE.configure({"notes": notes})
    start_daemon()
    ctl("guard", "install", "claude", "--yes")
    (home / CLAUDE.hooks).write_text(text)
    for shown in (ctl.text("status"), ctl.text("doctor", code=1), ctl.text("block", "notes")):
        assert cause in shown
    ctl("guard", "uninstall")
    assert ctl.json("status")["guard"] is None


def test_a_key_that_the_hooks_needed_goes_with_them(home, ctl):
    path = write_config(home / CURSOR.hooks, {"stop": [{"command": "lint"}]}, "hooks")
    before = path.read_text()
    ctl("guard", "install", "--yes")
    ctl("guard", "uninstall", "--yes")
    assert path.read_text() == before


def test_a_project_that_switches_hooks_off_is_named(home, notes, start_daemon, ctl):
    CLAUDE.configure({"notes": notes})
    write_config(home / "app/.claude/settings.json", {}, disableAllHooks=True)
    start_daemon(Roots(projects=(home / "app",)))
    assert f"Not in {home / 'app'}: `disableAllHooks`" in ctl.text("guard", "install", "--yes")
    assert str(home / "app") in ctl.json("block", "notes")["warnings"][0]


def test_cursors_hook_is_marked_as_not_run(start_daemon, ctl):
    start_daemon()
    assert "in force  (not run against" in ctl.text("guard", "install", "cursor", "--yes")
