"""Real runners install from a loopback registry, and tooldexd follows what they install."""

import json
import shutil
import sys
import venv

import pytest

from tests.support.daemons import write_config
from tests.support.downloads import PYTHON_RUNNERS
from tests.support.registry import Registry
from tests.support.runners import NAME
from tests.support.waiting import eventually
from tooldexd.engine.packages import monitor
from tooldexd.files.regular_file import stamp_of
from tooldexd.model.source import Roots

LATEST = f"{NAME}@latest"
NPX, UVX = ["npx", "-y", LATEST], ["uvx", LATEST]
BOTH = pytest.mark.parametrize("line", [NPX, UVX], ids=["npx", "uvx"])
ARGS = ["two words", "--", "--flag"]


def release(daemon, name="notes"):
    return (daemon.server(name)["package"] or {}).get("version")


def package_events(daemon):
    return daemon.events(kind="package_changed")


def settle(daemon):
    """Wait until no install is changing, and all that follows from that is done."""
    daemon.settle()
    eventually(lambda: not daemon.engine.context.config.installs.unsettled)
    daemon.settle()


@pytest.fixture
def started(runners, configure, alerting):
    """Starts a daemon on one server at 1.0.0, and returns it with the entry."""

    def start(line, **settings):
        runners.publish_library("markup", "3.0.0")
        runners.publish("1.0.0", requires=["markup"])
        configure(notes=(entry := runners.entry(*line)))
        return alerting(**settings), entry

    return start


@pytest.mark.parametrize(
    "line",
    [
        NPX,
        UVX,
        ["pnpm", "dlx", LATEST],
        ["bunx", LATEST],
        ["pipx", "run", NAME],
        ["uv", "tool", "run", "--from", NAME, NAME],
        ["env", "A=1", "npx", "--yes", f"--package={NAME}", NAME],
    ],
    ids=lambda line: line[0],
)
def test_only_a_client_or_the_user_runs_a_new_release(started, runners, line):
    daemon, entry = started([*line, *ARGS])
    package = daemon.server("notes")["package"]
    assert (package["name"], package["version"]) == (NAME, "1.0.0")
    assert package["integrity"].startswith(
        "sha512-" if package["ecosystem"] == "npm" else "record-"
    )
    assert daemon.get("/api/packages", name="markup")["packages"][0]["via"] == [NAME]
    assert daemon.get("/api/packages", name="markup")["gaps"] == []

    runners.publish("2.0.0", "search", "share", requires=["markup"])
    runners.registry.requests.clear()
    daemon.pass_time(days=2)
    assert runners.registry.requests == []
    assert runners.starts == [{"version": "1.0.0", "args": ARGS}] * 2
    assert daemon.server("notes")["unattended_start"] == "installed"

    runners.start_in_client(entry)
    daemon.wait_for("notes", version=2, overdue=False)
    assert (release(daemon), daemon.tool_names("notes")) == ("2.0.0", ["search", "share"])
    assert [e["summary"] for e in package_events(daemon)] == [f"{NAME} 1.0.0 -> 2.0.0."]
    assert "rescan" not in [scan["trigger"] for scan in daemon.get("/api/scans")["scans"]]

    for _ in range(2):
        runners.start_in_client(entry)
    settle(daemon)
    assert len(daemon.get("/api/servers/notes/probes")["probes"]) == 3
    assert len(package_events(daemon)) == 1


@BOTH
def test_a_rescan_runs_the_command_as_written_and_records_the_upgrade_once(started, runners, line):
    daemon, _ = started(line)
    runners.publish("2.0.0", "other", requires=["markup"])
    daemon.rescan()
    settle(daemon)
    assert runners.versions_run == ["1.0.0", "2.0.0"]
    assert len(package_events(daemon)) == 1
    diff = daemon.get("/api/servers/notes/diff")
    assert [diff[side]["package"]["version"] for side in ("old", "new")] == ["1.0.0", "2.0.0"]
    (alert,) = daemon.alerts()
    assert f"{NAME} 1.0.0 -> 2.0.0" in alert["body"]
    assert f"{NAME} 1.0.0 -> 2.0.0" in daemon.get("/api/status")["attention"][0]["summary"]


@pytest.mark.parametrize(
    ("settings", "ran"),
    [
        ({"follow_latest": True}, "2.0.0"),
        ({"servers": {"notes": {"follow_latest": True}}}, "2.0.0"),
        ({"follow_latest": True, "servers": {"notes": {"follow_latest": False}}}, "1.0.0"),
    ],
)
def test_follow_latest_lets_the_schedule_fetch(started, runners, settings, ran):
    daemon, _ = started(UVX, **settings)
    runners.publish("2.0.0")
    daemon.pass_time(days=2)
    assert runners.versions_run == ["1.0.0", ran]
    assert release(daemon) == ran


def test_an_edited_entry_runs_as_written_once_and_a_restart_forgets_nothing(
    started, runners, configure
):
    daemon, _ = started(UVX)
    runners.publish("2.0.0")
    configure(notes=runners.entry(*UVX, "--edited"))
    eventually(lambda: release(daemon) == "2.0.0")
    runners.publish("3.0.0")
    daemon.restart()
    daemon.pass_time(days=2)
    assert runners.versions_run == ["1.0.0", "2.0.0", "2.0.0"]


def test_a_runner_in_a_shell_script_is_replaced_there(started, runners):
    daemon, _ = started(["sh", "-c", f'cd / && exec uvx "{LATEST}" "$0"', "given"])
    runners.publish("2.0.0")
    daemon.pass_time(days=2)
    assert runners.starts == [{"version": "1.0.0", "args": ["given"]}] * 2


def test_a_runner_that_python_starts_as_a_module_is_replaced_with_it(started, runners):
    daemon, _ = started([str(PYTHON_RUNNERS / "bin/python"), "-m", "uv", "tool", "run", LATEST])
    runners.publish("2.0.0")
    daemon.pass_time(days=2)
    assert runners.versions_run == ["1.0.0"] * 2


def test_a_runner_that_cannot_be_replaced_runs_as_written_and_show_says_so(started, home, ctl):
    (home / "start.sh").write_text(f"exec npx -y {LATEST}\n")
    daemon, _ = started(["sh", str(home / "start.sh")])
    assert release(daemon) == "1.0.0"
    assert "may fetch and run a new release" in ctl.text("show", "notes")


def test_a_server_that_erases_its_command_line_is_still_known(runners, configure, start_daemon):
    runners.publish("1.0.0", title="notes")
    configure(notes=runners.entry(*NPX))
    server = start_daemon().server("notes")
    assert (server["package"]["version"], server["unattended_start"]) == ("1.0.0", "installed")


def test_a_release_or_dependency_with_the_same_tools_is_a_quiet_event(started, runners, ctl):
    daemon, entry = started(UVX)
    runners.publish("1.0.1", requires=["markup"], contents="other")
    runners.start_in_client(entry)
    eventually(lambda: package_events(daemon))
    runners.publish_library("markup", "3.1.0")
    daemon.rescan()
    assert [(e["summary"], e["details"], e["severity"]) for e in package_events(daemon)] == [
        (f"{NAME} 1.0.0 -> 1.0.1.", [], None),
        (f"{NAME} 1.0.1: 1 dependency changed.", ["markup 3.0.0 -> 3.1.0"], None),
    ]
    assert (daemon.alerts(), daemon.get("/api/status")["attention"]) == ([], [])
    assert len(daemon.history("notes")) == 1
    assert f"{NAME} 1.0.0 -> 1.0.1" in ctl.text("history", "notes")
    assert f"{NAME} 1.0.0 -> 1.0.1" in ctl.text("diff", "notes", "--since", "1d")
    assert "2 package changes" in ctl.text("diff", "--since", "1d")
    assert f"{NAME} 1.0.1" in ctl.text("servers")
    before = package_events(daemon)[0]["at"]
    assert daemon.server("notes", at=before)["package"]["version"] == "1.0.1"
    first = daemon.history("notes")[0]["first_seen"]
    assert daemon.server("notes", at=first)["package"]["version"] == "1.0.0"


@BOTH
def test_the_same_version_with_other_contents_is_a_security_event(started, runners, home, line):
    daemon, entry = started(line)
    runners.registry.unpublish(NAME)
    runners.publish("1.0.0", requires=["markup"], contents="stolen")
    for cache in (".npm", ".cache/uv"):
        shutil.rmtree(home / cache, ignore_errors=True)
    runners.start_in_client(entry)
    (event,) = eventually(lambda: package_events(daemon))
    assert event["severity"] == "security"
    assert "the same version has other contents" in event["summary"]
    assert [alert["severity"] for alert in eventually(daemon.alerts)] == ["security"]
    daemon.wait_for("notes", overdue=False)
    (item,) = daemon.get("/api/status")["attention"]
    assert (item["kind"], item["event_id"]) == ("package", event["id"])
    assert "unreviewed" in [gap["kind"] for gap in daemon.get("/api/diff")["gaps"]]
    daemon.post("/api/ack", {"event": event["id"]})
    assert daemon.get("/api/status")["attention"] == []


@BOTH
def test_a_projects_entry_gets_the_event_and_is_not_started(runners, project, start_daemon, line):
    runners.publish("1.0.0")
    write_config(project / ".mcp.json", {"notes": (entry := runners.entry(*line))})
    daemon = start_daemon(Roots(projects=(project,)))
    daemon.trust("notes")
    runners.publish("2.0.0", "other")
    runners.start_in_client(entry)
    server = daemon.wait_for("notes", overdue=True)
    daemon.pass_time(hours=1)
    assert (server["package"]["version"], len(package_events(daemon))) == ("2.0.0", 1)
    assert "package has changed" in server["gaps"][0]["summary"]
    assert (runners.versions_run, daemon.tool_names("notes")) == (["1.0.0", "2.0.0"], ["search"])
    daemon.rescan("notes")
    assert not daemon.server("notes")["overdue"]


@pytest.mark.parametrize("barrier", ["off", "manual", "paused"])
def test_an_installed_program_passes_the_gate(started, runners, barrier):
    daemon, entry = started(UVX)
    daemon.post("/api/pause") if barrier == "paused" else daemon.set_mode("notes", barrier)
    runners.publish("2.0.0")
    runners.start_in_client(entry)
    eventually(lambda: package_events(daemon))
    daemon.pass_time(days=3)
    assert runners.versions_run == ["1.0.0", "2.0.0"]


@BOTH
def test_a_cleaned_cache_starts_nothing_until_a_client_installs_again(started, runners, home, line):
    daemon, entry = started(line)
    for cache in (".npm", ".cache/uv"):
        shutil.rmtree(home / cache, ignore_errors=True)
    runners.registry.requests.clear()
    daemon.pass_time(days=1, hours=3)
    server = daemon.wait_for("notes", overdue=True)
    settle(daemon)
    assert "install is gone" in server["gaps"][0]["summary"]
    assert (runners.registry.requests, runners.versions_run) == ([], ["1.0.0"])

    runners.start_in_client(entry)
    daemon.wait_for("notes", overdue=False)
    assert daemon.kinds() == ["server_added", "baseline"]


@pytest.mark.parametrize("damage", [b"", b'{"packages": {"node_mod', b"[]", b"\xff\0", None])
def test_a_damaged_lock_invents_no_change(started, runners, home, damage):
    daemon, _ = started(NPX)
    package = daemon.server("notes")["package"]
    (lock,) = home.glob(".npm/_npx/*/node_modules/.package-lock.json")
    lock.unlink() if damage is None else lock.write_bytes(damage)
    settle(daemon)
    daemon.pass_time(days=2)
    daemon.rescan()
    assert runners.versions_run == ["1.0.0"] * 3
    assert (daemon.kinds(), daemon.server("notes")["package"]) == (
        ["server_added", "baseline"],
        package,
    )


@pytest.mark.parametrize("step", ["manifest", "dependency", "program"])
def test_a_half_finished_install_invents_no_change_and_is_not_started(started, runners, home, step):
    daemon, _ = started(NPX)
    (modules,) = home.glob(".npm/_npx/*/node_modules")
    shutil.copytree(modules, home / "whole", symlinks=True)
    # From now on the daemon relies on the watched files, which a dependency does not touch.
    eventually(lambda: stamp_of(modules / ".package-lock.json").settled)
    settle(daemon)
    if step == "manifest":
        manifest = modules / NAME / "package.json"
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": "2.0.0"}))
    else:
        shutil.rmtree(modules / ("markup" if step == "dependency" else ".bin"))
    daemon.pass_time(days=1, hours=3)
    settle(daemon)
    assert daemon.kinds() == ["server_added", "baseline"]
    assert "half finished" in daemon.wait_for("notes", overdue=True)["gaps"][0]["summary"]
    assert runners.versions_run == ["1.0.0"]

    shutil.rmtree(modules)
    (home / "whole").rename(modules)
    daemon.wait_for("notes", overdue=False)
    assert daemon.kinds() == ["server_added", "baseline"]


def test_an_environment_that_uv_made_for_another_command_is_not_taken(
    runners, configure, start_daemon
):
    for version in ("0.5.0", "1.0.0"):
        runners.publish(version)
    configure(notes=runners.entry(*UVX), pinned=runners.entry("uvx", f"{NAME}==1.0.0"))
    daemon = start_daemon()
    runners.publish_library("markup", "3.0.0")
    runners.publish("2.0.0")
    runners.publish("3.0.0rc1")
    runners.publish("9.0.0", name="other-mcp", requires=[NAME])
    for args in (
        [f"{NAME}==0.5.0"],
        [f"{NAME}==3.0.0rc1"],
        ["other-mcp"],
        ["--with=markup", LATEST],
    ):
        runners.run("uvx", *args)
    settle(daemon)
    assert package_events(daemon) == []
    runners.run(*UVX)
    eventually(lambda: release(daemon) == "2.0.0")
    settle(daemon)
    assert release(daemon, "pinned") == "1.0.0"


@pytest.mark.parametrize(
    "line",
    [
        ["uvx", "--exclude-newer", "7 days", NAME],
        ["env", "UV_EXCLUDE_NEWER=7 days", *UVX],
        ["uvx", "--with", "markup==3.0.0", NAME],
    ],
    ids=["option", "variable", "with"],
)
def test_a_release_that_an_entry_may_be_holding_back_is_not_run(started, runners, line):
    daemon, _ = started(line)
    runners.publish("2.0.0", requires=["markup"])
    runners.run(*UVX)
    assert "may or may not" in daemon.wait_for("notes", overdue=True)["gaps"][0]["summary"]
    daemon.pass_time(days=2)
    assert (runners.versions_run, package_events(daemon)) == (["1.0.0", "2.0.0"], [])


def test_the_same_name_from_another_index_is_not_run(started, runners):
    daemon, _ = started(UVX)
    with Registry() as runners.registry:
        runners.publish("9.0.0")
        runners.run(*UVX)
    assert "may or may not" in daemon.wait_for("notes", overdue=True)["gaps"][0]["summary"]
    daemon.pass_time(days=2)
    assert (runners.versions_run, release(daemon)) == (["1.0.0", "9.0.0"], "1.0.0")


def test_a_server_that_never_answers_is_known_and_retried_from_its_install(
    runners, configure, start_daemon
):
    runners.publish("1.0.0", waits_for="/nothing")
    configure(notes=runners.entry(*UVX))
    runners.run("uvx", "--from", LATEST, "python", "-c", "")
    daemon = start_daemon(timeout=2)
    runners.publish("2.0.0")
    daemon.pass_time(days=2)
    assert (release(daemon), set(runners.versions_run)) == ("1.0.0", {"1.0.0"})
    assert daemon.server("notes")["probe_status"] == "timeout"


def test_a_server_behind_a_proxy_is_the_package_and_the_proxy_a_gap(started, runners, ctl):
    runners.publish_proxy()
    daemon, _ = started(["uvx", "proxy", *UVX])
    assert (release(daemon), daemon.server("notes")["unattended_start"]) == ("1.0.0", "as_written")
    assert f"also runs code from outside {NAME}" in ctl.text("packages", "proxy")


def test_a_script_that_a_package_runs_is_a_gap(started, runners, mock, home, ctl):
    runners.publish_proxy()
    server = mock("loose").entry
    started(["uvx", "proxy", server["command"], *server["args"]])
    assert "also runs code from outside proxy" in ctl.text("packages", "lodash")


def test_a_package_left_in_the_home_folder_hides_no_upgrade(runners, configure, start_daemon, home):
    (stray := home / "node_modules/colours").mkdir(parents=True)
    (stray / "package.json").write_text('{"name": "colours", "version": "7.0.0"}')
    peer = {"peerDependenciesMeta": {"colours": {"optional": True}}}
    runners.publish_library("markup", "3.0.0", peerDependencies={"colours": "*"}, **peer)
    runners.publish("1.0.0", requires=["markup"])
    configure(notes=runners.entry(*NPX))
    daemon = start_daemon()
    runners.publish("2.0.0", "other", requires=["markup"])
    runners.run(*NPX)
    assert daemon.wait_for("notes", version=2)["package"]["version"] == "2.0.0"


def test_a_probe_of_a_half_finished_install_invents_no_change(
    runners, configure, start_daemon, home
):
    runners.publish_library("markup", "3.0.0")
    runners.publish("1.0.0", requires=["markup"])
    configure(notes=runners.entry(*install_in_folder(runners, home)))
    daemon = start_daemon()
    shutil.rmtree(home / "servers/node_modules/markup")
    daemon.rescan()
    assert daemon.kinds() == ["server_added", "baseline"]


def test_an_install_that_cannot_be_read_stops_no_scan(started, monkeypatch):
    daemon, _ = started(UVX)

    def refuse(install):
        # Permissions do not bind root, as whom CI runs.
        raise PermissionError

    monkeypatch.setattr(monitor, "watched_paths", refuse)
    daemon.pass_time(days=1, hours=3)
    assert "unreadable" in daemon.wait_for("notes", overdue=True)["gaps"][0]["summary"]
    assert daemon.rescan()["status"] == "ok"


def install_globally(runners, home):
    runners.run("npm", "install", "--global", "--prefix", home / "global", LATEST)
    return [str(home / "global/bin" / NAME)]


def install_in_folder(runners, home):
    runners.run("npm", "install", "--prefix", home / "servers", LATEST)
    return ["node", str(home / f"servers/node_modules/{NAME}/index.js")]


def install_as_tool(runners, home):
    runners.run("uv", "tool", "install", "--upgrade", NAME)
    return [str(home / ".local/bin" / NAME)]


def install_in_environment(runners, home):
    venv.create(home / "env", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "env/bin/python"]
    runners.run(*pip, "install", "--upgrade", NAME, "unrelated")
    return [str(home / "env/bin/python"), "-m", "notes_mcp"]


@pytest.mark.parametrize(
    "install", [install_globally, install_in_folder, install_as_tool, install_in_environment]
)
def test_an_install_of_the_users_own_is_known_and_watched(
    runners, configure, start_daemon, home, install
):
    runners.publish_library("unrelated", "1.0.0")
    runners.publish_library("markup", "3.0.0")
    runners.publish("1.0.0", requires=["markup"])
    configure(notes=runners.entry(*install(runners, home)))
    daemon = start_daemon()
    found = daemon.get("/api/packages", name="*")["packages"]
    assert [(use["name"], use["version"]) for use in found] == [
        ("markup", "3.0.0"),
        (NAME, "1.0.0"),
    ]

    runners.publish("2.0.0", "other", requires=["markup"])
    install(runners, home)
    eventually(lambda: release(daemon) == "2.0.0" and daemon.tool_names("notes") == ["other"])
    assert [e["summary"] for e in package_events(daemon)] == [f"{NAME} 1.0.0 -> 2.0.0."]


def test_pipx_with_pip_is_known_and_started_directly(started, runners):
    daemon, _ = started(["pipx", "run", "--backend", "pip", NAME])
    runners.registry.requests.clear()
    daemon.pass_time(days=2)
    assert (release(daemon), daemon.server("notes")["unattended_start"]) == ("1.0.0", "installed")
    assert (runners.versions_run, runners.registry.requests) == (["1.0.0"] * 2, [])


def test_a_change_of_runner_or_installer_is_no_other_contents(started, runners, configure, home):
    daemon, _ = started(UVX)
    runners.publish_library("unrelated", "1.0.0")
    configure(notes=runners.entry(*install_in_environment(runners, home)))
    eventually(lambda: len(runners.starts) == 2)
    settle(daemon)
    assert (release(daemon), package_events(daemon)) == ("1.0.0", [])


def test_a_server_that_is_no_package_is_unknown(mock, configure, start_daemon, ctl):
    configure(notes=mock("notes"))
    daemon = start_daemon()
    assert daemon.server("notes")["package"] is None
    assert ["Package", "unknown"] in ctl.rows("show", "notes")
    assert [gap["kind"] for gap in ctl.json("packages", "lodash")["gaps"]] == ["package_unknown"]
    assert "in what could be checked" in ctl.text("packages", "lodash")
