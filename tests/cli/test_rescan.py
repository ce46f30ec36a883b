import os

import pytest

from tests.support.mocks import tool

NOTES = "claude_code_user:notes"


@pytest.fixture
def claude(tmp_path, monkeypatch):
    """A stand-in for the client, and the only one on the PATH. The file says that it was run."""
    program, asked = tmp_path / "bin/claude", tmp_path / "asked"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n: > '{asked}'\necho 'notes: x - ✔ Connected'\n")
    program.chmod(0o755)
    monkeypatch.setitem(os.environ, "PATH", str(program.parent))
    return asked


def test_a_rescan_tells_of_each_server_and_what_changed(ctl, daemon, notes):
    notes.set(tools=[tool("search")])
    probed, totals = ctl.text("rescan").splitlines()
    assert probed.startswith(f"{NOTES}  found  1 tool")
    assert probed.endswith("changed: `tooldexctl diff notes`")
    assert totals.endswith("1 server, 1 tool.")
    done = ctl.json("rescan")
    scan = daemon.get("/api/scans")["scans"][0]
    assert done == {"status": "ok", "servers": 1, "tools": 1, "scan_id": scan["id"], "gaps": []}
    assert ctl.json("rescan", "notes").items() >= {"status": "found", "changed": False}.items()


def test_a_terminal_sees_what_is_being_waited_for(daemon, on_terminal):
    assert f"0/1, waiting for {NOTES}" in on_terminal("rescan")[1]


def test_the_clients_are_asked_only_on_request(claude, ctl, daemon):
    ctl("rescan")
    assert not claude.exists()
    assert f"{NOTES}  Connected" in ctl.text("rescan", "--ask-clients")
    assert "Connected" in ctl.text("servers")
    assert "with one server" in ctl.error("rescan", "notes", "--ask-clients")


def test_a_client_that_would_start_a_manual_server_needs_consent(claude, ctl, daemon, on_terminal):
    daemon.set_mode("notes", "manual")
    assert "Not asked: claude_code" in ctl("rescan", "--ask-clients").stderr
    assert NOTES in on_terminal("rescan", "--ask-clients", answer="n")[1]
    assert not claude.exists()
    assert "Connected" in on_terminal("rescan", "--ask-clients", answer="y")[1]
    answers = ctl.json("rescan", "--ask-clients", "--yes")["clients"]
    assert answers["connection_status"] == {NOTES: "Connected"}
