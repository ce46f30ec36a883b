import pytest

from tests.support.daemons import write_config


@pytest.fixture
def cloned(home, mock):
    """The server of the project `app`, which the daemon has not been told of."""
    server = mock("cloned")
    write_config(home / "app/.mcp.json", {"cloned": {**server.entry, "env": {"KEY": "as-written"}}})
    return server


@pytest.mark.parametrize(
    ("answer", "code", "status", "mode"),
    [
        ("y", 0, "found", "on_rescan"),
        ("s", 0, "found", "scheduled"),
        ("", 1, "not_trusted", "on_rescan"),
    ],
)
def test_a_terminal_is_shown_the_entry_and_asked(
    daemon, cloned, on_terminal, answer, code, status, mode
):
    exit_code, shown = on_terminal("trust", "--project", "app", answer=answer)
    assert shown.index("KEY=as-written") < shown.index("Trust it? [y/s/N]")
    server = daemon.server("cloned")
    assert (exit_code, server["probe_status"], server["mode"]) == (code, status, mode)
    assert cloned.starts == (status == "found")


def test_a_script_must_say_yes_and_is_still_shown_the_entry(ctl, daemon, cloned):
    assert "--yes" in ctl.error("trust", "--project", "app")
    assert cloned.starts == 0
    done = ctl("trust", "cloned", "--yes", "--mode", "manual")
    assert "KEY=as-written" in done.stderr
    assert "found  1 tool" in done.stdout
    assert daemon.server("cloned")["mode"] == "manual"
    assert "Trusted already" in ctl.text("trust", "cloned")
    assert ctl.json("trust", "cloned") == {"trusted": [], "results": []}
    assert "needs no trust" in ctl.error("trust", "notes")


def test_with_no_argument_it_means_the_project_that_one_is_in(
    ctl, daemon, cloned, home, monkeypatch
):
    assert "trust --project ." in ctl.text("trust", "--yes")
    assert "has 1 server" in ctl.text("project", "add", "app")
    name = daemon.server("cloned")["id"]
    assert f"`tooldexctl trust {name}`" in ctl.text("trust", "--yes")
    assert cloned.starts == 0

    (home / "app/src").mkdir()
    monkeypatch.chdir(home / "app/src")
    assert ctl.json("trust", "--yes")["trusted"] == [name]
    assert ctl.json("untrust") == {"untrusted": [name]}
    assert ctl.text("untrust", "cloned") == "cloned was not trusted.\n"


def test_projects_are_added_and_removed_by_relative_paths(ctl, daemon, cloned, home):
    ctl("project", "add", "./app/")
    assert ctl.rows("project", "list")[1] == [str(home / "app"), "1", "added"]
    assert "Its history stays" in ctl.text("project", "remove", "app")
    assert ctl.json("project", "list")["projects"] == []
    assert "never added" in ctl.error("project", "remove", "app")
    assert "not a folder" in ctl.error("project", "add", "nowhere")


def test_a_mode_holds_until_it_is_set_back(ctl, daemon, notes):
    assert "is off" in ctl.text("mode", "notes", "off")
    ctl("rescan")
    assert notes.starts == 1
    chosen = daemon.set_mode("notes", "off")
    assert ctl.json("mode", "notes", "off") == chosen
    assert ctl.json("mode", "notes") == chosen
    assert ctl.json("mode", "notes", "default")["mode"] == "scheduled"
    assert "'on_rescan'" in ctl.error("mode", "notes", "sometimes")


def test_a_pause_shows_in_the_status(ctl, daemon):
    assert ctl.json("pause") == {"paused": True}
    assert "`tooldexctl resume`" in ctl.text("status")
    ctl("resume")
    assert "Paused" not in ctl.text("status")
