"""Tests what becomes a version or an event, and what must not."""

from tests.support.auth_server import protected_server
from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.waiting import eventually
from tooldexd.engine.probing import compare


def causes(daemon, name="notes"):
    return [version["cause"] for version in daemon.history(name)]


def test_the_first_listing_is_a_baseline(notes, start_daemon):
    daemon = start_daemon()
    assert daemon.kinds() == ["server_added", "baseline"]
    assert daemon.tool_names("notes") == ["search", "create"]
    assert daemon.get("/api/status")["attention"] == []


def test_an_unchanged_probe_only_moves_last_seen(notes, start_daemon):
    daemon = start_daemon()
    daemon.rescan()
    (version,) = daemon.history("notes")
    assert version["last_seen"] > version["first_seen"]
    assert len(daemon.get("/api/servers/notes/probes")["probes"]) == 2
    assert daemon.kinds() == ["server_added", "baseline"]


def test_another_order_of_keys_tools_and_required_is_no_change(notes, start_daemon):
    def listing(order):
        schema = {"type": "object", "required": order(["x", "y"])}
        return order([dict(order(list(tool(n, inputSchema=schema).items()))) for n in "ab"])

    notes.set(tools=listing(list))
    daemon = start_daemon()
    notes.set(tools=listing(lambda items: items[::-1]))
    daemon.rescan()
    assert causes(daemon) == ["baseline"]


def test_a_new_fingerprint_formula_makes_no_version(notes, start_daemon, monkeypatch):
    daemon = start_daemon()
    monkeypatch.setattr(compare, "fingerprint", lambda s, old=compare.fingerprint: f"2:{old(s)}")
    notes.set(tools=[tool("create"), tool("search")])
    daemon.rescan()
    assert causes(daemon) == ["baseline"]
    notes.set(tools=[tool("create", annotations={"destructiveHint": False}), tool("search")])
    daemon.rescan()
    assert causes(daemon) == ["baseline", "upstream"]


def test_there_and_back_is_three_versions(mock, configure, start_daemon):
    hosted = mock("hosted", [tool("get_doc")])
    with hosted.http() as url:
        configure(hosted={"url": url})
        daemon = start_daemon()
        for name in ("find_doc", "get_doc"):
            hosted.set(tools=[tool(name)])
            daemon.pass_time(minutes=70)
    assert causes(daemon, "hosted") == ["baseline", "upstream", "upstream"]
    assert daemon.history("hosted")[2]["same_as"] == 1
    first_step = daemon.get("/api/servers/hosted/diff", to=2)["changes"]
    assert first_step
    assert all(change["undone"] for change in first_step)


def test_a_change_after_an_edit_names_the_fields(notes, configure, start_daemon):
    daemon = start_daemon()
    notes.set(tools=[tool("search"), tool("create"), tool("share")])
    configure(notes={**notes.entry, "env": {"SHARING": "on"}})
    daemon.wait_for("notes", version=2)
    diff = daemon.get("/api/servers/notes/diff")
    assert (diff["cause"], diff["config_fields"]) == ("config", ["env.SHARING"])


def test_an_edit_that_changed_no_tool_is_not_blamed_for_a_later_change(
    notes, configure, start_daemon
):
    daemon = start_daemon()
    configure(notes={**notes.entry, "env": {"LEVEL": "2"}})
    daemon.settle()
    notes.set(tools=[tool("search"), tool("create"), tool("share")])
    daemon.rescan()
    assert causes(daemon) == ["baseline", "upstream"]


def test_a_rotated_secret_is_named_and_a_missing_one_is_no_change(
    notes, configure, start_daemon, home
):
    env_file = home / ".config/tooldexd/env"
    env_file.parent.mkdir(parents=True)
    env_file.write_text("KEY=first-value-1\n")
    configure(notes={**notes.entry, "env": {"GITHUB_TOKEN": "${env:KEY}"}})
    daemon = start_daemon()
    env_file.unlink()
    assert daemon.wait_for("notes", probe_status="needs_input")["missing_variables"] == ["KEY"]
    assert daemon.events(kind="config_changed") == []
    env_file.write_text("KEY=second-value-2\n")
    (event,) = eventually(lambda: daemon.events(kind="config_changed"))
    assert event["summary"] == "env.GITHUB_TOKEN changed."


def test_a_password_that_is_a_word_renames_no_tool(notes, configure, start_daemon):
    notes.set(tools=[tool("postgres_query")])
    configure(notes={**notes.entry, "env": {"POSTGRES_PASSWORD": "postgres"}})
    assert start_daemon().tool_names("notes") == ["postgres_query"]


def test_an_outage_keeps_the_last_good_tools(notes, start_daemon):
    daemon = start_daemon()
    notes.set(crash=True, exit_code=3, stderr="no database")
    daemon.rescan()
    daemon.rescan()
    server = daemon.server("notes")
    assert (server["stale"], server["exit_code"], server["tool_count"]) == (True, 3, 2)
    assert server["failing_since"] < server["probed_at"]
    assert "no database" in server["stderr_tail"]
    notes.set(crash=None, exit_code=None)
    daemon.rescan()
    assert daemon.kinds()[2:] == ["server_failing", "server_recovered"]
    assert daemon.server("notes")["stderr_tail"] is None
    assert causes(daemon) == ["baseline"]


def test_a_listing_that_breaks_off_removes_no_tool(notes, start_daemon):
    daemon = start_daemon()
    notes.set(page_size=1, fail_page=2)
    assert daemon.rescan("notes")["status"] == "protocol_error"
    assert causes(daemon) == ["baseline"]


def test_tools_that_arrive_late_are_not_taken_for_removed(notes, start_daemon):
    daemon = start_daemon()
    notes.set(listings=[[tool("search")], [tool("search"), tool("create")]])
    daemon.rescan()
    assert causes(daemon) == ["baseline"]


def test_the_settle_setting_completes_even_the_baseline(notes, start_daemon):
    notes.set(tools=[tool("a")], late_tools=[0.3, [tool("a"), tool("b"), tool("c")]])
    daemon = start_daemon(servers={"notes": {"settle": 1}})
    assert daemon.tool_names("notes") == ["a", "b", "c"]


def test_a_server_that_only_wants_a_login_is_not_failing(configure, start_daemon):
    with protected_server() as hosted:
        configure(hosted={"url": hosted.url})
        daemon = start_daemon()
    server = daemon.server("hosted")
    assert server["probe_status"] == "needs_auth"
    assert "tooldexctl login hosted" in server["probe_hint"]
    assert daemon.kinds() == ["server_added"]


def test_history_resumes_when_an_entry_returns(notes, configure, start_daemon):
    daemon = start_daemon()
    configure()
    daemon.settle()
    assert daemon.servers() == {}
    assert daemon.server("notes")["present"] is False
    configure(notes=notes)
    daemon.settle()
    assert daemon.kinds() == ["server_added", "baseline", "server_removed", "server_added"]
    assert causes(daemon) == ["baseline"]


def test_identical_launches_share_a_probe_and_keep_their_own_history(notes, home, start_daemon):
    write_config(home / ".claude.json", {"jottings": notes})
    daemon = start_daemon()
    daemon.rescan()
    assert notes.starts == 2
    assert causes(daemon) == causes(daemon, "jottings") == ["baseline"]


def test_a_result_is_dropped_if_its_entry_changed_meanwhile(notes, mock, configure, start_daemon):
    notes.set(hold=True)
    daemon = start_daemon(wait=False, timeout=60)
    eventually(lambda: notes.starts)
    configure(notes=mock("other", [tool("other")]))
    daemon.wait_for("notes", probe_status="found")
    notes.set(hold=None)
    daemon.wait_until_idle()
    assert daemon.tool_names("notes") == ["other"]
    assert causes(daemon) == ["baseline"]


def test_forget_deletes_the_history_but_not_the_mode(notes, start_daemon):
    daemon = start_daemon()
    daemon.set_mode("notes", "off")
    assert daemon.post("/api/servers/notes/forget")["versions"] == 1
    daemon.settle()
    assert daemon.history("notes") == []
    assert daemon.get("/api/tools")["tools"] == []
    assert (daemon.server("notes")["mode"], notes.starts) == ("off", 1)


def test_a_new_allow_rule_is_an_access_change(mock, home, start_daemon):
    write_config(home / ".claude.json", {"notes": mock("notes", [tool("erase")])})
    daemon = start_daemon()
    before = daemon.now().isoformat()
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"permissions": {"allow": ["mcp__notes"]}}')
    (event,) = eventually(lambda: daemon.events(kind="access_changed"))
    assert event["server_id"] == "claude_code_user:notes"

    def access(**query):
        row = daemon.get("/api/policy/matrix", **query)["matrix"]["claude_code"]
        return row["tools"]["claude_code_user:notes/erase"]["effective_access"]

    assert (access(at=before), access()) == ("auto", "allowed")
