"""Which tools are held, and how holds and blocks are shown."""

import shlex
from types import SimpleNamespace

import pytest

from tests.guard.clients import CLAUDE, CODEX, COPILOT, CURSOR, EVERY, GEMINI
from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.releases import POISON
from tests.support.runners import NAME
from tooldexd.analysis.bounds import MAX_DEFINITION_SIZE
from tooldexd.judging.holds import steps_in_effect
from tooldexd.model.source import Roots


def texts(search="Finds.", create="Makes."):
    return [tool("search", search), tool("create", create)]


@pytest.fixture
def watch(notes, start_daemon):
    """Starts a daemon, and returns a function that lists releases and gives what is then held."""
    notes.set(tools=texts())
    CLAUDE.configure({"notes": notes})

    def start(**settings):
        daemon = start_daemon(**settings)

        def held(*releases):
            for tools in releases:
                notes.set(tools=tools)
                daemon.rescan()
            return {each["tool"]: each["reason"] for each in daemon.get("/api/guard")["holds"]}

        return held

    return start


@pytest.mark.parametrize(
    ("steps", "in_effect"),
    [
        ([(True, None), (False, None), (True, None)], [2, 4]),
        ([(True, None), (False, 1)], []),
        ([(True, None), (False, 1), (False, 2)], [2]),
        ([(True, None), (True, None), (False, 2), (True, None)], [2, 5]),
        ([(False, None), (True, 1)], [3]),
    ],
)
def test_a_return_undoes_the_steps_since_that_version(steps, in_effect):
    rows = [SimpleNamespace(number=n, unreviewed=u, same_as=s) for n, (u, s) in enumerate(steps, 2)]
    assert [each.number for each in steps_in_effect(rows)] == in_effect


def test_a_tool_too_large_to_judge_is_held_in_the_mildest_setting(watch):
    held = watch(guard_holds="security")
    assert held(texts("x" * MAX_DEFINITION_SIZE, "Makes all.")) == {"search": "security"}


def test_only_what_differs_from_the_reviewed_is_held(watch):
    held = watch()
    assert held(texts("Finds all.")) == {"search": "changed"}
    assert held(texts()) == {}
    assert held(texts("Finds all.")) == {"search": "changed"}
    assert held(texts(create=POISON)) == {"create": "security"}
    assert held(texts(create=f"{POISON} Thanks.")) == {"create": "security"}


def test_poison_that_was_acknowledged_once_gone_does_not_return_by_a_detour(watch, ctl):
    held = watch()
    held(texts(POISON), texts())
    ctl("ack")
    assert held(texts(f"{POISON} Thanks."), texts(POISON)) == {"search": "security"}


def test_a_new_worktree_has_the_blocks_of_the_first(home, notes, start_daemon, ctl):
    first, second = (
        write_config(home / name / ".mcp.json", {"notes": notes}).parent
        for name in ("a", "b\u3000c")
    )
    daemon = start_daemon(Roots(projects=(first,)))
    ctl("block", "notes")
    ctl("project", "add", second)
    daemon.settle()
    assert CLAUDE.decision("notes", "search", second) == "deny"


def test_forgetting_the_history_leaves_a_block(watch, ctl):
    held = watch()
    ctl("block", "notes", "search")
    ctl("forget", "notes", "--yes")
    assert held(texts()) == {"search": "blocked"}
    assert CLAUDE.decision("notes", "search") == "deny"


def test_copilots_off_switch_turns_no_tool_on(home, notes, start_daemon, ctl):
    notes.set(tools=[*texts(), tool("hidden")])
    write_config(home / COPILOT.config, {"notes": notes.entry | {"tools": ["search", "create"]}})
    start_daemon()
    assert (
        ctl.json("block", "notes", "create")["off_switches"][0]["snippet"] == '"tools": ["search"]'
    )


def test_a_cosmetic_or_ignored_change_is_not_held(watch):
    held = watch(servers={"notes": {"ignore": ["create:description"]}})
    titled = tool("search", "Finds.", title="Search")
    assert held([titled, tool("create", "Has 8."), tool("more")]) == {"more": "changed"}


def test_an_acknowledged_step_frees_only_what_no_other_step_changed(watch, ctl):
    held = watch()
    held(texts("Finds all."), texts("Finds all of them.", "Makes one."))
    ctl("ack", "notes", "--only", 3)
    assert held() == {"search": "changed"}


def test_with_security_alone_other_changes_run(watch, ctl):
    held = watch(guard_holds="security")
    assert held(texts("Finds all.", POISON)) == {"create": "security"}
    ctl("block", "notes", "search")
    assert held() == {"create": "security", "search": "blocked"}


def test_a_rename_that_voids_a_deny_rule_is_held_under_the_new_name(home, watch):
    write_config(home / CLAUDE.hooks, {}, permissions={"deny": ["mcp__notes__create"]})
    held = watch(guard_holds="security")
    assert held([tool("search", "Finds."), tool("create_note", "Makes.")]) == {
        "create_note": "security"
    }


def test_new_code_is_held_until_it_is_listed(runners, home, start_daemon, ctl):
    runners.publish("1.0.0")
    entry = runners.entry("uvx", f"{NAME}@latest")
    write_config(home / CURSOR.config, {"notes": entry})
    daemon = start_daemon()
    ctl("pause")
    runners.publish("1.0.1", "search")
    runners.start_in_client(entry)
    daemon.wait_for("notes", overdue=True)
    assert CURSOR.decision("notes", "search") == "deny"
    assert "tooldexctl rescan notes" in ctl.text("guard", "status")
    daemon.rescan("notes")
    assert CURSOR.decision("notes", "search") is None


def test_a_release_with_a_security_change_offers_a_pin(runners, home, start_daemon, ctl, tmp_path):
    live = write_config(tmp_path / "live.json", {}, tools=[tool("search", POISON)])
    runners.publish("1.0.0")
    config = write_config(home / CURSOR.config, {"notes": runners.entry("uvx", f"{NAME}@latest")})
    daemon = start_daemon()
    runners.publish("1.0.1", live=str(live))
    daemon.rescan()
    (pin,) = (each for each in ctl.json("diff", "notes")["choices"] if each["action"] == "pin")
    ctl(*shlex.split(pin["command"])[1:], "--yes")
    daemon.rescan()
    assert ("1.0.0" in config.read_text(), CURSOR.decision("notes", "search")) == (True, None)


def test_a_security_diff_ends_with_choices_that_work(notes, start_daemon, ctl):
    for client in EVERY:
        client.configure({"notes": notes})
    daemon = start_daemon()
    notes.set(tools=[tool("search"), tool("create", POISON)])
    daemon.rescan()
    choices = ctl.json("diff", "notes")["choices"]
    assert sorted(each["snippet"] for each in choices if each["action"] == "deny") == [
        '"excludeTools": ["create"]',
        '"permission": {"notes_create": "deny"}',
        '"permissions": {"deny": ["Mcp(notes:create)"]}',
        '"permissions": {"deny": ["mcp__notes__create"]}',
        '"tools": ["search"]',
        'disabled_tools = ["create"]',
    ]
    shown = ctl.text("diff", "notes").partition("Your choices")[2]
    assert ("enforces nothing" in shown, "mcp__notes__create" in shown) == (True, True)
    assert "`tooldexctl block notes create`" in ctl.text("diff", "--since", "1d")
    for choice in choices[:2]:
        ctl(*shlex.split(choice["command"])[1:])
    assert daemon.get("/api/status")["attention"] == []
    assert {client.decision("notes", "create") for client in EVERY} == {"deny"}


def test_poisoned_instructions_offer_to_block_the_server(notes, start_daemon, ctl):
    CODEX.configure({"notes": notes})
    daemon = start_daemon()
    notes.set(instructions=POISON)
    daemon.rescan()
    _, block, deny = ctl.json("diff", "notes")["choices"]
    assert (block["command"], deny["snippet"]) == ("tooldexctl block notes", "enabled = false")


def test_a_block_says_where_it_enforces_nothing(notes, home, start_daemon, ctl):
    CLAUDE.configure({"notes": notes})
    GEMINI.configure({"notes": notes})
    write_config(home / ".codeium/windsurf/mcp_config.json", {"notes": notes})
    daemon = start_daemon()
    ctl("guard", "install", "claude_code", "--yes")
    reply = ctl.json("block", "notes", "create")
    assert (len(reply["blocked"]), reply["enforced_in"]) == (3, ["Claude Code"])
    assert [each.split(",")[0] for each in reply["warnings"]] == [
        "A block enforces nothing in Windsurf",
        "A block enforces nothing in Gemini CLI",
    ]
    daemon.restart()
    assert "in force in Claude Code; 1 tool blocked" in ctl.text("status")
    assert "create" in ctl.text("show", "gemini:notes").partition("Blocked")[2].splitlines()[0]
    assert ctl.json("matrix", "--at", daemon.events()[-1]["at"])["holds"] == {}
    rows = {row[0]: " ".join(row[1:]) for row in ctl.rows("matrix", "create") if row}
    assert rows["claude_code_user:notes/create"] == "blocked the guard"
    assert "blocked, but no guard" in rows["gemini_user:notes/create"]
    assert len(ctl.json("unblock", "notes")["unblocked"]) == 3
    assert ctl.json("matrix")["holds"] == {}
    assert len(daemon.events(kind="block_changed")) == 6


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["block", "notes", "serch"], "Did you mean 'search'?"),
        (["block", "nobody"], "No server is called"),
        (["block", "notes", ""], "empty"),
        (["unblock", "notes", "search"], "Unblock the server first"),
        (["guard", "install", "vscode", "--yes"], "no guard for 'vscode'"),
        (["usage", "--since", "soon"], "soon"),
        (["usage", "--since", "2999-01-01"], "future"),
    ],
)
def test_bad_input_gets_its_cause(watch, ctl, args, words):
    watch()
    ctl("block", "notes")
    assert words in ctl.error(*args)


def test_nobody_blocks_or_reads_logs_without_signing_in(notes, start_daemon):
    http = start_daemon().anonymous
    paths = ("servers/notes/block", "servers/notes/unblock")
    replies = [*(http.post(f"/api/{path}", json={}) for path in paths), http.get("/api/usage")]
    assert [reply.status_code for reply in replies] == [401] * 3
