"""A database that cannot be written for a while gives a clear message, and then recovers."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import text

from tests.support.mocks import tool
from tests.support.waiting import eventually
from tooldexd.engine import scanner
from tooldexd.engine.probing import results
from tooldexd.store import connections
from tooldexd.store.files import integrity_errors


@pytest.fixture(autouse=True)
def short_timeouts(monkeypatch):
    monkeypatch.setattr(scanner, "RETRY_DELAY_SECONDS", 0.2)
    monkeypatch.setattr(connections, "BUSY_TIMEOUT", 0.1)


def problems(daemon):
    return daemon.get("/api/status")["daemon"]["problems"]


def test_a_full_disk_loses_nothing(notes, start_daemon):
    daemon = start_daemon()
    store = daemon.engine.context.store

    def limit_pages(count):
        store.write_now(lambda db: db.execute(text(f"PRAGMA max_page_count = {count}")))

    limit_pages(1)
    notes.set(tools=[tool("search"), tool("create"), tool("share", "Shares. " * 20_000)])
    reply = daemon.http.post("/api/rescan")
    assert reply.status_code == 503
    assert "its disk is full" in reply.json()["detail"]["error"]
    assert daemon.tool_names("notes") == ["search", "create"]
    limit_pages(10**9)
    daemon.rescan()
    assert [version["version"] for version in daemon.history("notes")] == [1, 2]
    assert (problems(daemon), integrity_errors(store.path)) == ([], [])


def test_an_edit_made_while_the_database_is_locked_is_caught_up_with(
    notes, mock, configure, start_daemon
):
    daemon, added = start_daemon(), mock("added")
    with closing(sqlite3.connect(daemon.engine.context.store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        configure(notes=notes, added=added)
        assert "locked by another program" in eventually(lambda: problems(daemon))[0]
        assert (list(daemon.servers()), added.starts) == (["cursor_user:notes"], 0)
    daemon.wait_for("added", probe_status="found")
    assert problems(daemon) == []


def test_an_unreadable_env_file_is_reported_and_changes_nothing(notes, home, start_daemon):
    daemon, env_file = start_daemon(), home / ".config/tooldexd/env"
    env_file.parent.mkdir(parents=True)
    env_file.write_bytes(b"NAME=\xff")
    assert "is not UTF-8" in eventually(lambda: problems(daemon))[0]
    assert daemon.rescan()["status"] == "ok"
    env_file.write_text("NAME=fixed")
    eventually(lambda: not problems(daemon))
    assert daemon.kinds() == ["server_added", "baseline"]


def test_a_bug_met_with_one_list_costs_only_that_probe(
    notes, mock, configure, start_daemon, monkeypatch, caplog
):
    def record(journal, server, resolved, result, *rest, real=results.record):
        if result.surface and server.name == "notes":
            raise ValueError(result.surface.tools[0]["description"])
        real(journal, server, resolved, result, *rest)

    monkeypatch.setattr(results, "record", record)
    configure(notes=notes, other=mock("other"))
    daemon = start_daemon()
    assert daemon.get("/api/status")["by_status"] == {"found": 1, "protocol_error": 1}
    assert "ValueError" in caplog.text
    assert "Runs search" not in caplog.text
