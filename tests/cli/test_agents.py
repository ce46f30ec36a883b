import csv

from tests.support.daemons import write_config
from tests.support.mocks import tool

NOTES = "claude_code_user:notes"


def test_each_access_comes_with_the_rule_that_decides_it(ctl, daemon, home):
    settings = home / ".claude/settings.json"
    write_config(settings, {}, permissions={"deny": ["mcp__notes__create"]})
    daemon.settle()
    assert ctl.rows("agents")[1][:3] == ["claude_code", "client", "1"]
    for line in (["agents", "claude_code"], ["matrix", "create", "--server", "notes"]):
        (row,) = [row for row in ctl.text(*line).splitlines() if "denied" in row]
        assert "mcp__notes__create" in row
        assert str(settings) in row
    assert "nobody" in ctl.error("agents", "nobody")


def test_the_csv_holds_no_formula(ctl, daemon, notes):
    notes.set(tools=[tool('a;=1+1,"b"'), tool("c\n=cmd")])
    daemon.rescan()
    assert list(csv.reader(ctl.text("matrix", "--csv").splitlines())) == [
        ["tool", "claude_code"],
        [f'{NOTES}/a;\'=1+1,"b"', "ask"],
        [f"{NOTES}/c<U+000A>=cmd", "ask"],
    ]


def test_many_agents_fit_a_terminal(ctl, home, notes, start_daemon, on_terminal):
    uses = {"servers": [{"ref": "notes", "tools": [{"name": "search", "access": "allowed"}]}]}
    agents = {f"agent_{number}": uses for number in range(9)}
    write_config(home / ".config/tooldexd/tooldex.yml", {"notes": notes}, "servers", agents=agents)
    start_daemon()
    lines = on_terminal("matrix", NO_COLOR="1")[1].splitlines()
    assert max(map(len, lines)) <= 80
    assert ["manifest:notes/search", *"+" * 9] in map(str.split, lines)
    assert ["manifest:notes/search", *["allowed"] * 9] in ctl.rows("matrix")


def test_conflicts_name_their_files(ctl, home, start_daemon):
    folder = home / ".config/tooldexd"
    folder.mkdir(parents=True)
    (folder / "tooldex.yml").write_text("include: [a.yml, b.yml]\nagents: {own: {}}")
    (folder / "a.yml").write_text("agents: {twice: {}, own: {}}")
    (folder / "b.yml").write_text("agents: {twice: {}}")
    start_daemon()
    shown = ctl.text("conflicts")
    for words in ("error  agent twice", "warning  agent own", "a.yml", "b.yml"):
        assert words in shown
    assert "2 conflicts" in ctl.text("agents")
