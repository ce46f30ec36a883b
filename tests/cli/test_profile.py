"""The forms that probe run as processes, since they set signal handlers."""

import json
import os
import signal
import subprocess

import pytest

from tests.support.daemons import BIN, command
from tests.support.mocks import tool
from tests.support.waiting import eventually

SECRET = "correct-horse-battery"


def argv_of(server):
    return [server.entry["command"], *server.entry["args"]]


def test_a_command_is_profiled_with_no_daemon_and_no_secret(home, mock):
    tools = [tool("b", f"Uses {SECRET}."), tool("a")]
    server = mock("paged", tools, page_size=1)
    flags = ["--env", "API_TOKEN", "--env", "REGION=eu"]
    done = command(
        "tooldexctl",
        *["profile", *flags, "--", *argv_of(server), "--api-key", SECRET, "--json"],
        env={**os.environ, "API_TOKEN": SECRET, "UNASKED": "1"},
    )
    assert (done.returncode, done.stdout) == (0, "Wrote 2 tools to mcp-tool-profile.json.\n")
    text = (home / "mcp-tool-profile.json").read_text()
    profile = json.loads(text)
    assert SECRET not in text
    assert profile["launchCommand"].endswith("--api-key *** --json")
    assert (profile["pageCount"], [t["name"] for t in profile["tools"]]) == (2, ["b", "a"])
    assert profile["accessContext"]["credentials"] == ["API_TOKEN"]
    env = server.launches[0]["env"]
    assert (env["API_TOKEN"], env["REGION"], env.get("UNASKED")) == (SECRET, "eu", None)
    assert [path.name for path in home.iterdir()] == ["mcp-tool-profile.json"]


def test_a_url_is_profiled_with_its_headers(mock):
    server = mock("remote", require_headers={"Authorization": f"Bearer {SECRET}"})
    with server.http() as url:
        refused = command("tooldexctl", "profile", "--url", url)
        header = f"Authorization: Bearer {SECRET}"
        done = command("tooldexctl", "profile", "--url", url, "--header", header, "--output", "-")
    assert refused.returncode == 1
    assert "--header" in refused.stderr
    profile = json.loads(done.stdout)
    assert (profile["url"], profile["transport"], profile["toolCount"]) == (url, "http", 1)
    assert SECRET not in done.stdout


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"crash": True, "echo_env": True}, "exited with code 1"),
        ({"hang": True}, "--timeout"),
        ({"page_size": 1, "fail_page": 2}, "protocol_error"),
    ],
)
def test_a_failed_listing_leaves_an_earlier_file_alone(home, mock, fault, words):
    server = mock("bad", [tool("a"), tool("b")], **fault)
    (home / "out.json").write_text("earlier")
    timeout = 0.2 if "hang" in fault else 60
    flags = ["-o", "out.json", "--timeout", timeout, "--env", f"API_TOKEN={SECRET}"]
    done = command("tooldexctl", "profile", *flags, "--", *argv_of(server))
    assert (done.returncode, done.stdout) == (1, "")
    assert words in done.stderr
    assert SECRET not in done.stderr
    assert {path.name: path.read_text() for path in home.iterdir()} == {"out.json": "earlier"}


def test_ctrl_c_leaves_no_server_running(mock):
    server = mock("slow", hang=True)
    argv = [BIN / "tooldexctl", "profile", "--timeout", "60", "--", *argv_of(server)]
    with subprocess.Popen(argv, stderr=subprocess.PIPE) as process:
        eventually(server.alive)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b""
    assert (process.returncode, server.alive()) == (130, [])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "Give one SERVER"),
        ("npx some-server", "a command after --"),
        ("x --url http://127.0.0.1/", "Give one SERVER"),
        ("--url example", "http or https"),
        (f"--url http://127.0.0.1/ --header {SECRET}", "'Name: value'"),
        ("x --header a:b", "--header cannot be used without --url"),
        ("--env UNSET -- true", "no such variable"),
        ("--timeout 0 -- true", "above 0"),
        ("--at 7d -- true", "--at cannot"),
        ("-o nowhere/out.json -- true", "no folder nowhere"),
        ("-o . -- true", "is a folder"),
    ],
)
def test_wrong_use_is_named_before_anything_starts(ctl, line, words):
    error = ctl.error("profile", *line.split())
    assert words in error
    assert SECRET not in error
