"""A first `tooldexd run` shows progress, and ends with the steps that its real state calls for."""

import os
import pty
import re
import select

from tests.support.daemons import BIN, command, write_config
from tests.support.mocks import tool
from tests.support.releases import POISON
from tests.support.waiting import eventually


def steps(daemon):
    """Return the two steps that end the banner."""
    return eventually(lambda: re.search(r"  Next +(.+)\n  Then +(.+)\n", daemon.output)).groups()


def with_programs(monkeypatch, folder, *names):
    for name in names:
        (folder / name).touch(mode=0o700)
    monkeypatch.setenv("PATH", str(folder))


def test_an_empty_home_is_told_to_add_a_server_and_where_tooldexctl_is(
    run_daemon, monkeypatch, tmp_path
):
    with_programs(monkeypatch, tmp_path, "systemctl", "launchctl")
    daemon = run_daemon()
    first, second = steps(daemon)
    assert first.startswith("Add an MCP server")
    assert second.startswith("`tooldexctl install`")
    eventually(lambda: f"not on your PATH. It is {BIN / 'tooldexctl'}" in daemon.output)


def test_what_fails_comes_first_and_then_what_waits_for_trust(home, mock, run_daemon):
    write_config(home / ".claude.json", {"notes": mock("notes"), "down": mock("down", crash=True)})
    write_config(home / "webapp/.mcp.json", {"team": mock("team")})
    first, second = steps(run_daemon(cwd="webapp"))
    assert first.startswith("claude_code_user:down: The server exited")
    assert "`tooldexctl trust team`" in second


def test_a_poisoned_tool_is_not_passed_over(home, mock, run_daemon):
    write_config(home / ".claude.json", {"notes": mock("notes", [tool("search", POISON)])})
    assert "`tooldexctl findings`" in steps(run_daemon())[0]


def test_with_nothing_wrong_it_offers_only_what_can_be_set_up_here(
    home, mock, run_daemon, monkeypatch, tmp_path
):
    with_programs(monkeypatch, tmp_path, "tooldexctl")
    write_config(home / ".claude.json", {"notes": mock("notes")})
    run_daemon()
    # The first may have ended its banner before the findings were ready.
    said = eventually(lambda: re.search("Next +`.*", command("tooldexd", "run").stdout, re.S))[0]
    assert re.findall("`tooldexctl (.+?)`", said) == ["guard install", "open"]
    assert "Claude Code" in said
    assert "PATH" not in said


def test_a_log_and_a_terminal_are_told_which_server_is_slow(home, mock, run_daemon, monkeypatch):
    write_config(home / ".claude.json", {"notes": mock("notes"), "slow": mock("slow", hang=True)})
    waiting = "Waiting for 1 server: claude_code_user:slow"
    piped = run_daemon("--timeout", 600, wait=False)
    eventually(lambda: waiting in piped.output)
    piped.stop()
    assert "\x1b" not in piped.output

    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    run_daemon("--timeout", 600, stderr=terminal, wait=False)
    shown = bytearray()

    def has_redrawn():
        shown.extend(os.read(screen, 4096) if select.select([screen], [], [], 0)[0] else b"")
        return f"\r\x1b[K{waiting}".encode() in shown

    eventually(has_redrawn)
