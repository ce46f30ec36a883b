"""`usage` counts the calls in each client's own log, and never takes no log for no calls."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.guard.clients import CLAUDE, CODEX, COPILOT, CURSOR, GEMINI, OPENCODE
from tests.support.mocks import tool
from tooldexd.model.source import Roots
from tooldexd.usage import log_file

OLD, NEW = "2020-01-02T03:04:05Z", "2021-01-02T03:04:05Z"
PRIVATE = "a-private-prompt"
CLAUDE_LOG = ".claude/projects/app/one.jsonl"


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def claude_call(key, name, at=NEW, cwd="/"):
    block = {"type": "tool_use", "id": key, "name": f"mcp__notes__{name}", "input": PRIVATE}
    return {"type": "assistant", "timestamp": at, "cwd": str(cwd), "message": {"content": [block]}}


def claude_log(home):
    refusal = {"type": "tool_result", "tool_use_id": "c", "is_error": True}
    first = claude_call("a", "search", OLD)
    write_lines(home / CLAUDE_LOG, [first, {"type": "tools-used", "tools": ["mcp__notes__create"]}])
    resumed = [first, claude_call("b", "search"), claude_call("c", "create")]
    resumed.append({"toolDenialKind": "permission-rule", "message": {"content": [refusal]}})
    write_lines(home / ".claude/projects/app/two/subagents/agent.jsonl", resumed)


def codex_log(home):
    def call(key, at):
        item = {"type": "McpToolCall", "id": key, "server": "notes", "tool": "search"}
        return {"timestamp": at, "payload": {"type": "item_completed", "item": item}}

    start = {"timestamp": OLD, "type": "session_meta", "payload": {"cwd": "/"}}
    asked = {"payload": {"type": "function_call", "name": "mcp__notes__create"}}
    write_lines(home / ".codex/archived_sessions/rollout-a.jsonl", [start, call("1", OLD)])
    write_lines(home / ".codex/sessions/2021/01/02/rollout-b.jsonl", [start, asked, call("1", NEW)])


def gemini_log(home):
    def call(key, name, status, at=NEW):
        names = {"name": f"mcp_notes_{name}", "displayName": f"{name} (notes MCP Server)"}
        return {
            "type": "gemini",
            "timestamp": at,
            "toolCalls": [{"id": key, "status": status, "timestamp": at, **names}],
        }

    calls = [call("a", "search", "success", OLD), call("b", "search", "scheduled")]
    calls += [
        call("b", "search", "error"),
        *(call("c", "create", s) for s in ("scheduled", "cancelled")),
    ]
    write_lines(home / ".gemini/tmp/app/chats/session-a.jsonl", calls)


def copilot_log(home):
    def call(key, name, at):
        data = {"toolCallId": key, "mcpServerName": "notes", "mcpToolName": name}
        return {"type": "tool.execution_start", "timestamp": at, "data": data}

    denied = {"toolCallId": "c", "error": {"code": "denied"}}
    calls = [call("a", "search", OLD), call("b", "search", NEW), call("c", "create", NEW)]
    calls.append({"type": "tool.execution_complete", "data": denied})
    write_lines(home / ".copilot/session-state/one/events.jsonl", calls)


def opencode_log(home):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    calls = [("notes_search", OLD, None), ("notes_search", NEW, "Failed"), ("bash", NEW, None)]
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            "CREATE TABLE session (id, directory);"
            "CREATE TABLE part (session_id, time_created, data)"
        )
        for name, at, error in [*calls, ("notes_create", NEW, "tooldexd holds this tool")]:
            data = json.dumps({"type": "tool", "tool": name, "state": {"error": error}})
            millis = int(datetime.fromisoformat(at).astimezone(UTC).timestamp() * 1000)
            db.execute("INSERT INTO part VALUES ('s', ?, ?)", [millis, data])


LOGS = {
    CLAUDE: claude_log,
    CODEX: codex_log,
    GEMINI: gemini_log,
    COPILOT: copilot_log,
    OPENCODE: opencode_log,
}


def calls(reply):
    return {each["tool"]: each["calls"] for each in reply["tools"]}


def cover(reply, client):
    return next(each for each in reply["covers"] if each["client"] == client.id)


@pytest.mark.parametrize("client", LOGS, ids=lambda client: client.id)
def test_each_call_that_was_not_refused_counts_once(client, home, notes, start_daemon, ctl):
    client.configure({"notes": notes})
    start_daemon()
    assert calls(ctl.json("usage")) == {"search": None, "create": None}
    LOGS[client](home)
    reply = ctl.json("usage")
    assert calls(reply) == {"search": 2, "create": 0}
    (server,) = reply["servers"]
    assert (server["calls"], server["last_called"], server["unused_tools"]) == (2, NEW, 1)
    assert bool(server["on_demand_in"]) == (client in (CLAUDE, CODEX))
    assert [cover(reply, client)[key] for key in ("status", "first", "last")] == ["read", OLD, NEW]
    assert calls(ctl.json("usage", "--since", "2020-06-01")) == {"search": 1, "create": 0}
    assert server["off_switches"][0]["snippet"] in ctl.text("usage", "notes")


def test_the_unused_come_first_with_their_off_switch(home, notes, mock, start_daemon, ctl):
    CLAUDE.configure({"notes": notes, "idle": mock("idle")})
    CURSOR.configure({"other": mock("other")})
    claude_log(home)
    daemon = start_daemon()
    found = [(each["short_name"], each["calls"]) for each in ctl.json("usage")["servers"]]
    assert found == [("idle", 0), ("notes", 2), ("other", None)]
    shown = ctl.text("usage")
    for words in ('{"deny": ["mcp__idle"]}', "Calls from Cursor are not known", "on demand"):
        assert words in shown
    assert "on demand" in ctl.text("agents")
    state = daemon.engine.context.setup.folders.state
    assert not any(PRIVATE.encode() in path.read_bytes() for path in state.iterdir())


def test_a_call_counts_for_the_entry_of_its_project(home, notes, mock, start_daemon, ctl):
    app, own = home / "app", mock("own", [tool("search")])
    app.mkdir()
    CLAUDE.configure({"notes": notes}, projects={str(app): {"mcpServers": {"notes": own.entry}}})
    write_lines(home / CLAUDE_LOG, [{"cwd": str(app / "src")}, claude_call("a", "search", cwd="/")])
    start_daemon(Roots(projects=(app,)))
    found = {each["server_id"][:17]: each["calls"] for each in ctl.json("usage")["servers"]}
    assert sorted(found.values()) == [0, 1]
    assert found["claude_code_user:"] == 0
    assert ctl.json("block", "notes@app")["off_switches"][0]["file"].endswith("settings.local.json")


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b'{"name": "mcp__notes__create", broken\n', "read"),
        (json.dumps(claude_call("d", "other")).encode()[:80] + b"\0" * 500, "partial"),
        (b"\x89PNG\x00\x01", "partial"),
        (b'{"name": "mcp__notes__create", "input": "' + b"x" * 3000 + b'"}\n', "partial"),
        (b'{"name": "mcp__notes__create", "still being wr', "read"),
        (b'{"result": "' + b"x" * 3000 + b'"}\n', "read"),
        (b'["mcp__notes__create"]\n{"message": {"content": ["mcp__a", null]}}\n', "read"),
        (b"", "read"),
    ],
    ids=["broken", "zeroed", "binary", "long call", "unfinished", "long result", "odd", "empty"],
)
def test_a_log_that_is_not_fully_read_leaves_the_uncalled_not_known(
    home, notes, start_daemon, ctl, monkeypatch, content, status
):
    monkeypatch.setattr(log_file, "MAX_LINE_BYTES", 1000)
    CLAUDE.configure({"notes": notes})
    claude_log(home)
    (home / CLAUDE_LOG).with_name("other.jsonl").write_bytes(content)
    start_daemon()
    reply = ctl.json("usage")
    assert cover(reply, CLAUDE)["status"] == status
    assert calls(reply) == {"search": 2, "create": 0 if status == "read" else None}


@pytest.mark.parametrize(
    ("client", "file"),
    [
        (OPENCODE, ".local/share/opencode/opencode.db"),
        (CLAUDE, CLAUDE_LOG),
        (CODEX, ".codex/sessions/2020/rollout-a.jsonl"),
        (CODEX, ".codex/sessions/2020/rollout-a.jsonl.zst"),
        (GEMINI, ".gemini/tmp/app/chats/session-a.json"),
    ],
)
def test_a_log_in_another_format_is_unreadable(home, notes, start_daemon, ctl, client, file):
    client.configure({"notes": notes})
    write_lines(home / file, [{"timestamp": NEW}] * 100)
    start_daemon()
    reply = ctl.json("usage")
    assert (cover(reply, client)["status"], reply["servers"][0]["calls"]) == ("unreadable", None)


def test_a_call_from_a_folder_that_is_gone_is_no_proof_of_no_use(home, notes, start_daemon, ctl):
    CLAUDE.configure({}, projects={str(home / "app"): {"mcpServers": {"notes": notes.entry}}})
    (home / "app").mkdir()
    write_lines(home / CLAUDE_LOG, [claude_call("a", "search", cwd=home / "moved")])
    start_daemon()
    assert calls(ctl.json("usage")) == {"search": None, "create": None}


def test_linked_folders_are_read_once(home, notes, start_daemon, ctl):
    CLAUDE.configure({"notes": notes})
    write_lines(home / "moved/one.jsonl", [claude_call("", "search")])
    (home / ".claude/projects").mkdir(parents=True)
    (home / ".claude/projects/app").symlink_to(home / "moved")
    (home / "moved/loop").symlink_to(home / ".claude/projects")
    start_daemon()
    assert calls(ctl.json("usage")) == {"search": 1, "create": 0}


def test_records_that_are_not_one_to_a_line_are_not_taken_for_none(home, notes, start_daemon, ctl):
    CLAUDE.configure({"notes": notes})
    write_lines(home / CLAUDE_LOG, []).write_text(
        json.dumps([claude_call("a", "search")], indent=1)
    )
    start_daemon()
    assert calls(ctl.json("usage")) == {"search": None, "create": None}
