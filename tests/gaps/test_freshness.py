"""Tests when a listing counts as overdue or stale, and what rescans and gates say of it."""

from datetime import timedelta

import pytest

from tests.support.daemons import write_config
from tests.support.mocks import tool
from tooldexd.model.source import Roots
from tooldexd.store.retention import MIN_SCANS_TO_CONFIRM_DATE

TEAM = "mcp_json_project:team@"


@pytest.fixture
def team(mock):
    return mock("team", [tool("search")])


@pytest.fixture
def config(home, team):
    return write_config(home / "app/.mcp.json", {"team": team})


@pytest.fixture
def daemon(config, start_daemon):
    daemon = start_daemon(Roots(projects=(config.parent,)))
    daemon.trust("team")
    return daemon


def kinds(reply):
    return [gap["kind"] for gap in reply["gaps"]]


def test_a_server_that_nothing_probes_becomes_overdue_until_a_rescan(daemon, team, ctl):
    team.set(tools=[tool("search", "Finds.")])
    daemon.pass_time(hours=47)
    assert not daemon.server("team")["overdue"]
    daemon.pass_time(days=24)
    server = daemon.server("team")
    assert (server["probe_status"], server["overdue"]) == ("found", True)
    (item,) = daemon.get("/api/status")["attention"]
    assert (item["kind"], item["next_step"]) == ("overdue", "Run `tooldexctl rescan team`.")
    period = daemon.get("/api/diff", since="7d")
    assert (period["servers"], period["unchecked"]) == ([], [server["id"]])
    assert daemon.get("/api/servers/team/diff", since="7d")["status"] == "unchecked"

    ctl("rescan", "team")
    assert not daemon.server("team")["overdue"]
    period = daemon.get("/api/diff", since="7d")
    assert (len(period["servers"]), period["unchecked"], period["gaps"]) == (1, [], [])


def test_a_period_that_ends_long_after_its_last_listing_says_so(daemon):
    daemon.pass_time(days=26)
    daemon.rescan()
    daemon.pass_time(days=26)
    period = daemon.get("/api/diff", since="30d")
    assert (period["unchecked"], kinds(period)) == ([], ["overdue"])


def test_a_gate_says_what_it_could_not_check_and_can_fail_on_that(daemon, ctl):
    gates = [("diff", "--since", "7d", "--fail-on", "security"), ("findings", "--fail-on", "high")]
    assert "before tooldexd began" in ctl(*gates[0], "--fail-on-gaps", code=1).stdout
    daemon.pass_time(days=8)
    daemon.rescan()
    for gate in gates:
        ctl(*gate, "--fail-on-gaps")
    daemon.pass_time(days=26)
    for gate in gates:
        assert f"Not checked: {TEAM}" in ctl(*gate, "--json").stderr
        assert "overdue  team: " in ctl(*gate, "--fail-on-gaps", code=1).stdout


def test_a_script_that_changed_on_disk_makes_the_listing_stale(config, team, start_daemon):
    script = config.with_name("server.sh")
    script.write_text('exec "$@"\n')
    entry = {"command": "sh", "args": [str(script), team.entry["command"], *team.entry["args"]]}
    write_config(config, {"team": entry})
    daemon = start_daemon(Roots(projects=(config.parent,)))
    daemon.trust("team")
    assert kinds(daemon.server("team")) == []
    script.write_text('# Pulled.\nexec "$@"\n')
    daemon.settle()
    assert "changed on disk" in daemon.server("team")["gaps"][0]["summary"]
    daemon.rescan()
    assert kinds(daemon.server("team")) == []


def test_a_rescan_names_what_it_left_out_and_how_to_include_it(daemon, ctl):
    (gap,) = daemon.anonymous.post("/api/rescan").json()["gaps"]
    assert (gap["kind"], gap["server_id"][: len(TEAM)]) == ("not_probed", TEAM)
    assert "tooldexctl open" in gap["next_step"]
    assert daemon.rescan()["gaps"] == []
    daemon.set_mode("team", "manual")
    shown = ctl.text("rescan")
    assert "1 not probed" in shown
    assert "Run `tooldexctl rescan team`." in shown


def test_a_probe_is_refused_while_the_servers_file_is_broken(daemon, config, team, ctl):
    config.write_text('{"mcpServers": ')
    starts, reply = team.starts, daemon.http.post("/api/servers/team/rescan")
    assert (reply.status_code, team.starts) == (409, starts)
    assert f"{config}: line 1" in reply.json()["detail"]["error"]
    assert kinds(daemon.rescan()) == ["broken_file", "not_probed"]


def test_a_server_that_its_client_has_switched_off_is_a_gap_only_where_it_is_shown(
    home, team, start_daemon
):
    config = write_config(home / ".cursor/mcp.json", {"team": team})
    daemon = start_daemon()
    write_config(config, {"team": team.entry | {"disabled": True}})
    daemon.pass_time(days=3)
    assert (kinds(daemon.get("/api/status")), kinds(daemon.rescan())) == ([], [])
    assert kinds(daemon.get("/api/tools", q="search")) == ["stale"]


def test_thinning_old_probes_makes_no_server_overdue_in_the_past(home, team, start_daemon):
    with team.http() as url:
        write_config(home / ".cursor/mcp.json", {"team": {"url": url}})
        daemon = start_daemon()
        said = {}
        for hours in [1.5] * 8 + [5] + [1.5] * 2:
            daemon.post("/api/pause")
            daemon.pass_time(hours=hours)
            said[daemon.now().isoformat()] = daemon.server("team")["overdue"]
            daemon.ahead += timedelta(seconds=1)
            daemon.rescan()
        daemon.pass_time(days=100)
        for _ in range(MIN_SCANS_TO_CONFIRM_DATE + 1):
            daemon.rescan()
    daemon.call(daemon.engine.scanner.scheduler.thin())
    assert len(daemon.get("/api/servers/team/probes", limit=1000)["probes"]) < 110
    assert sum(said.values()) == 1
    assert {at: daemon.server("team", at=at)["overdue"] for at in said} == said


def test_a_past_period_without_a_listing_gives_the_listing_before_it(daemon):
    listed = daemon.server("team")["last_seen"]
    daemon.pass_time(hours=10)
    daemon.rescan()
    (gap,) = daemon.get("/api/diff", since="8h", until="4h")["gaps"]
    assert (gap["kind"], gap["since"]) == ("unchecked", listed)
