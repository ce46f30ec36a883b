"""Each kind of gap shows in every route, command and page that it bears on."""

import json
from dataclasses import replace

import pytest

from tests.gaps.answers import (
    ABOUT_AGENTS,
    ABOUT_ALL,
    ABOUT_CONFLICTS,
    ABOUT_DELEGATION,
    ABOUT_ITS_TOOLS,
    ABOUT_NOTES,
    Answers,
    missing,
)
from tests.support.daemons import write_config
from tests.support.mocks import tool

EVERYWHERE = ABOUT_ALL + ABOUT_AGENTS + ABOUT_NOTES + ABOUT_ITS_TOOLS
MANIFEST = "agents:\n  triage: {orchestration: {can_delegate_to: [%s]}}\n  refunds: {}\n"


@pytest.fixture
def notes(mock):
    return mock("notes", [tool("search")])


@pytest.fixture
def config(home, notes, mock):
    servers = {"notes": notes, "other": mock("other", [tool("search")])}
    return write_config(home / ".cursor/mcp.json", servers)


@pytest.fixture
def manifest(home):
    path = home / ".config/tooldexd/tooldex.yml"
    path.parent.mkdir(parents=True)
    path.write_text(MANIFEST % "refunds")
    return path


@pytest.fixture
def daemon(config, start_daemon):
    return start_daemon()


def test_with_no_gap_every_answer_is_without_one(manifest, daemon, ctl):
    daemon.pass_time(days=8)
    answers = EVERYWHERE + ABOUT_CONFLICTS + ABOUT_DELEGATION
    assert [
        route for route in answers.routes if daemon.http.get(f"/api/{route}").json()["gaps"]
    ] == []
    assert [line for line in answers.commands if "Not checked" in ctl(*line.split()).output] == []
    pages = {path: daemon.http.get(path, follow_redirects=True).text for path in answers.pages}
    assert [path for path, text in pages.items() if 'id="gaps"' in text] == []
    assert "All is well" in pages["/"]
    assert "Nothing needs attention." in ctl.text("status")


def test_an_overdue_listing(daemon, ctl):
    daemon.set_mode("notes", "on_rescan")
    daemon.pass_time(days=3)
    assert missing(daemon, ctl, EVERYWHERE, "overdue", "notes") == []


def test_a_server_that_now_fails(daemon, notes, ctl):
    notes.set(crash=True)
    daemon.rescan()
    assert missing(daemon, ctl, EVERYWHERE, "stale", "notes") == []


def test_a_server_whose_mode_is_off(daemon, ctl):
    daemon.set_mode("notes", "off")
    daemon.pass_time(days=3)
    assert not daemon.server("notes")["overdue"]
    assert missing(daemon, ctl, EVERYWHERE, "stale", "notes") == []


def test_a_server_that_was_never_listed(config, notes, start_daemon, ctl):
    notes.set(crash=True)
    answers = ABOUT_ALL + ABOUT_AGENTS + ABOUT_NOTES
    assert missing(start_daemon(), ctl, answers, "not_listed", "notes") == []


def test_a_server_that_was_removed(daemon, config, ctl):
    write_config(config, {"other": json.loads(config.read_text())["mcpServers"]["other"]})
    daemon.settle()
    answers = Answers(
        ("servers/notes", "compare?a=notes&b=other", "servers/notes/diff"),
        ("show notes", "diff notes other", "diff notes", "profile notes --json"),
        ABOUT_ITS_TOOLS.pages[:2],
    )
    assert missing(daemon, ctl, answers, "removed", "notes") == []
    for path in ("/servers/notes", "/diff?server=notes"):
        assert 'id="removed"' in daemon.http.get(path, follow_redirects=True).text
    assert daemon.get("/api/gaps")["gaps"] == []


@pytest.mark.parametrize("text", ['{"mcpServers": ', ""])
def test_a_config_file_that_broke(daemon, config, ctl, text):
    config.write_text(text)
    daemon.settle()
    assert missing(daemon, ctl, EVERYWHERE, "broken_file", "mcp.json") == []


def test_a_config_file_that_was_never_read(config, start_daemon, ctl):
    config.write_text('{"mcpServers": ')
    daemon = start_daemon()
    daemon.settle()
    answers = ABOUT_ALL + Answers(("agents", "policy/matrix"), ("agents",), ("/agents", "/matrix"))
    assert missing(daemon, ctl, answers, "broken_file", "mcp.json") == []


@pytest.mark.parametrize("text", ["{", ""])
def test_a_file_of_rules_that_broke(home, config, start_daemon, ctl, text):
    rules = home / ".cursor/permissions.json"
    rules.write_text(json.dumps({"mcpAllowlist": ["notes:search"]}))
    daemon = start_daemon()
    rules.write_text(text)
    daemon.settle()
    assert missing(daemon, ctl, ABOUT_ALL + ABOUT_AGENTS, "broken_file", rules.name) == []


def test_a_file_that_its_client_skips(home, notes, start_daemon, ctl):
    write_config(home / ".claude.json", {"notes": notes})
    write_config(home / ".claude/settings.json", {}, permissions={"defaultMode": "sometimes"})
    daemon = start_daemon()
    daemon.settle()
    agents = Answers(
        ("agents", "agents/claude_code", "policy/matrix"),
        ("agents", "agents claude_code", "matrix", "matrix --csv"),
        ("/agents", "/agents/claude_code", "/matrix"),
    )
    # That is also a high finding, on which the gate fails.
    passing = tuple(line for line in ABOUT_ALL.commands if "--fail-on high" not in line)
    answers = replace(ABOUT_ALL, commands=passing) + agents
    assert missing(daemon, ctl, answers, "skipped_file", "settings.json") == []


@pytest.mark.parametrize("text", ["agents: [", ""])
def test_a_manifest_that_broke(manifest, daemon, ctl, text):
    manifest.write_text(text)
    daemon.settle()
    triage = Answers(("agents", "agents/triage"), ("agents triage",), ("/agents/triage",))
    answers = ABOUT_ALL + ABOUT_CONFLICTS + ABOUT_DELEGATION + triage
    assert missing(daemon, ctl, answers, "broken_file", manifest.name) == []
    assert daemon.get("/api/agents/cursor")["gaps"] == []


def test_a_manifest_that_was_refused_from_the_start(manifest, start_daemon, ctl):
    manifest.write_text("agents: [")
    daemon = start_daemon()
    daemon.settle()
    answers = ABOUT_CONFLICTS + ABOUT_DELEGATION
    assert missing(daemon, ctl, answers, "broken_file", manifest.name) == []


@pytest.mark.parametrize(("target", "said"), [("triage", "itself"), ("refnds", "refnds")])
def test_a_link_that_the_graph_leaves_out(manifest, start_daemon, ctl, target, said):
    manifest.write_text(MANIFEST % target)
    assert missing(start_daemon(), ctl, ABOUT_DELEGATION, "left_out", said) == []


def test_a_loop_through_a_conflicted_agent(manifest, start_daemon, ctl):
    manifest.write_text("include: [a.yml, b.yml]\n" + (MANIFEST % "billing"))
    for name in ("a.yml", "b.yml"):
        text = "agents:\n  billing: {orchestration: {can_delegate_to: [triage]}}\n"
        manifest.with_name(name).write_text(text)
    assert (
        missing(start_daemon(), ctl, ABOUT_DELEGATION, "left_out", "define manifest:billing") == []
    )


@pytest.mark.parametrize("include", ["../outside.yml", "misspelt.yml"])
def test_an_include_that_was_not_read(manifest, start_daemon, ctl, include):
    manifest.write_text(f"include: [{include}]\n" + MANIFEST % "refunds")
    triage = Answers(("agents", "agents/triage"), ("agents", "agents triage"), ("/agents/triage",))
    answers = ABOUT_CONFLICTS + ABOUT_DELEGATION + triage + Answers(("gaps",), ("status",), ("/",))
    assert missing(start_daemon(), ctl, answers, "left_out", include) == []


def test_a_server_that_an_agent_misspells(manifest, start_daemon, ctl):
    manifest.write_text("agents:\n  triage: {servers: [{ref: typo}]}\n")
    answers = Answers(
        ("agents", "agents/triage", "policy/matrix", "findings?agent=triage"),
        ("agents", "agents triage", "matrix", "findings --agent triage"),
        ("/agents", "/agents/triage", "/matrix"),
    )
    assert missing(start_daemon(), ctl, answers, "left_out", "typo") == []


def test_a_filter_for_allowed_tools_counts_the_others_that_may_run_unasked(daemon, ctl):
    answers = Answers(
        ("policy/matrix?access=allowed",), ("matrix --access allowed",), ("/matrix?access=allowed",)
    )
    assert missing(daemon, ctl, answers, "left_out", "may run without asking too: 2") == []


def test_a_swapped_command_in_a_period(daemon, config, mock, ctl):
    daemon.pass_time(days=8)
    write_config(config, {"notes": mock("twin", [tool("search")])})
    daemon.settle()
    answers = Answers(
        ("diff", "servers/notes/diff?since=7d"), ("diff --since 7d", "diff notes --since 7d")
    )
    assert missing(daemon, ctl, answers, "unreviewed", "something else") == []
    ctl("diff", "--since", "7d", "--fail-on-gaps", code=1)
    ctl("ack")
    assert "1 config edit" in ctl.text("diff", "--since", "7d", "--fail-on-gaps")


def test_a_search_for_loops_that_was_cut_short(manifest, start_daemon, ctl):
    names = [f"agent{number}" for number in range(12)]
    links = {
        name: {"orchestration": {"can_delegate_to": [n for n in names if n != name]}}
        for name in names
    }
    manifest.write_text(json.dumps({"agents": links}))
    assert missing(start_daemon(), ctl, ABOUT_DELEGATION, "truncated", "its limit") == []


def test_a_period_without_a_listing(daemon, ctl):
    daemon.pass_time(hours=2)
    answers = Answers(
        ("diff?since=1h", "servers/notes/diff?since=1h"),
        ("diff --since 1h --fail-on security", "diff notes --since 1h", "diff notes --from 1h"),
    )
    assert missing(daemon, ctl, answers, "unchecked", "notes") == []


def test_a_gap_in_the_past(daemon, config, notes, ctl):
    notes.set(crash=True)
    daemon.rescan()
    at = daemon.now().strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    notes.set(crash=None)
    daemon.rescan()
    names = ("servers", "servers/notes", "tools", "agents", "agents/cursor")
    commands = ("servers", "show notes", "tools", "agents", "agents cursor", "matrix", "gaps")
    answers = Answers(
        tuple(f"{name}?at={at}" for name in (*names, "policy/matrix", "gaps")),
        tuple(f"{line} --at {at}" for line in commands),
        tuple(f"/{name}?at={at}" for name in (*names, "matrix", "")),
    )
    assert missing(daemon, ctl, answers, "stale", "notes") == []


def test_a_time_before_history_begins(daemon, ctl):
    names = ("servers", "tools", "agents", "conflicts")
    answers = Answers(
        (*(f"{name}?at=1d" for name in (*names, "gaps", "orchestration")), "diff?until=1d"),
        (*(f"{name} --at 1d" for name in (*names, "gaps", "matrix")), "diff --to 1d"),
        tuple(f"/{name}?at=1d" for name in (*names, "matrix", "delegation", "")),
    )
    assert missing(daemon, ctl, answers, "not_recorded", "before tooldexd began") == []


def test_a_server_that_only_a_subagent_defines(home, notes, start_daemon, ctl):
    write_config(home / ".claude.json", {"notes": notes})
    (home / ".claude/agents").mkdir(parents=True)
    front = "name: scout\ndescription: Looks.\nmcpServers:\n  - inline: {command: demo}\n"
    (home / ".claude/agents/scout.md").write_text(f"---\n{front}---\n")
    answers = Answers(
        ("agents/scout", "agents", "policy/matrix"),
        ("agents scout", "matrix"),
        ("/agents/scout", "/matrix"),
    )
    assert missing(start_daemon(), ctl, answers, "not_listed", "inline") == []
