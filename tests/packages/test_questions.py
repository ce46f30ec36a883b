"""`packages` says which servers ran a package, and when."""

import pytest

from tests.support.runners import NAME
from tests.support.waiting import eventually


def uses(reply):
    return [(use["name"], use["version"], use["until"] is None) for use in reply["packages"]]


@pytest.fixture
def daemon(notes, runners, start_daemon):
    """Ten days ago, the server went from 1.0.0 to 2.0.0, and `tiny` from 1.0.0 to 1.1.0."""
    daemon = start_daemon()
    daemon.set_mode("notes", "on_rescan")
    runners.publish("2.0.0", requires=["markup"])
    runners.publish_library("tiny", "1.1.0")
    for _ in range(2):
        daemon.pass_time(days=10)
        daemon.rescan()
    return daemon


def test_a_name_finds_dependencies_now_then_and_since(daemon, ctl):
    assert uses(ctl.json("packages")) == [(NAME, "2.0.0", True)]
    assert uses(ctl.json("packages", "--at", "15d")) == [(NAME, "1.0.0", True)]
    assert uses(ctl.json("packages", "tiny", "--since", "5d")) == [("tiny", "1.1.0", True)]
    new, old = ctl.json("packages", "tiny", "--since", "15d")["packages"]
    assert (old["version"], old["direct"], old["via"]) == ("1.0.0", False, [NAME, "markup"])
    # It was last probed twenty days ago, and may have run until it was found replaced.
    assert (
        old["first_seen"] == old["last_seen"] < old["until"] == new["first_seen"] < new["last_seen"]
    )
    assert uses(ctl.json("packages", "markup", "--since", "15d")) == [("markup", "3.0.0", True)]
    assert ctl.json("packages", "markup", "--since", "15d")["gaps"] == []
    assert f"{NAME} > markup" in ctl.text("packages", "tiny")

    for name, found in {"Notes_MCP": 2, "t*": 2, "tiny@1.0.0": 1, "tiny==1.*": 2, "tin": 0}.items():
        assert ctl.json("packages", name, "--since", "15d")["total"] == found, name
    page = daemon.get("/api/packages", name="*", limit=2)
    assert uses(daemon.get("/api/packages", name="*", cursor=page["next_cursor"])) == [
        ("tiny", "1.1.0", True)
    ]


def test_no_answer_reassures_beyond_its_period(daemon, ctl, configure):
    assert "also in use earlier" in ctl.text("packages", "tiny@1.0.0")
    assert ctl.text("packages", "lodash", "--since", "5d") == "No server has run lodash since 5d.\n"
    assert ctl.json("packages", "tiny@1.1")["similar"] == ["tiny 1.0.0", "tiny 1.1.0"]
    assert f"come near: {NAME}." in ctl.text("packages", "notes")
    assert "before tooldexd began" in ctl.text("packages", "lodash", "--since", "90d")
    for name in ("tiny@^1", "tiny@latest", " ", "a b c", "pkg:npm/tiny@1.0.0"):
        assert "no package name" in ctl.error("packages", name)
    assert "ends before it starts" in ctl.error("packages", "--since", "1d", "--at", "3d")

    configure()
    daemon.wait_for("notes", present=False)
    assert uses(ctl.json("packages", "tiny")) == []
    assert uses(ctl.json("packages", "tiny", "--since", "1d")) == [("tiny", "1.1.0", False)]
    ctl("forget", "notes", "--yes")
    assert ctl.json("packages", "*", "--since", "90d")["total"] == 0
    assert stored_names(daemon) == []


def test_a_change_while_the_daemon_was_down_is_a_gap(notes, runners, start_daemon, ctl):
    daemon = start_daemon()
    daemon.pass_time(hours=2)

    def upgrade(version):
        runners.publish(version)
        runners.start_in_client(notes)

    def gaps_once(version):
        eventually(lambda: daemon.server("notes")["package"]["version"] == version)
        daemon.wait_for("notes", overdue=False)
        return [gap["summary"] for gap in ctl.json("packages", NAME, "--since", "1h")["gaps"]]

    upgrade("1.0.1")
    assert gaps_once("1.0.1") == []
    daemon.stop()
    upgrade("1.0.2")
    upgrade("1.0.3")
    daemon.start()
    assert ["while tooldexd was stopped" in each for each in gaps_once("1.0.3")] == [True]


def stored_names(daemon):
    with daemon.engine.context.store.read() as db:
        rows = db.connection().exec_driver_sql("SELECT name FROM packages").all()
    return [row.name for row in rows]


def test_unpinned_is_said_once_for_a_package_with_its_version(
    notes, runners, configure, start_daemon, ctl
):
    configure(notes=notes, again=runners.entry("uvx", NAME, "--other"))
    start_daemon()
    (finding,) = [f for f in ctl.json("findings")["findings"] if f["rule"] == "unpinned-package"]
    assert finding["message"].endswith("Pin it to 1.0.0: `tooldexctl pin again`.")
    assert (finding["server_id"], finding["also_in"]) == (
        "cursor_user:again",
        ["cursor_user:notes"],
    )
    assert "`tooldexctl pin notes`" in ctl.text("findings", "notes")
