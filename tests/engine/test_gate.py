"""Nothing starts that the user has not allowed, by any path."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.daemons import write_config
from tests.support.waiting import eventually
from tooldexd.engine.config import debounce
from tooldexd.model.source import Roots


@pytest.fixture
def in_project(project, start_daemon):
    def start(**servers):
        write_config(project / ".mcp.json", servers)
        return start_daemon(Roots(projects=(project,)))

    return start


def try_every_path(daemon, name):
    daemon.anonymous.post("/api/rescan")
    daemon.anonymous.post(f"/api/servers/{name}/rescan")
    daemon.rescan()
    daemon.rescan(name)
    daemon.http.post("/api/rescan/stream")
    daemon.http.post(f"/api/servers/{name}/login")
    daemon.http.post(f"/api/servers/{name}/logout")
    daemon.pass_time(days=10)
    daemon.restart()


def test_an_untrusted_entry_is_neither_started_nor_contacted(mock, project, in_project):
    local, hosted, marker = mock("local"), mock("hosted"), project / "marker"
    with hosted.http() as url:
        entry = {"type": "http", "url": url, "headersHelper": f"touch '{marker}'"}
        daemon = in_project(local=local, hosted=entry)
        for name in ("local", "hosted"):
            daemon.set_mode(name, "scheduled")
            try_every_path(daemon, name)
            assert daemon.server(name)["probe_status"] == "not_trusted"
    assert (local.starts, hosted.requests, marker.exists()) == (0, [], False)
    assert daemon.kinds().count("trust_needed") == 2


def test_a_disabled_entry_never_starts(notes, configure, start_daemon):
    configure(notes={**notes.entry, "disabled": True})
    daemon = start_daemon()
    assert daemon.set_mode("notes", "scheduled")["mode"] == "off"
    try_every_path(daemon, "notes")
    assert (daemon.server("notes")["probe_status"], notes.starts) == ("disabled", 0)


def test_no_probe_and_mode_off_hold_even_when_it_is_named(mock, configure, start_daemon):
    flagged, off = mock("flagged"), mock("off")
    configure(flagged=flagged, off=off)
    daemon = start_daemon(no_probe=["flagged"])
    daemon.set_mode("off", "off")
    for name in ("flagged", "off"):
        try_every_path(daemon, name)
        assert daemon.server(name)["probe_status"] == "skipped"
    assert (flagged.starts, off.starts) == (0, 1)


def test_an_untrusted_twin_gets_no_share_of_a_probe(mock, configure, in_project):
    with mock("hosted").http() as url:
        configure(mine={"type": "http", "url": url})
        daemon = in_project(theirs={"type": "http", "url": url})
    assert (daemon.server("mine")["version"], daemon.server("theirs")["version"]) == (1, None)


def test_trust_starts_it_once_and_then_only_on_the_users_rescan(mock, project, in_project):
    team = mock("team")
    daemon = in_project(team=team)
    assert [result["status"] for result in daemon.trust()["results"]] == ["found"]
    assert team.launches[0]["cwd"] == str(project)
    daemon.pass_time(days=10)
    daemon.anonymous.post("/api/rescan")
    assert daemon.anonymous.post("/api/servers/team/rescan").status_code == 403
    assert team.starts == 1
    daemon.rescan()
    assert team.starts == 2


def test_trust_can_come_with_a_schedule(mock, in_project):
    team = mock("team")
    daemon = in_project(team=team)
    daemon.trust(mode="scheduled")
    daemon.pass_time(days=2)
    assert team.starts == 2


def test_an_edit_withdraws_trust(mock, project, in_project):
    team = mock("team")
    daemon = in_project(team=team)
    daemon.trust(mode="scheduled")
    edited = {**team.entry, "args": [*team.entry["args"], "--more"]}
    write_config(project / ".mcp.json", {"team": edited})
    daemon.wait_for("team", probe_status="not_trusted")
    try_every_path(daemon, "team")
    assert team.starts == 1
    assert daemon.kinds()[-2:] == ["config_changed", "trust_needed"]


def test_only_what_was_shown_can_be_trusted(mock, project, in_project):
    shown, swapped = mock("shown"), mock("swapped")
    daemon = in_project(team=shown)
    (item,) = daemon.post("/api/trust/preview", {})["entries"]
    write_config(project / ".mcp.json", {"team": swapped})
    reply = daemon.http.post("/api/trust", json={"digests": {item["server_id"]: item["digest"]}})
    assert (reply.status_code, shown.starts, swapped.starts) == (409, 0, 0)


def test_untrust_stops_a_probe_that_waits_for_a_slot(mock, configure, project, start_daemon):
    slow, team = mock("slow"), mock("team")
    configure(slow=slow)
    write_config(project / ".mcp.json", {"team": team})
    daemon = start_daemon(Roots(projects=(project,)), concurrency=1, timeout=60)
    daemon.trust()
    slow.set(hold=True)
    with daemon.http.stream("POST", "/api/rescan/stream") as rescan:
        eventually(lambda: slow.starts == 2)
        daemon.post("/api/untrust", {"project": str(project)})
        slow.set(hold=None)
        rescan.read()
    assert (team.starts, daemon.server("team")["probe_status"]) == (1, "not_trusted")


def test_a_manual_entry_starts_only_when_the_user_names_it(notes, configure, start_daemon):
    configure(bridge={**notes.entry, "args": [*notes.entry["args"], "mcp-remote"]})
    daemon = start_daemon()
    daemon.rescan()
    server = daemon.server("bridge")
    assert (server["mode"], server["probe_status"], notes.starts) == ("manual", "skipped", 0)
    assert "tooldexctl rescan bridge" in server["probe_hint"]
    assert daemon.rescan("bridge")["status"] == "found"


def test_a_config_file_is_probed_once_when_first_seen(mock, home, start_daemon):
    extra = mock("extra")
    file = write_config(home / "extra.json", {"extra": extra})
    daemon = start_daemon(Roots(config_files=(file,)))
    write_config(file, {"extra": {**extra.entry, "env": {"A": "1"}}})
    daemon.pass_time(days=10)
    assert (daemon.server("custom:extra")["mode"], extra.starts) == ("on_rescan", 1)


def test_removing_one_config_file_changes_nothing_for_another(mock, home, start_daemon):
    second = mock("second")
    files = [write_config(home / f"{s.name}.json", {"db": s}) for s in (mock("first"), second)]
    daemon = start_daemon(Roots(config_files=tuple(files)))
    tagged = list(daemon.servers())[1]
    daemon.set_mode(tagged, "off")
    daemon.http.delete("/api/projects", params={"path": str(files[0])})
    daemon.stop()
    daemon = start_daemon()
    daemon.rescan()
    assert (list(daemon.servers()), second.starts) == ([tagged], 1)


def test_a_project_that_drops_out_of_sight_frees_nothing(
    mock, home, project, configure, start_daemon
):
    with_file, with_code = mock("with_file"), mock("with_code")
    (project / ".env").write_text("A=1")
    configure(
        with_file={**with_file.entry, "envFile": str(project / ".env")},
        with_code={**with_code.entry, "args": [*with_code.entry["args"], str(project / "a.py")]},
    )
    write_config(home / ".claude.json", {}, projects={str(project): {}})
    daemon = start_daemon()
    events = daemon.events()
    write_config(home / ".claude.json", {})
    daemon.pass_time(days=2)
    assert (with_file.starts, with_code.starts, daemon.events()) == (0, 1, events)


def test_off_switches_that_are_gone_for_a_moment_start_nothing(mock, home, project, start_daemon):
    off = mock("off")
    write_config(project / ".mcp.json", {"off": off})
    switches = project / ".claude/settings.local.json"
    write_config(switches, {}, disabledMcpjsonServers=["off"])
    daemon = start_daemon(Roots(projects=(project,)))
    daemon.trust(mode="scheduled")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(debounce, "REMOVAL_DEBOUNCE_SECONDS", 600)
        switches.unlink()
        eventually(lambda: daemon.engine.context.settled.held)
        write_config(switches, {}, disabledMcpjsonServers=["off"])
        daemon.settle()
    assert (off.starts, daemon.events(kind="config_changed")) == (0, [])
    switches.unlink()
    daemon.wait_for("off", probe_status="found")


def test_a_mode_names_the_twins_that_it_does_not_hold_for(notes, home, start_daemon):
    write_config(home / ".claude.json", {"twin": notes})
    assert start_daemon().set_mode("notes", "off")["twins"] == ["claude_code_user:twin"]


def test_a_child_gets_only_what_is_declared_or_passed(notes, configure, start_daemon, monkeypatch):
    monkeypatch.setenv("PASSED", "yes")
    monkeypatch.setenv("OTHER", "no")
    start_daemon(servers={"notes": {"pass_env": ["PASSED"]}})
    env = notes.launches[0]["env"]
    assert (env["PASSED"], "OTHER" in env) == ("yes", False)


@pytest.mark.parametrize("more", [{}, {"disabled": True}])
def test_a_client_is_not_asked_to_start_a_manual_entry_unless_confirmed(
    mock, home, start_daemon, monkeypatch, more
):
    claude = home / "bin/claude"
    claude.parent.mkdir()
    claude.write_text('#!/bin/sh\necho "notes: srv - ✓ Connected"\n')
    claude.chmod(0o755)
    monkeypatch.setenv("PATH", str(claude.parent))
    write_config(home / ".claude.json", {"notes": mock("notes").entry | more})
    daemon = start_daemon()
    daemon.set_mode("notes", "manual")
    held_back = daemon.post("/api/clients/ask")["needs_confirmation"]
    assert held_back == {"claude_code": ["claude_code_user:notes"]}
    assert daemon.server("notes")["connection_status"] is None
    daemon.post("/api/clients/ask", confirmed=True)
    assert "connected" in daemon.server("notes")["connection_status"].lower()


def test_docker_is_run_only_as_the_command_of_an_entry(home, configure, start_daemon, monkeypatch):
    docker, calls = home / "bin/docker", home / "calls"
    docker.parent.mkdir()
    docker.write_text(f'#!/bin/sh\necho "$@" >> "{calls}"\n')
    docker.chmod(0o755)
    monkeypatch.setenv("PATH", str(docker.parent), prepend=":")
    (home / ".docker/mcp").mkdir(parents=True)
    with closing(sqlite3.connect(home / ".docker/mcp/mcp-toolkit.db")) as database, database:
        database.execute("CREATE TABLE working_set(id text primary key, name, servers, secrets)")
        database.execute(
            "INSERT INTO working_set VALUES ('dev', 'Dev', ?, '{}')", ['[{"image": "acme/notes"}]']
        )
    configure(toolkit={"command": "docker", "args": ["mcp", "gateway", "run"]})
    daemon = start_daemon()
    daemon.pass_time(days=7)
    assert len(daemon.servers()) == 3
    assert set(calls.read_text().splitlines()) == {
        "mcp gateway run",
        "mcp gateway run --profile dev",
    }


def test_a_program_that_may_prompt_waits_for_its_name_or_a_chosen_mode(
    mock, home, configure, start_daemon
):
    server, op = mock("vault"), home / "op"
    op.write_text("#!/bin/sh\necho asked >> asked\n")
    op.chmod(0o755)
    script = f'KEY=$({op} read op://v/k) exec "$0" "$@"'
    args = ["-c", script, server.entry["command"], *server.entry["args"]]
    configure(vault={"command": "sh", "args": args})
    daemon = start_daemon()
    daemon.rescan()
    assert not (home / "asked").exists()
    daemon.rescan("vault")
    assert ((home / "asked").read_text(), server.starts) == ("asked\n", 1)
    daemon.set_mode("vault", "scheduled")
    daemon.pass_time(days=2)
    assert server.starts == 2
