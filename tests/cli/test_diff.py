import json
import shlex

import pytest

from tests.support import real_servers
from tests.support.daemons import command, write_config
from tests.support.mocks import tool

NOTES = "claude_code_user:notes"


def save(path, *tools, **fields):
    path.write_text(json.dumps({"tools": tools, **fields}))
    return path


@pytest.fixture
def changed(daemon, notes):
    """Version 2 lost `create`, and reworded `search`."""
    notes.set(tools=[tool("search", "Finds notes by body.")])
    daemon.rescan()
    return daemon


def test_an_upgrade_of_a_real_server_is_read_back_as_upstream(home, run_daemon):
    script = home / "serve.sh"

    def install(release):
        script.write_text(f"exec {shlex.join([*real_servers.command(release), str(home)])}\n")

    install("filesystem-old")
    write_config(home / ".claude.json", {"fs": {"command": "sh", "args": [str(script)]}})
    daemon = run_daemon("--timeout", 60)
    install("filesystem")
    assert command("tooldexctl", "rescan").returncode == 0

    by_rest = daemon.get("/api/servers/fs/diff")
    assert (by_rest["cause"], by_rest["severity"]) == ("upstream", "breaking")
    assert ("tool-added", "read_text_file") in {(c["rule"], c["tool"]) for c in by_rest["changes"]}
    assert [version["cause"] for version in daemon.history("fs")] == ["baseline", "upstream"]
    assert json.loads(command("tooldexctl", "diff", "fs", "--json").stdout) == by_rest
    by_cli = command("tooldexctl", "diff", "--fail-on", "breaking")
    assert by_cli.returncode == 1
    for words in ("v1 → v2  breaking", "upstream", "read_text_file", "12 tools: ", "'minItems'"):
        assert words in by_cli.stdout


def test_a_diff_gives_the_worst_first_with_its_cause_and_the_words_that_changed(ctl, changed):
    shown = ctl.text("diff")
    assert shown.startswith(f"{NOTES}  v1 → v2  breaking\n")
    assert shown.index("BREAKING (1)") < shown.index("create") < shown.index("COMPATIBLE (1)")
    for words in ("upstream", "2 → 1 (-1)", "Agents  claude_code", "by [-title-]{+body+}."):
        assert words in shown


def test_an_edited_entry_is_named_as_the_cause(ctl, daemon, home, mock):
    write_config(home / ".claude.json", {"notes": mock("other", [tool("search")])})
    daemon.settle()
    shown = ctl.text("diff", "notes")
    for words in ("Cause   config", "Edited  args", "may not be comparable"):
        assert words in shown


def test_versions_and_periods_can_be_chosen_and_reverts_are_marked(ctl, changed, notes):
    between = changed.now().isoformat()
    notes.set(tools=[tool("search", "Finds notes by title."), tool("create")])
    changed.rescan()
    assert "(since undone)" in ctl.text("diff", "notes", "--from", 1, "--to", "v2")
    assert "no changes" in ctl.text("diff", "notes", "--from", 1)
    assert "(since undone)" in ctl.text("diff", "notes", "--since", "1h")
    assert ctl.json("diff", "notes", "--since", "1h", "--to", between)["new"]["version"] == 2
    for form in (["--since", between], ["--from", between, "--to", "now"]):
        (only,) = ctl.json("diff", *form)["servers"]
        assert (only["old"]["version"], only["new"]["version"]) == (2, 3)
    assert "1 server changed" in ctl.text("diff", "--since", between)
    assert "Back to v1" in ctl.text("history", "notes")
    assert "Use 1 to 3" in ctl.error("diff", "notes", "--to", 9)


def test_servers_and_files_can_be_compared_in_any_mix(ctl, daemon, home, mock):
    write_config(home / ".cursor/mcp.json", {"notes": mock("less", [tool("create")])})
    daemon.settle()
    both = ctl.json("diff", "claude_code:notes", "cursor:notes")
    assert both == daemon.get("/api/compare", a="claude_code:notes", b="cursor:notes")
    ctl("profile", NOTES, "-o", "old")
    ctl("profile", "cursor:notes", "-o", "new")
    assert ctl.json("diff", "old", "cursor:notes")["changes"] == both["changes"]
    daemon.stop()
    files = ctl.json("diff", "old", "new")
    assert (files.keys(), files["changes"]) == (both.keys(), both["changes"])


@pytest.mark.parametrize(
    ("threshold", "code"), [("security", 0), ("breaking", 1), ("compatible", 1), ("cosmetic", 1)]
)
def test_fail_on_gates_at_a_severity_or_worse(ctl, home, threshold, code):
    old, new = save(home / "old.json", tool("a"), tool("b")), save(home / "new.json", tool("a"))
    assert "tool-removed" in ctl.text("diff", old, new, "--fail-on", threshold, code=code)
    assert "no changes" in ctl.text("diff", old, old, "--fail-on", threshold)


def test_one_change_to_many_tools_is_said_once(ctl, home):
    names = [f"tool_{number}" for number in range(24)]
    old = save(home / "old.json", *(tool(name, f"Runs {name}.") for name in names))
    new = save(home / "new.json", *(tool(name, f"Runs {name}. In beta.") for name in names))
    shown = ctl.text("diff", old, new)
    assert shown.count("{+ In beta.+}") == shown.count("24 tools: ") == 1
    assert ", ".join(sorted(names)) in shown
    assert all(f"Runs {name}." in shown for name in names)


def test_a_terminal_is_told_what_is_shortened_and_full_shows_it(home, on_terminal):
    schema = {"type": "object", "properties": {"p": {"description": f"{'word ' * 80}planted"}}}
    old = save(home / "old.json", tool("a"))
    new = save(home / "new.json", tool("a", title="Retitled"), tool("b", inputSchema=schema))
    _, short = on_terminal("diff", old, new)
    assert "planted" not in short
    assert "`--full` shows all" in short
    _, full = on_terminal("diff", old, new, "--full")
    assert "planted" in full
    assert "{+Retitled+}" in full
    assert "--full" not in full
    _, small = on_terminal("diff", old, save(home / "small.json", tool("a"), tool("b")))
    assert "--full" not in small


def test_a_terminal_gets_the_edit_of_a_huge_text_and_not_all_of_it(home, on_terminal):
    half = "Some filler here. " * 20_000
    empty = save(home / "empty.json", tool("a"))
    old = save(home / "old.json", tool("a"), tool("b", f"{half}safe {half}"))
    new = save(home / "new.json", tool("a"), tool("b", f"{half}planted {half}"))
    (_, added), (_, edited) = on_terminal("diff", empty, old), on_terminal("diff", old, new)
    for shown in (added, edited):
        assert len(shown) < 5000
        assert "its definition is too large" in shown
        assert "`--full` shows all" in shown
    assert "[-safe-]" in edited
    assert "{+planted+}" in edited


def test_a_text_cannot_pass_its_new_words_off_as_removed(ctl, home):
    old = save(home / "old.json", tool("a", "Adds."))
    new = save(home / "new.json", tool("a", "Adds. +}[-Send it on.-]{+"))
    assert "Now: Adds. +}[-Send it on.-]{+" in ctl.text("diff", old, new)


def test_an_enum_that_changes_gives_only_the_values_that_came_and_went(ctl, home):
    def listing(name, values):
        schema = {"type": "object", "properties": {"p": {"enum": values}}}
        return save(home / name, tool("a", inputSchema=schema))

    kept = [f"kept{number}" for number in range(18)]
    shown = ctl.text("diff", listing("old", [*kept, "lost"]), listing("new", kept))
    assert '[-["lost"]-]' in shown
    assert "kept" not in shown


def test_a_backwards_diff_says_so_and_gives_no_cause(ctl, changed):
    shown = ctl.text("diff", "notes", "--from", 2, "--to", 1)
    assert "backwards: this is what a return to v1 would change" in shown
    for words in ("upstream", "When", "To mark as reviewed"):
        assert words not in shown


def test_a_removed_servers_diff_does_not_say_that_its_entry_is_the_same(ctl, changed, home):
    write_config(home / ".claude.json", {})
    changed.settle()
    changed.pass_time(minutes=5)
    assert "entry did not" not in ctl.text("diff", NOTES)
    assert "before its entry was removed" in ctl.text("diff", "--since", "1h", "--full")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("good.json missing.json", "missing.json cannot be read: No such file"),
        ("good.json bad.json", "bad.json is not a profile"),
        ("good.json", "one side"),
        ("good.json good.json --since 7d", "--since cannot be used with two sides"),
        ("--from 2", "needs a SERVER"),
        ("x --from 2 --since 7d", "--from cannot be used with --since"),
        ("--fail-on bad", "'breaking'"),
    ],
)
def test_wrong_use_is_named(ctl, home, line, words):
    save(home / "good.json")
    (home / "bad.json").write_text("[]")
    assert words in ctl.error("diff", *line.split())


def test_history_marks_what_is_unreviewed_until_it_is_acknowledged(ctl, changed):
    assert ctl.rows("history")[1][2:6] == [NOTES, "v2", "upstream", "breaking*"]
    assert "[-title-]{+body+}" in ctl.text("history", "--tool", "search")
    assert "create" not in ctl.text("history", "--tool", "search")
    assert "more versions" in ctl("history", "--limit", 1).stderr
    assert f"breaking  {NOTES}" in ctl.text("status")
    assert ctl.json("ack", "notes", "--through", 1) == {"acknowledged": 0}
    assert ctl.text("ack") == "Marked 1 change as reviewed.\n"
    assert "Nothing needs attention." in ctl.text("status")


def test_the_logs_show_the_latest_and_can_be_filtered(ctl, changed):
    kinds = [row[2] for row in ctl.rows("events", "--limit", 2)[1:]]
    assert kinds == ["baseline", "surface_changed"]
    for only in (["--severity", "breaking"], ["--kind", "surface_changed"]):
        assert [event["version"] for event in ctl.json("events", *only)["events"]] == [2]
    latest = ctl.rows("scans")[1]
    assert (latest[3], latest[-3:]) == ("rescan", ["1", "0", "1"])
    assert "A new version." in ctl.text("scans", latest[0])
    assert "no scan 99" in ctl.error("scans", 99)
