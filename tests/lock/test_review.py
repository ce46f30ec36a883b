"""A lock stands for a review only when the user says so, and only for what equals it."""

import json

import pytest

from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.releases import POISON
from tooldexd.model.source import Roots

SEARCH = tool("search", "Finds notes by title.")


@pytest.fixture
def daemon(locked, start_daemon):
    daemon = start_daemon(Roots(projects=(locked.path,)))
    daemon.trust()
    return daemon


def waiting(daemon, name="notes@app"):
    return [each["version"] for each in daemon.history(name) if not each["reviewed"]]


def test_a_lock_grants_no_trust(locked, notes, start_daemon):
    daemon = start_daemon(Roots(projects=(locked.path,)))
    daemon.rescan()
    assert (daemon.server("notes")["probe_status"], notes.starts) == ("not_trusted", 1)


def test_only_the_version_that_equals_the_lock_is_acknowledged(daemon, locked, notes, ctl):
    for tools in ([tool("search", POISON)], [tool("search", f"Finds notes in {locked}.")]):
        notes.set(tools=tools)
        daemon.rescan()
    assert daemon.get("/api/servers/notes/diff")["lock"] is None
    ctl("lock", locked, "--trust-project")
    daemon.rescan()
    assert waiting(daemon) == [2, 3]
    assert f"The new tools match {locked.lock}." in ctl.text("diff", "notes")
    assert daemon.get("/api/servers/notes/diff", to=2)["lock"] is None

    text = ctl.text("ack", "--lock", locked)
    assert "Marked 1 change" in text
    assert "v3 (security) is marked." in text
    assert "v2 (security) still waits. Its tools are not those that the lock has." in text
    assert waiting(daemon) == [2]
    match = daemon.get("/api/servers/notes/diff")["lock"]
    assert match == {"path": str(locked.lock), "ack_command": None, "objection": None}


def test_a_high_finding_waits_until_the_lock_accepts_it(daemon, locked, notes, ctl):
    notes.set(tools=[tool("search", POISON)])
    daemon.rescan()
    ctl("lock", locked, "--trust-project")
    match = daemon.get("/api/servers/notes/diff")["lock"]
    assert (match["ack_command"], "has not accepted" in match["objection"]) == (None, True)
    assert ctl.json("ack", "--lock", locked)["acknowledged"] == 0
    ids = [each["finding"]["id"] for each in ctl.json("check", locked, code=1)["results"]]
    ctl("lock", locked, *(f"--accept={each}" for each in ids), "--reason", "A fixture")
    locked.commit()
    assert ctl("ack", "--lock", locked).stderr == ""
    assert waiting(daemon) == []


def test_an_entry_outside_the_repository_is_left(home, daemon, locked, notes, ctl, monkeypatch):
    write_config(home / ".cursor/mcp.json", {"notes": notes})
    daemon.settle()
    notes.set(tools=[SEARCH])
    daemon.rescan()
    ctl("lock", locked, "--trust-project")
    assert daemon.get("/api/servers/cursor:notes/diff")["lock"]["path"] == str(locked.lock)
    monkeypatch.chdir(locked.path)
    assert "is not committed" in ctl("ack", "--lock").stderr
    assert (waiting(daemon), waiting(daemon, "cursor:notes")) == ([], [2])


def test_a_change_that_voids_the_users_own_rule_still_waits(home, daemon, locked, notes, ctl):
    write_config(
        home / ".claude.json", {}, projects={str(locked): {"hasTrustDialogAccepted": True}}
    )
    rules = {"enableAllProjectMcpServers": True, "permissions": {"deny": ["mcp__notes__create"]}}
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps(rules))
    daemon.settle()
    notes.set(tools=[SEARCH, tool("create") | {"name": "create_note"}])
    daemon.rescan()
    ctl("lock", locked, "--trust-project")
    assert "under your own rules" in ctl.text("ack", "--lock", locked)
    assert waiting(daemon) == [2]


def test_an_unusable_lock_is_an_error_for_ack_and_no_match_for_a_diff(daemon, locked, notes, ctl):
    notes.set(tools=[SEARCH])
    daemon.rescan()
    locked.lock.write_text("<<<<<<< HEAD\n")
    assert "a merge conflict" in ctl.error("ack", "--lock", locked)
    assert daemon.get("/api/servers/notes/diff")["lock"] is None
    assert "There is no tooldex.lock" in ctl.error("ack", "--lock")
    assert "--through cannot be used" in ctl.error("ack", "--lock", "--through", 2)
    for body in ({"lock": "app"}, {"lock": str(locked), "server": "notes"}, {"lock": "/\0"}):
        assert daemon.http.post("/api/ack", json=body).status_code == 400
    assert waiting(daemon) == [2]
