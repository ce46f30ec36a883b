"""New servers and swapped launches wait for review."""

import shlex

import pytest

from tests.support.daemons import write_config
from tooldexd.engine.config import launch_review


@pytest.fixture
def configure(home, daemon):
    def write(**servers):
        write_config(home / ".claude.json", servers)
        daemon.settle()

    return write


def items(daemon):
    status = daemon.get("/api/status")
    found = [item for item in status["attention"] if item["new_launch"]]
    assert status["unreviewed"] == len(found)
    return found


def kinds(daemon):
    return [item["kind"] for item in items(daemon)]


def with_args(server, *args, **fields):
    return {**server.entry, "args": [*server.entry["args"], *args], **fields}


def test_each_swap_is_shown_in_full_and_acknowledged_by_itself(ctl, daemon, configure, notes):
    configure(notes=with_args(notes, *["--long"] * 100, "first", "--token", "S3cret-one-91"))
    shown = ctl.text("status")
    assert (
        f"Before  command: {shlex.join([notes.entry['command'], *notes.entry['args']])}\n" in shown
    )
    assert f"{' --long' * 100} first --token ***\n" in shown
    (suggested,) = shown.split("`")[1::2]

    configure(notes=with_args(notes, "second"))
    assert ctl.json(*shlex.split(suggested)[1:]) == {"acknowledged": 1}
    (left,) = items(daemon)
    assert "first" in left["old_launch"]["args"]
    assert left["new_launch"]["args"][-1] == "second"
    assert len(daemon.history("notes")) == 1


def test_a_rotated_secret_an_off_switch_and_a_return_need_no_review(daemon, configure, notes):
    configure(notes=with_args(notes, env={"API_KEY": "S3cret-one-91"}))
    configure(notes=with_args(notes, env={"API_KEY": "S3cret-two-92"}, disabled=True))
    configure()
    configure(notes=notes)
    assert items(daemon) == []


def test_a_swap_cannot_hide_behind_a_removal(daemon, configure, notes):
    configure()
    configure(notes=with_args(notes, "other"))
    assert kinds(daemon) == ["launch_changed"]


def test_a_new_server_waits_even_once_it_is_gone_and_gives_no_alert(ctl, daemon, configure, notes):
    configure(notes=notes, extra=with_args(notes, "extra"))
    (item,) = items(daemon)
    assert (item["kind"], item["old_launch"], item["severity"]) == ("new_server", None, None)
    configure(notes=notes)
    assert "It has since been removed." in ctl.text("status")
    ctl("forget", "extra", "--yes")
    ctl("forget", "notes", "--yes")
    assert items(daemon) == []


def test_what_came_while_the_daemon_was_down_waits_unless_it_was_upgraded(
    home, daemon, notes, monkeypatch
):
    daemon.stop()
    monkeypatch.setattr(launch_review, "__version__", "99")
    write_config(home / ".cursor/mcp.json", {"one": notes})
    daemon.start()
    assert items(daemon) == []
    daemon.stop()
    write_config(home / ".cursor/mcp.json", {"one": with_args(notes, "other"), "two": notes})
    daemon.start()
    assert kinds(daemon) == ["launch_changed", "new_server"]


def test_what_the_user_names_or_must_trust_needs_no_second_review(ctl, home, daemon, notes):
    project_file = write_config(home / "app/.mcp.json", {"team": notes})
    own_file = write_config(home / "own.json", {"mine": notes})
    ctl("project", "add", project_file.parent)
    daemon.post("/api/projects/start", {"config_files": [str(own_file)]})
    daemon.trust("team")
    write_config(project_file, {"team": with_args(notes, "other")})
    daemon.settle()
    assert [item["kind"] for item in daemon.get("/api/status")["attention"]] == ["not_trusted"]
    write_config(own_file, {"mine": notes, "more": notes})
    daemon.settle()
    assert kinds(daemon) == ["new_server"]


def test_an_entry_that_was_invalid_is_compared_with_what_it_ran_before(daemon, configure, notes):
    configure(notes={"command": 7})
    configure(notes=notes)
    assert items(daemon) == []
    configure(notes={"command": 7})
    configure(notes=with_args(notes, "other"))
    (item,) = items(daemon)
    assert item["old_launch"]["args"] == notes.entry["args"]


def test_the_first_server_of_a_named_file_that_was_empty_is_new(home, daemon, notes):
    own_file = write_config(home / "own.json", {})
    daemon.post("/api/projects/start", {"config_files": [str(own_file)]})
    write_config(own_file, {"mine": notes})
    daemon.settle()
    assert kinds(daemon) == ["new_server"]
