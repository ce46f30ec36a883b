"""Prometheus scrapes the daemon, and the example rules fire on what they name."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import httpx2
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support.collectors import free_port, is_listening
from tests.support.downloads import PROMETHEUS
from tests.support.mocks import tool
from tests.support.real_servers import installed
from tests.support.releases import POISON
from tests.support.runners import NAME
from tests.support.waiting import eventually

RULES = Path(__file__).parents[2] / "docs/examples/prometheus-rules.yml"


def find(name):
    return shutil.which(name) or installed(PROMETHEUS / "usr/bin" / name)


def families(daemon):
    return list(text_string_to_metric_families(daemon.http.get("/metrics").text))


def samples(daemon):
    every = (each for family in families(daemon) for each in family.samples)
    return {
        " ".join([s.name.removeprefix("tooldexd_"), *s.labels.values()]): s.value for s in every
    }


@pytest.fixture
def daemon(configure, notes, start_daemon):
    configure(notes=notes)
    return start_daemon(require_token=True)


def test_the_numbers_follow_the_state_and_the_series_do_not(daemon, configure, notes, mock):
    before = eventually(lambda: "high_findings" in (found := samples(daemon)) and found)
    assert (before["servers found"], before["unreviewed_changes security"]) == (1, 0)
    notes.set(tools=[tool("search", POISON)])
    configure(notes=notes, broken=mock("broken", crash=True))
    daemon.rescan()
    daemon.post("/api/pause")
    daemon.pass_time(days=3)
    after = eventually(lambda: (found := samples(daemon)).get("high_findings") and found)
    assert after.keys() == before.keys()
    ones = (
        "servers connection_failed",
        "unreviewed_changes security",
        "queue_items failing",
        "paused",
    )
    assert [after[each] for each in ones] == [1] * len(ones)
    assert after["servers_overdue"] == 2
    assert after["unreviewed_age_seconds security"] >= 3 * 86_400
    daemon.post("/api/ack")
    assert samples(daemon)["unreviewed_age_seconds security"] == 0


def test_a_later_change_does_not_shorten_the_wait_of_the_first(daemon, notes):
    notes.set(tools=[tool("search", POISON)])
    daemon.rescan()
    daemon.pass_time(days=3)
    notes.set(tools=[tool("search", POISON), tool("fetch", POISON)])
    daemon.rescan()
    (item,) = (each for each in daemon.get("/api/status")["queue"] if each["kind"] == "change")
    assert (item["severity"], item["worst_version"]) == ("security", 3)
    assert samples(daemon)["unreviewed_age_seconds security"] >= 3 * 86_400


def test_an_undelivered_event_shows_as_an_age_and_a_problem(configure, notes, start_daemon):
    configure(notes=notes)
    daemon = start_daemon(otlp_endpoint=f"http://127.0.0.1:{free_port()}")
    eventually(lambda: samples(daemon)["problems"] == 1)
    daemon.pass_time(hours=2)
    found = samples(daemon)
    assert (found["outbox_age_seconds otlp"] >= 7200, found["outbox_age_seconds alerts"]) == (
        True,
        0,
    )


def test_the_access_rules_are_those_of_the_api(daemon):
    assert daemon.anonymous.get("/metrics").status_code == 401
    assert daemon.http.get("/metrics", headers={"Host": "other.example"}).status_code == 403


def test_promtool_accepts_the_metrics_and_rules_which_name_only_real_ones(daemon):
    text = daemon.http.get("/metrics").text
    subprocess.run([find("promtool"), "check", "metrics"], input=text, text=True, check=True)
    subprocess.run([find("promtool"), "check", "rules", RULES], check=True)
    named = set(re.findall(r"tooldexd_\w+", RULES.read_text()))
    assert named <= {each.name for each in families(daemon)}


def test_a_real_prometheus_scrapes_it_and_raises_the_alert(home, daemon, notes):
    notes.set(tools=[tool("search", POISON)])
    daemon.rescan()
    daemon.pass_time(hours=2)
    job = {
        "job_name": "tooldexd",
        "static_configs": [{"targets": [daemon.url.removeprefix("http://")]}],
        "authorization": {"credentials_file": str(home / ".local/state/tooldexd/token")},
    }
    intervals = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config = {"global": intervals, "rule_files": [str(RULES)], "scrape_configs": [job]}
    (home / "prometheus.yml").write_text(yaml.safe_dump(config))
    port = free_port()
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--log.level=error"]

    def firing():
        reply = httpx2.get(f"http://127.0.0.1:{port}/api/v1/alerts", trust_env=False, verify=False)
        alerts = json.loads(reply.text)["data"]["alerts"] if reply.is_success else []
        return [each["labels"]["alertname"] for each in alerts if each["state"] == "firing"]

    argv = [find("prometheus"), *flags, f"--web.listen-address=127.0.0.1:{port}"]
    with subprocess.Popen(argv) as process:
        try:
            eventually(lambda: is_listening(port))
            assert eventually(firing) == ["TooldexSecurityChangeUnreviewed"]
        finally:
            process.kill()


def test_no_malware_is_no_all_clear_until_osv_has_answered(configure, runners, osv, start_daemon):
    runners.publish("1.0.0")
    configure(notes=runners.entry("npx", "-y", NAME))
    daemon = start_daemon(osv_url=osv.url)
    names = ("servers_with_malware", "releases_not_audited", "gaps not_audited")
    assert [samples(daemon)[each] for each in names] == [0, 1, 1]
    osv.add("MAL-1", NAME, "1.0.0")
    daemon.post("/api/audit")
    assert [samples(daemon)[each] for each in names] == [1, 0, 0]
