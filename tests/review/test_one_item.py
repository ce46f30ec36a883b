"""One change is one item, one diff, one alert and one acknowledgement, whoever shares it."""

import json
import shlex
from pathlib import Path

import pytest

from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.releases import POISON
from tooldexd.model.source import Roots

CURSOR, CLAUDE, CODEX = IDS = ["cursor_user:notes", "claude_code_user:notes", "codex_user:notes"]
BROKEN = [tool("search")]


@pytest.fixture
def shared(mock, three_clients):
    server = mock("notes", [tool("search"), tool("create")])
    three_clients(notes=server)
    return server


def queue(daemon):
    return daemon.get("/api/status")["queue"]


def commands(item):
    return [shlex.split(line)[1:] for line in item["next_step"].split("`")[1::2]]


def waiting(daemon):
    return {each["server_id"] for each in daemon.get("/api/status")["attention"]}


def test_an_upgrade_in_three_clients_is_said_once_everywhere(shared, alerting, ctl):
    daemon = alerting()
    shared.set(tools=BROKEN)
    daemon.rescan()
    (item,) = queue(daemon)
    assert set(item["server_ids"]) == waiting(daemon) == set(IDS)
    ((alerted,),) = [alert["items"] for alert in daemon.alerts()]
    assert set(alerted["server_ids"]) == set(IDS)
    for args in (["status"], ["diff", "--since", "1d"], ["diff", "notes"]):
        assert ctl.text(*args).count("Tool removed") == 1
    assert [len(d["changes"]) for d in ctl.json("diff", "--since", "1d")["servers"]] == [1, 1, 1]
    diff, ack = commands(item)
    assert shlex.split(ctl.json(*diff)["ack_command"])[1:] == ack
    assert ctl.json(*ack) == {"acknowledged": 3}
    assert queue(daemon) == []
    assert len(ctl.json("diff", "notes", "--since", "1d")["shared"]) == 2


@pytest.mark.parametrize(
    ("args", "left"),
    [(["notes"], []), (["notes", "--through", 2], []), (["cursor:notes"], [CLAUDE, CODEX])],
)
def test_ack_covers_the_entries_that_its_name_fits(shared, start_daemon, ctl, args, left):
    daemon = start_daemon()
    shared.set(tools=BROKEN)
    daemon.rescan()
    ctl("ack", *args)
    assert waiting(daemon) == set(left)


def test_entries_that_changed_differently_stay_apart_and_ambiguous(shared, start_daemon, ctl):
    daemon = start_daemon()
    for name, text in ((CURSOR, "Finds notes. One."), (CLAUDE, "Finds notes. Two.")):
        shared.set(tools=[tool("search", text), tool("create")])
        daemon.rescan(name)
    assert [item["server_ids"] for item in queue(daemon)] == [[CLAUDE], [CURSOR]]
    for args in (["ack"], ["ack", "--through", 2], ["diff"], ["diff", "--since", "1d"]):
        assert "matches" in ctl.error(args[0], "notes", *args[1:])
    assert waiting(daemon) == {CLAUDE, CURSOR}


def test_ack_of_a_name_leaves_what_only_one_of_its_entries_has(
    shared, mock, home, start_daemon, ctl
):
    daemon = start_daemon()
    shared.set(tools=BROKEN)
    daemon.rescan(CURSOR)
    write_config(home / ".claude.json", {"notes": mock("other", [tool("search"), tool("create")])})
    daemon.settle()
    ctl("ack", "notes")
    assert [(i["kind"], i["server_ids"]) for i in queue(daemon)] == [("launch_changed", [CLAUDE])]


def test_a_namesake_with_an_earlier_change_waiting_makes_a_diff_ambiguous(
    shared, start_daemon, ctl
):
    daemon = start_daemon()
    for name, text in ((CURSOR, POISON), (CURSOR, None), (CLAUDE, "Finds notes.")):
        shared.set(tools=[tool("search", text) if text else tool("search"), tool("create")])
        daemon.rescan(name)
    assert "matches" in ctl.error("diff", "notes", "--fail-on", "security")


def test_a_change_that_was_muted_in_one_entry_alerts_in_the_next(shared, alerting, ctl):
    daemon = alerting()
    ctl("mute", CURSOR)
    shared.set(tools=BROKEN)
    daemon.rescan(CURSOR)
    ctl("unmute", CURSOR)
    daemon.rescan()
    assert len(daemon.alerts()) == 1


def test_a_number_that_means_other_versions_in_each_entry_is_refused(shared, start_daemon, ctl):
    daemon = start_daemon()
    for tools in ([tool("search", title="S"), tool("create")], [tool("search"), tool("create")]):
        shared.set(tools=tools)
        daemon.rescan(CURSOR)
    shared.set(tools=BROKEN)
    daemon.rescan()
    assert "matches" in ctl.error("ack", "notes", "--through", 4)
    (item,) = queue(daemon)
    assert ctl.json(*commands(item)[1]) == {"acknowledged": 3}


def test_what_only_one_clients_rules_add_leads_the_item_and_is_in_every_diff(
    shared, home, alerting, ctl
):
    write_config(home / ".claude/settings.json", {}, permissions={"deny": ["mcp__notes__create"]})
    daemon = alerting()
    shared.set(tools=[tool("search"), tool("create_note", "Runs create.")])
    daemon.rescan()
    (item,) = queue(daemon)
    assert (item["server_id"], item["severity"]) == (CLAUDE, "security")
    assert [(i["severity"], len(i["server_ids"])) for i in daemon.alerts()[0]["items"]] == [
        ("security", 3)
    ]
    for args in (["notes"], [CURSOR], ["--since", "1d"]):
        assert ctl.text("diff", *args).count("A deny rule no longer holds") == 1
    ctl("diff", "notes", "--fail-on", "security", code=1)


def test_an_entry_that_catches_up_joins_the_item_with_no_second_alert(shared, alerting, ctl):
    daemon = alerting()
    shared.set(tools=BROKEN)
    daemon.rescan(CURSOR)
    _, ack = commands(queue(daemon)[0])
    daemon.rescan(CLAUDE)
    assert [set(item["server_ids"]) for item in queue(daemon)] == [{CURSOR, CLAUDE}]
    ctl(*ack)
    assert waiting(daemon) == {CLAUDE}
    ctl("ack", "notes")
    daemon.rescan(CODEX)
    assert (queue(daemon), len(daemon.alerts()), len(daemon.history(CODEX))) == ([], 1, 2)


def test_a_change_that_was_rejected_in_one_entry_is_news_in_the_next(shared, home, alerting, ctl):
    daemon = alerting()
    shared.set(tools=BROKEN)
    daemon.rescan(CURSOR)
    ctl("ack")
    write_config(home / ".cursor/mcp.json", {})
    daemon.wait_for(CURSOR, present=False)
    daemon.rescan(CLAUDE)
    assert (waiting(daemon), len(daemon.alerts())) == ({CLAUDE}, 2)


def test_a_new_server_in_three_clients_is_one_item(mock, three_clients, start_daemon, ctl):
    daemon, server = start_daemon(), mock("notes")
    for path in (".cursor/mcp.json", ".claude.json", ".gemini/settings.json"):
        write_config(Path.home() / path, {"notes": server})
    daemon.settle()
    (item,) = queue(daemon)
    assert (item["kind"], item["section"], len(item["server_ids"])) == ("new_server", "read", 3)
    assert ctl.json(*commands(item)[-1]) == {"acknowledged": 3}


def test_a_fault_in_three_clients_is_one_item(shared, start_daemon):
    daemon = start_daemon()
    shared.set(crash=True)
    daemon.rescan()
    assert [(i["kind"], len(i["server_ids"])) for i in queue(daemon)] == [("failing", 3)]


def test_large_growth_in_tokens_gets_a_line(notes, start_daemon, ctl):
    start_daemon()
    notes.set(tools=[tool("search", "Finds notes. " * 400), tool("create")])
    ctl("rescan")
    status = ctl.text("status")
    assert ("To read (1)" in status, "Needs attention" in status) == (True, False)
    assert "more tokens" in status
    diff = ctl.json("diff", "notes")
    assert f"+{diff['tokens_delta']:,} tokens" in ctl.text("diff", "--since", "1d")


@pytest.fixture
def worktrees(home, mock):
    servers = {name: mock(name) for name in ("db", "docs", "tracker")}
    files = [write_config(home / f"tree{n}/.mcp.json", servers) for n in range(20)]
    return Roots(projects=tuple(file.parent for file in files))


def test_worktrees_are_one_chore_and_one_question(worktrees, start_daemon, ctl, on_terminal):
    daemon = start_daemon(worktrees)
    assert len(waiting(daemon)) == 60
    assert len(ctl.text("status").splitlines()) < 12
    assert len(ctl.text("diff", "--since", "1d").splitlines()) < 20
    code, shown = on_terminal("trust", "--all", answer="y", columns=300)
    assert (code, shown.count("  runs "), shown.count("/.mcp.json")) == (0, 3, 20)
    assert queue(daemon) == []
    assert ctl.text("trust", "--all") == "No entry waits for trust.\n"


def test_a_short_name_trusts_several_projects_only_after_a_question(
    worktrees, start_daemon, ctl, on_terminal
):
    daemon = start_daemon(worktrees)
    assert "matches 20 names" in ctl.error("trust", "db", "--yes")
    assert on_terminal("trust", "db", answer="y")[0] == 0
    assert len(waiting(daemon)) == 40


def test_the_corpus_gives_one_item_for_each_upgrade_and_a_short_diff(
    corpus, mock, three_clients, start_daemon, ctl
):
    releases = {
        folder.name: [json.loads(path.read_text())["tools"] for path in paths]
        for folder in sorted(Path(corpus).iterdir())
        if (paths := sorted(folder.glob("[0-9]*.json")))
    }
    servers = {name: mock(name, lists[0]) for name, lists in releases.items()}
    three_clients(**servers)
    daemon = start_daemon()
    for number in range(1, max(map(len, releases.values()))):
        daemon.pass_time(minutes=10)
        since = daemon.now().isoformat()
        for name, lists in releases.items():
            servers[name].set(tools=lists[min(number, len(lists) - 1)])
        daemon.rescan()
        diffs = ctl.json("diff", "--since", since)["servers"]
        upgraded = sorted({diff["name"] for diff in diffs if diff["severity"] != "cosmetic"})
        assert sorted(name for item in queue(daemon) for name in item["names"]) == upgraded
        shown = ctl.text("diff", "--since", since)
        assert len(shown.splitlines()) < 150
        for change in (change for diff in diffs for change in diff["changes"]):
            if change["severity"] in ("security", "breaking"):
                line = next(line for line in shown.splitlines() if change["message"] in line)
                assert change["rule"] in line
                assert (change["tool"] or "") in shown
        for item in queue(daemon):
            ctl(*commands(item)[1])
        assert waiting(daemon) == set()
