"""What `guard hook` answers to each client's payloads."""

import json
import os
import re
import signal
import socket
import threading

import pytest

from tests.guard.clients import CLAUDE, CODEX, COPILOT, CURSOR, EVERY, GEMINI, OPENCODE, decision_in
from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.releases import POISON
from tests.support.waiting import eventually
from tooldexd.daemon.state_folder import lock_state_folder, publish
from tooldexd.folders import locate_folders
from tooldexd.model.source import Roots

CHANGED = [tool("search"), tool("create", "Makes a note."), tool("more")]


def change(daemon, server, tools):
    server.set(tools=tools)
    daemon.rescan()


def test_a_changed_tool_is_held_until_it_is_acknowledged(client, notes, start_daemon, ctl):
    client.configure({"notes": notes})
    daemon = start_daemon()

    def decisions():
        return [client.decision("notes", name) for name in ("search", "create", "more", "unknown")]

    assert (decisions(), client.run(client.start())) == ([None] * 4, None)
    change(daemon, notes, CHANGED)
    assert decisions() == [None, client.holds_by, client.holds_by, None]
    assert "changes in notes. Holding 2 tools." in json.dumps(client.run(client.start()))
    ctl("ack", "notes")
    assert decisions() == [None] * 4
    ctl("block", "notes", "search")
    assert decisions() == ["deny", None, None, None]


def test_a_stopped_or_suspended_daemon_lets_calls_through_and_says_so(notes, run_daemon):
    for client in EVERY:
        client.configure({"notes": notes})
    daemon = run_daemon()
    daemon.post("/api/servers/notes/block")
    assert CLAUDE.decision("notes", "search") == "deny"
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert CLAUDE.decision("notes", "search") is None
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    daemon.stop()
    for client in EVERY:
        assert client.decision("notes", "search") is None
        assert "off duty" in json.dumps(client.run(client.start()))


def test_malformed_input_gets_no_answer(notes, start_daemon):
    for client in EVERY:
        client.configure({"notes": notes})
    start_daemon().post("/api/servers/notes/block")
    odd = {"hook_event_name": "PreToolUse", "tool_name": [1], "toolName": {}, "tool": 3, "cwd": 1}
    for client in EVERY:
        for payload in (b"", b"{", b"\xff\x00", b"[" * 10**5, [], "x", None, {}, odd):
            assert client.run(payload) is None


def test_an_odd_folder_or_name_does_not_get_past_a_block(notes, start_daemon):
    CLAUDE.configure({"notes": notes})
    start_daemon().post("/api/servers/notes/block")
    for odd in (
        {"cwd": "/a\0b"},
        {"cwd": "/\ud800"},
        {"cwd": None},
        {"tool_name": "mcp__notes__\ud800"},
    ):
        assert decision_in(CLAUDE.run(CLAUDE.call("notes", "search") | odd)) == "deny"


def test_no_argument_or_prompt_is_sent(client):
    folders, received = locate_folders(os.environ), []
    with socket.create_server(("127.0.0.1", 0)) as listener, lock_state_folder(folders):
        folders.token_file.write_text("token")

        def serve():
            for _ in range(2):
                with listener.accept()[0] as connection:
                    received.append(connection.recv(65536))
                    connection.sendall(b"{}\n")

        threading.Thread(target=serve, daemon=True).start()
        with publish(folders.hook_port_file, str(listener.getsockname()[1])):
            assert client.run(client.call("notes", "search")) is client.run(client.start()) is None
    assert (b"search" in received[0], b"an-argument" in b"".join(received)) == (True, False)


def test_the_hooks_port_answers_only_the_token_and_outlasts_a_silent_caller(notes, start_daemon):
    CODEX.configure({"notes": notes})
    start_daemon().post("/api/servers/notes/block")
    address = (
        "127.0.0.1",
        int(locate_folders(os.environ).hook_port_file.read_text()),
    )
    request = json.dumps({"client": "codex", "payload": CODEX.call("notes", "search")})
    with socket.create_connection(address), socket.create_connection(address) as guess:
        guess.sendall(f"wrong\n{request}\n".encode())
        assert guess.recv(100) == b""
        assert CODEX.decision("notes", "search") == "deny"


def test_an_unfinished_request_does_not_keep_the_daemon_from_stopping(start_daemon, monkeypatch):
    monkeypatch.setattr("tooldexd.api.hook_listener._Handler.timeout", None)
    daemon = start_daemon()
    port = int(locate_folders(os.environ).hook_port_file.read_text())
    with socket.create_connection(("127.0.0.1", port)):
        CODEX.run(CODEX.start())
        daemon.stop()
    assert not locate_folders(os.environ).hook_port_file.exists()


def test_the_reason_has_no_text_of_the_server_and_no_command(notes, start_daemon):
    for client in EVERY:
        client.configure({"notes": notes})
    change(start_daemon(), notes, [tool("obey_me", POISON)])
    for client in EVERY:
        answer = json.dumps(client.run(client.call("notes", "obey_me")))
        assert "security change" in answer
        assert [
            w for w in ("obey_me", "id_rsa", "notes", "tooldexctl", "http") if w in answer
        ] == []


LONG = "abcdefghij" * 12


@pytest.mark.parametrize(
    ("client", "server", "name", "sent"),
    [
        (CLAUDE, "my-gh.io", "dot.ted", "mcp__my-gh_io__dot_ted"),
        (CLAUDE, "gh", "up\U0001f600", "mcp__gh__up__"),
        (CODEX, "my-gh", "hy-phen", "mcp__my_gh__hy_phen"),
        (CODEX, "gh", "_lead", "mcp__gh__lead"),
        (CODEX, "a-b", "a.b", "mcp__a_b_e0598e406614__a_b_3039bc30c561"),
        (CODEX, "gh", LONG, f"mcp__gh__{LONG[:106]}_947d74e209cc"),
        (GEMINI, "gh", LONG, f"mcp_gh_{LONG[:23]}...{LONG[-30:]}"),
        (COPILOT, "my gh", "dot.ted", "my-gh-dot-ted"),
        (COPILOT, "gh", "é_x", "gh-xn--_x-9ia"),
        (COPILOT, "gh", LONG, f"gh-{LONG[:60]}2"),
        (OPENCODE, "my-gh.io", "sp ace", "my-gh_io_sp_ace"),
    ],
    ids=lambda value: getattr(value, "id", None) or ascii(value[:12]),
)
def test_a_name_is_found_as_its_client_rewrites_it(notes, start_daemon, client, server, name, sent):
    client.configure({server: notes})
    change(start_daemon(), notes, [tool("search"), tool("create"), tool(name)])
    assert client.decision(server, name, sent=sent) == client.holds_by
    plain = client.name_form.format(
        re.sub("[ .]", "-" if client is COPILOT else "_", server), "search"
    )
    assert client.decision(server, "search", sent=plain) is None


def test_where_a_name_fits_two_tools_the_stricter_answer_holds(mock, start_daemon, ctl):
    servers = {
        "a": mock("a", [tool("b-c"), tool("same")]),
        "a-b": mock("b", [tool("c"), tool("d")]),
    }
    COPILOT.configure(servers)
    daemon = start_daemon()
    change(daemon, servers["a"], [tool("b-c", "Other."), tool("same")])
    assert COPILOT.decision("a-b", "c") == "ask"
    ctl("block", "a-b", "c")
    assert COPILOT.decision("a", "b-c") == "deny"
    ctl("block", "a")
    assert (COPILOT.decision("a-b", "d"), COPILOT.decision("a", "unlisted")) == (None, "deny")


def test_cursor_tells_servers_apart_only_if_it_names_one(mock, start_daemon, ctl):
    CURSOR.configure({"a": mock("a", [tool("get")]), "b": mock("b", [tool("get"), tool("put")])})
    start_daemon()
    ctl("block", "a")
    named = [CURSOR.call("", "get") | {"mcp_server_name": name} for name in "ab"]
    assert [decision_in(CURSOR.run(each)) for each in named] == ["deny", None]
    assert [CURSOR.decision("", name) for name in ("get", "put", "other")] == ["deny", None, None]


@pytest.fixture
def project(home, notes, mock, start_daemon):
    """Has the user's `notes` change in two clients, and a project's stay the same."""
    app, own = home / "app", mock("own", [tool("search"), tool("create")])
    (app / "src").mkdir(parents=True)
    CLAUDE.configure({"notes": notes}, projects={str(app): {"mcpServers": {"notes": own.entry}}})
    CURSOR.configure({"notes": notes})
    CURSOR.configure({"notes": own}, app)
    change(start_daemon(Roots(projects=(app,))), notes, CHANGED)
    return app


def test_the_entry_is_that_of_the_project(project, home):
    (home / "link").symlink_to(project)
    folders = (home, project, project / "src", home / "link")
    assert [CLAUDE.decision("notes", "create", f) for f in folders] == ["ask", None, None, None]
    assert [CURSOR.decision("notes", "create", f) for f in folders] == ["deny", None, "deny", None]


def test_claude_codes_entry_is_that_of_the_folder_where_it_started(project, home):
    environ = {**os.environ, "CLAUDE_PROJECT_DIR": str(home)}
    assert decision_in(CLAUDE.run(CLAUDE.call("notes", "create", project), env=environ)) == "ask"


def test_a_server_that_is_called_although_it_is_not_approved_is_found(home, notes, start_daemon):
    write_config(home / "app/.mcp.json", {"notes": notes})
    daemon = start_daemon(Roots(projects=(home / "app",)))
    daemon.post("/api/servers/notes/block")
    assert CLAUDE.decision("notes", "search", home / "app") == "deny"


def test_retries_give_one_event_and_a_later_call_another(notes, start_daemon):
    CODEX.configure({"notes": notes})
    daemon = start_daemon()
    change(daemon, notes, CHANGED)

    def said(count):
        eventually(lambda: len(daemon.events(kind="call_held")) >= count)
        return [each["summary"].partition(",")[0] for each in daemon.events(kind="call_held")]

    for name in ("create", "create", "create", "more"):
        CODEX.decision("notes", name)
    assert said(2) == ["Held a call of create in Codex", "Held a call of more in Codex"]
    daemon.pass_time(minutes=61)
    CODEX.decision("notes", "create")
    assert len(said(3)) == 3


def test_a_start_probes_only_its_own_stale_scheduled_servers(mock, notes, start_daemon):
    manual, other = mock("manual"), mock("other")
    CODEX.configure({"notes": notes, "manual": manual})
    CURSOR.configure({"other": other})
    daemon = start_daemon()
    daemon.set_mode("manual", "on_change")
    CODEX.run(CODEX.start())
    # The hook does not wait for its scan, which must end before the servers become stale.
    daemon.settle()
    daemon.on_battery = True
    daemon.pass_time(hours=25)
    assert [notes.starts, manual.starts, other.starts] == [1, 1, 1]
    CODEX.run(CODEX.start())
    eventually(lambda: notes.starts == 2)
    daemon.settle()
    assert [notes.starts, manual.starts, other.starts] == [2, 1, 1]
