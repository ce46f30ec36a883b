import os

from tests.support.mocks import tool
from tooldexd.folders import locate_folders


def test_a_backup_of_a_running_daemon_can_be_restored(ctl, daemon, home):
    reply = ctl.json("backup", "copy.db")
    assert reply == {"path": str(home / "copy.db"), "bytes": (home / "copy.db").stat().st_size}
    history = daemon.history("notes")
    daemon.stop()
    database = locate_folders(os.environ).database
    for file in database.parent.glob(f"{database.name}*"):
        file.unlink()
    (home / "copy.db").replace(database)
    assert "Copied" in ctl.text("backup", "without-a-daemon.db")
    daemon.start()
    assert daemon.history("notes")[0]["first_seen"] == history[0]["first_seen"]


def test_a_backup_replaces_a_file_only_by_force_and_a_live_one_never(ctl, daemon, home):
    folders = locate_folders(os.environ)
    (home / "copy.db").write_text("earlier")
    assert "--force" in ctl.error("backup", "copy.db")
    assert (home / "copy.db").read_text() == "earlier"
    ctl("backup", "copy.db", "--force")
    assert (home / "copy.db").read_bytes().startswith(b"SQLite")

    (home / "link").symlink_to(folders.database)
    for live in (folders.database, f"{folders.database}-wal", folders.key_file, "link"):
        assert "live files" in ctl.error("backup", live, "--force")
    assert "no folder" in ctl.error("backup", "nowhere/copy.db")


def test_there_is_nothing_to_back_up_before_the_first_run(ctl):
    assert "`tooldexd run`" in ctl.error("backup", "copy.db")


def test_a_history_is_forgotten_only_with_consent(ctl, daemon, notes, on_terminal):
    notes.set(tools=[tool("search")])
    daemon.rescan()
    assert "--yes" in ctl.error("forget", "notes")
    code, shown = on_terminal("forget", "notes", answer="n")
    assert (code, len(daemon.history("notes"))) == (1, 2)
    assert "claude_code_user:notes (2 versions)" in shown
    assert "a new history begins" in on_terminal("forget", "notes", answer="y")[1]
    daemon.wait_for("notes", version=1)
    assert ctl.json("forget", "notes", "--yes")["versions"] == 1
