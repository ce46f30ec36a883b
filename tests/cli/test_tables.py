import pytest

from tooldexd.cli.terminal import tables
from tooldexd.cli.terminal.output import display_width

HEADERS = ["SERVER", "STATUS", "TOOLS", "MODE", "CLIENT STATUS", "NOTE"]
NOTE = "The server exited with code 1 before it had listed its tools."
ROWS = [
    ["mcp_json_project:tickets@webapp-9b6971", "connection_failed", "-", "on_rescan", "", NOTE],
    ["cursor_user:文件", "found", "1,200", "scheduled", "Failed to connect in time", ""],
]


@pytest.fixture
def printed(monkeypatch, capsys):
    def run(screen, headers, rows, **options):
        monkeypatch.setattr(tables, "terminal_width", lambda: screen)
        tables.table(headers, rows, **options)
        return capsys.readouterr().out.splitlines()

    return run


@pytest.mark.parametrize("cut_last", [False, True])
def test_a_table_fits_at_any_width_and_breaks_no_word(printed, cut_last):
    whole = [row[:-1] if cut_last else row for row in (HEADERS, *ROWS)]
    words = {word for row in whole for cell in row for word in cell.split()}
    for screen in range(1, 170):
        lines = printed(screen, HEADERS, ROWS, right={"TOOLS"}, cut_last=cut_last, indent=2)
        assert max(map(display_width, lines)) <= screen
        fitting = {word for word in words if display_width(word) <= screen}
        assert fitting <= set(" ".join(lines).split()), screen


def test_columns_without_room_stay_aligned_on_a_further_line(printed):
    assert printed(80, HEADERS, ROWS, right={"TOOLS"}, cut_last=True) == [
        "SERVER",
        "  STATUS             TOOLS  MODE       CLIENT STATUS",
        "  NOTE",
        "mcp_json_project:tickets@webapp-9b6971",
        "  connection_failed      -  on_rescan",
        f"  {NOTE}",
        "cursor_user:文件",
        "  found              1,200  scheduled  Failed to connect in time",
    ]


def test_a_path_wider_than_the_terminal_is_broken_after_a_slash(printed):
    path = "/home/ann/.config/Code/User/globalStorage/some.extension/settings/mcp.json"
    assert printed(40, ["", ""], [["cline", path]]) == [
        "cline",
        "  /home/ann/.config/Code/User/",
        "  globalStorage/some.extension/settings/",
        "  mcp.json",
    ]


def test_a_pipe_gets_each_row_whole_on_one_line(printed):
    rows = [*ROWS, ["x" * 500, "found", "1", "off", "", NOTE * 9]]
    lines = printed(None, HEADERS, rows, cut_last=True)
    assert [line.split() for line in lines[1:]] == [" ".join(row).split() for row in rows]


@pytest.mark.parametrize("command", ["servers", "files --all", "history", "scans"])
def test_the_commands_fit_a_narrow_terminal(daemon, on_terminal, command):
    _, shown = on_terminal(*command.split(), columns=50, NO_COLOR="1")
    assert max(map(len, shown.splitlines())) <= 50, shown


def test_a_suggested_command_is_never_wrapped(daemon, notes, on_terminal):
    notes.set(tools=[])
    daemon.rescan()
    for columns in (50, 70, 80):
        assert "`tooldexctl ack notes --through 2`" in on_terminal("status", columns=columns)[1]
