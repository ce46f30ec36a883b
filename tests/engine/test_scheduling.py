"""Tests what is probed unattended, and when."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from tests.support.mocks import tool
from tests.support.waiting import eventually
from tooldexd.engine.probing import scheduler


def probes(daemon, name):
    return len(daemon.get(f"/api/servers/{name}/probes")["probes"])


def test_the_scheduler_wakes_by_itself(notes, start_daemon):
    daemon = start_daemon(stale_after_stdio="1s")
    notes.set(tools=[tool("search"), tool("create"), tool("share")])
    daemon.wait_for("notes", version=2)
    assert daemon.get("/api/scans")["scans"][0]["trigger"] == "schedule"


def test_a_probe_that_fell_due_while_the_laptop_slept_runs_on_waking(
    notes, start_daemon, monkeypatch
):
    class MovedDatetime(datetime):
        @classmethod
        def now(cls, tz=None):
            return daemon.now().astimezone(tz)

    monkeypatch.setattr(scheduler, "WAKE_UP_SECONDS", 0.05)
    daemon = start_daemon()
    eventually(lambda: daemon.engine.scanner.scheduler.next_probe_at)
    # Every wall clock jumps, no timer moves, and nothing asks for a scan.
    monkeypatch.setattr("apscheduler.schedulers.base.datetime", MovedDatetime)
    monkeypatch.setattr(scheduler, "utc_now", daemon.now)
    daemon.ahead += timedelta(days=2)
    eventually(lambda: notes.starts == 2)
    assert daemon.get("/api/scans")["scans"][0]["trigger"] == "schedule"


def test_remote_servers_go_stale_in_an_hour_and_stdio_ones_in_a_day(
    notes, mock, configure, start_daemon
):
    with mock("hosted").http() as url:
        configure(notes=notes, hosted={"url": url})
        daemon = start_daemon()
        seen = []
        for minutes in (55, 10, 25 * 60):
            daemon.pass_time(minutes=minutes)
            seen.append((probes(daemon, "hosted"), probes(daemon, "notes")))
    assert seen == [(1, 1), (2, 1), (3, 2)]


def test_a_restart_starts_only_what_is_due(notes, start_daemon):
    daemon = start_daemon()
    events = daemon.events()
    daemon.restart()
    assert (notes.starts, len(daemon.get("/api/scans")["scans"])) == (1, 1)
    daemon.stop()
    daemon.ahead += daemon.engine.context.setup.settings.stale_after_stdio * 2
    daemon.start()
    assert (notes.starts, daemon.events()) == (2, events)


def test_retries_back_off(notes, start_daemon):
    notes.set(crash=True)
    daemon, retried_at = start_daemon(), []
    for minute in range(1, 20):
        before = probes(daemon, "notes")
        daemon.pass_time(minutes=1)
        retried_at += [minute] * (probes(daemon, "notes") - before)
    assert len(retried_at) == 3
    first, second, third = retried_at
    assert first < second - first < third - second


def test_the_era_is_remembered_over_a_restart(notes, start_daemon):
    notes.set(discover="exit")
    daemon = start_daemon()
    daemon.restart()
    assert notes.starts == 2
    assert daemon.rescan("notes")["status"] == "found"
    assert notes.starts == 3


def test_on_change_is_never_stale(notes, start_daemon):
    daemon = start_daemon()
    daemon.set_mode("notes", "on_change")
    daemon.pass_time(days=30)
    assert notes.starts == 1
    assert daemon.set_mode("notes", "default")["mode"] == "scheduled"
    eventually(lambda: notes.starts == 2)


def test_on_battery_stdio_probes_wait_three_days_at_most(notes, mock, configure, start_daemon):
    with mock("hosted").http() as url:
        configure(notes=notes, hosted={"url": url})
        daemon = start_daemon()
        daemon.on_battery = True
        daemon.pass_time(days=3)
        assert (notes.starts, probes(daemon, "hosted")) == (1, 2)
        daemon.pass_time(days=1, hours=2)
    assert notes.starts == 2


def test_a_pause_outlasts_a_restart_and_stops_only_unattended_probes(notes, start_daemon):
    daemon = start_daemon()
    daemon.post("/api/pause")
    daemon.restart()
    daemon.pass_time(days=2)
    assert (notes.starts, daemon.get("/api/status")["daemon"]["paused"]) == (1, True)
    daemon.rescan()
    daemon.pass_time(days=2)
    assert notes.starts == 2
    daemon.post("/api/resume")
    eventually(lambda: notes.starts == 3)


def test_a_clock_that_jumps_either_way_loses_and_invents_nothing(notes, start_daemon):
    daemon = start_daemon()
    daemon.pass_time(days=3650)
    assert notes.starts == 2
    notes.set(tools=[tool("search"), tool("create"), tool("share")])
    daemon.pass_time(days=-7300)
    assert [version["version"] for version in daemon.history("notes")] == [1, 2]
    assert daemon.server("notes")["tool_count"] == 3
    daemon.pass_time(hours=1)
    assert notes.starts == 3


def test_a_hung_server_delays_no_other(mock, configure, start_daemon):
    hung = mock("hung", hang=True)
    configure(hung=hung)
    daemon = start_daemon(wait=False, timeout=600)
    configure(hung=hung, quick=mock("quick"))
    daemon.wait_for("quick", probe_status="found")
    eventually(lambda: daemon.get("/api/progress")["probing"] == ["cursor_user:hung"])
    daemon.stop()
    assert hung.alive() == []


def test_no_more_run_at_once_than_the_limit(mock, configure, start_daemon):
    servers = {name: mock(name, hold=True) for name in "abcde"}
    configure(**servers)
    daemon = start_daemon(wait=False, concurrency=2, timeout=60)
    eventually(lambda: sum(server.starts for server in servers.values()) == 2)
    progress = daemon.get("/api/progress")
    assert (len(progress["probing"]), len(progress["waiting"])) == (2, 3)
    for server in servers.values():
        server.set(hold=None)
    daemon.wait_until_idle()
    assert daemon.get("/api/status")["by_status"] == {"found": 5}


def test_a_rescan_gets_a_probe_begun_after_it_was_asked_for(notes, start_daemon):
    notes.set(hold=True)
    daemon = start_daemon(wait=False, timeout=60)
    eventually(lambda: notes.starts)
    with ThreadPoolExecutor() as threads:
        first = threads.submit(daemon.rescan)
        eventually(lambda: len(daemon.get("/api/scans")["scans"]) == 2)
        assert daemon.rescan()["status"] == "already_scanning"
        assert len(notes.alive()) == 1
        notes.set(hold=None)
        assert first.result() == {
            "status": "ok",
            "servers": 1,
            "tools": 2,
            "scan_id": 2,
            "gaps": [],
        }
    assert notes.starts == 2
