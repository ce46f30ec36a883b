"""Advisories come from a stand-in for OSV."""

import json
import socket

import pytest

from tests.support.osv import MAX_QUERIES
from tests.support.runners import NAME
from tests.support.waiting import eventually

IN_USE = {(NAME, "1.0.0"), ("markup", "3.0.0"), ("tiny", "1.0.0")}


def advisories(reply):
    return [f for f in reply["findings"] if f["rule"] != "unpinned-package"]


def test_nothing_is_sent_unasked_and_then_only_names_and_versions(start, osv, ctl):
    daemon = start(advisories_skip=["Mark*"])
    daemon.pass_time(days=2)
    assert not daemon.get("/api/audit")["checked"]
    assert daemon.anonymous.post("/api/audit").status_code == 401
    assert osv.batches == []
    assert ctl.text("audit").splitlines() == [
        "OSV has no advisory about the 2 releases in use.",
        "`advisories_skip` left out 1 release.",
    ]
    assert osv.batches == [
        [
            {"package": {"ecosystem": "PyPI", "name": name}, "version": "1.0.0"}
            for name in (NAME, "tiny")
        ]
    ]


def test_a_vulnerability_is_one_finding_with_its_fix_and_no_alert(start, osv, ctl):
    osv.page_size = 1
    osv.add(
        "GHSA-1",
        "tiny",
        "1.0.0",
        fixed=["0.9", "1.0.10", "2.0"],
        severity="CRITICAL",
        aliases=["CVE-1"],
    )
    osv.add(
        "PYSEC-1", "tiny", "1.0.0", fixed=["1.0.9"], aliases=["CVE-1"], summary="Bad\x1b[0m parse."
    )
    osv.add("GHSA-2", "tiny", "1.0.0", withdrawn="2026-02-01T00:00:00Z")
    osv.add("PYSEC-2", NAME, "1.0.0")
    daemon = start()
    found = ctl.json("audit")["findings"]
    assert [(f["rule"], f["level"], f["excerpt"]) for f in found] == [
        (
            "vulnerable-package",
            "high",
            f"tiny 1.0.0, pulled in by {NAME} > markup: Bad<U+001B>[0m parse "
            "(GHSA-1, PYSEC-1, CVE-1). Fixed in 1.0.10.",
        ),
        ("vulnerable-package", "medium", f"{NAME} 1.0.0: PYSEC-2. No fixed version is known."),
    ]
    assert [len(batch) for batch in osv.batches] == [3, 1, 1]
    assert advisories(ctl.json("findings", "notes")) == found
    assert daemon.alerts() == []

    osv.fetches.clear()
    osv.add("GHSA-1", "tiny", "1.0.0", severity="LOW", modified="2026-03-01T00:00:00Z")
    ctl("audit", "--fail-on", "high")
    ctl("audit", "--fail-on", "medium", code=1)
    assert osv.fetches == ["GHSA-1"]


@pytest.mark.parametrize(
    "reply", [(503, {}), (200, {}), (200, {"results": []}), (200, b"<html>"), (302, {})], ids=str
)
def test_an_error_is_not_checked_and_keeps_the_last_answer(start, osv, ctl, reply):
    osv.add("GHSA-1", "tiny", "1.0.0")
    daemon = start()
    found = ctl.json("audit")["findings"]
    osv.reply = reply
    failed = ctl.json("audit", code=1)
    assert (failed["checked"], failed["findings"]) == (False, found)
    assert ctl.text("audit", code=1).startswith("Not checked.")
    daemon.restart()
    assert [gap["kind"] for gap in daemon.get("/api/audit")["gaps"]] == ["not_audited"]
    osv.reply = None
    assert ctl.json("audit")["checked"]


def test_offline_is_not_checked_and_quotes_no_password(start, ctl):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        start(osv_url=f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}")
        text = ctl.text("audit", code=1)
    assert "Nothing answers at" in text
    assert "no advisory" not in text
    assert "hunter2" not in text


def test_an_advisory_that_cannot_be_fetched_still_counts(start, osv, ctl):
    osv.add("MAL-1", "tiny", "1.0.0", summary="Steals.")
    osv.fetch_reply = (500, {})
    daemon = start()
    assert [f["rule"] for f in ctl.json("audit", code=1)["findings"]] == ["malicious-package"]
    osv.fetch_reply = None
    assert "Steals" in ctl.text("audit")
    assert len(daemon.alerts()) == 1


def test_switched_on_it_asks_about_each_new_package_and_daily(start, osv, runners, notes, ctl):
    daemon = start(advisories=True)
    eventually(lambda: daemon.get("/api/audit")["checked"])
    assert osv.asked == IN_USE
    osv.batches.clear()
    osv.add("MAL-1", NAME, "2.0.0")
    runners.publish("2.0.0", requires=["markup"])
    runners.start_in_client(notes)
    eventually(daemon.alerts)
    assert osv.asked == {(NAME, "2.0.0")}

    osv.reply = (500, {})
    daemon.pass_time(hours=25)
    eventually(lambda: daemon.get("/api/status")["daemon"]["problems"])
    assert osv.asked > IN_USE
    assert "not_audited" in [gap["kind"] for gap in ctl.json("findings")["gaps"]]
    osv.reply = None
    daemon.pass_time(minutes=20)
    eventually(lambda: not daemon.get("/api/status")["daemon"]["problems"])


def test_a_large_tree_goes_in_batches_and_a_local_package_is_not_sent(
    configure, home, osv, start_daemon, runners, ctl
):
    runners.publish("1.0.0")
    runners.run("npm", "install", "--prefix", home / "own", NAME)
    names = [f"part-{number}" for number in range(MAX_QUERIES + 5)]
    for name in names:
        (folder := home / "own/node_modules" / name).mkdir()
        (folder / "package.json").write_text(json.dumps({"name": name, "version": "1.0.0"}))
    manifest = {"name": "private", "version": "0.1.0", "dependencies": dict.fromkeys(names, "*")}
    (home / "own/package.json").write_text(json.dumps(manifest))
    (home / "own/node_modules" / NAME / "index.js").rename(home / "own/server.js")
    configure(own=runners.entry("node", str(home / "own/server.js")))
    start_daemon(osv_url=osv.url)
    assert "OSV does not cover" in ctl.text("audit")
    assert [len(batch) for batch in osv.batches] == [MAX_QUERIES, 5]
    assert osv.asked == {(name, "1.0.0") for name in names}
