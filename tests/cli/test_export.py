"""Exports are valid, say what they lack, and keep a server's text as text."""

import csv
import io
import json
import re
import sys

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator

from tests.support.daemons import write_config
from tests.support.markdown import HOSTILE, assert_inert, rendered
from tests.support.mocks import tool
from tests.support.releases import POISON
from tests.support.runners import NAME


def bill(ctl, *flags):
    text = ctl.text("export", "--format", "cyclonedx", *flags)
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    return json.loads(text)


def purls(bom):
    return sorted(each["purl"] for each in bom.get("components", ()) if "purl" in each)


def section(text, title):
    return text.partition(f"## {title}\n")[2].partition("\n## ")[0]


def test_the_bill_has_the_packages_of_any_time(home, runners, start_daemon, ctl):
    runners.publish_library("left-pad", "1.3.0")
    runners.publish("1.0.0", requires=["left-pad"])
    servers = {
        "node": runners.entry("npx", "-y", NAME),
        "py": runners.entry("uvx", f"{NAME}@latest"),
    }
    write_config(home / ".cursor/mcp.json", servers)
    daemon = start_daemon()
    then = daemon.now().isoformat()
    runners.publish("2.0.0")
    daemon.rescan()
    assert purls(bill(ctl)) == [f"pkg:npm/{NAME}@2.0.0", f"pkg:pypi/{NAME}@2.0.0"]
    old = bill(ctl, "--at", then)
    releases = ("left-pad@1.3.0", f"{NAME}@1.0.0")
    assert purls(old) == [f"pkg:{kind}/{each}" for kind in ("npm", "pypi") for each in releases]
    needs = {each["ref"]: each.get("dependsOn", []) for each in old["dependencies"]}
    parts = {each["bom-ref"]: each for each in old["components"]}
    (own,) = needs["server:cursor_user:node"]
    assert [parts[each]["purl"] for each in needs[own]] == ["pkg:npm/left-pad@1.3.0"]
    assert parts[own]["hashes"][0]["alg"] == "SHA-512"
    assert old["compositions"] == [{"aggregate": "complete", "assemblies": ["machine"]}]


def test_the_bill_says_what_it_does_not_know(home, daemon, notes, ctl):
    remote = {"type": "http", "url": "http://127.0.0.1:9/mcp"}
    write_config(home / ".claude.json", {HOSTILE: notes, "remote": remote})
    daemon.rescan()
    bom = bill(ctl)
    assert [each["name"] for each in bom["services"]] == ["remote"]
    assert [each["aggregate"] for each in bom["compositions"]] == ["incomplete", "unknown"]
    assert "tooldexd:gap" in [each["name"] for each in bom["metadata"]["properties"]]
    assert "Not checked" in ctl("export", "--format", "cyclonedx").stderr
    assert bill(ctl, "--at", "2020-01-01")["compositions"][0]["aggregate"] == "incomplete"


def test_without_its_extra_the_bill_says_how_to_get_it(daemon, ctl, monkeypatch):
    monkeypatch.setitem(sys.modules, "tooldexd.reports.exports.bill_of_materials", None)
    assert "[cyclonedx]" in ctl.error("export", "--format", "cyclonedx")


def test_no_cell_is_a_formula_with_either_separator(home, daemon, notes, ctl):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\n=1", "a;=1", 'a;"=1', "\uff1d1", 'é, "x"']
    notes.set(tools=[tool(text, text) for text in texts])
    daemon.rescan()
    text = ctl.text("export", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["server_id"] for row in rows] == ["claude_code_user:notes"] * len(texts)
    assert (rows[0]["description"], rows[-1]["tool"]) == ("'=1+1", 'é, "x"')
    for separator in ",;":
        cells = (cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row)
        assert [cell for cell in cells if re.match(r"[\s\"]*[-=+@\uff1d]", cell)] == []
    ctl("export", "--format", "csv", "--output", home / "tools.csv")
    assert (home / "tools.csv").read_bytes().startswith(b"\xef\xbb\xbfserver_id,")


def test_the_table_has_a_row_for_what_was_not_checked(home, daemon, notes, mock, ctl):
    write_config(home / ".claude.json", {"down": mock("down", crash=True)})
    (home / ".cursor").mkdir()
    (home / ".cursor/mcp.json").write_text("{")
    daemon.rescan()
    daemon.settle()
    rows = list(csv.DictReader(io.StringIO(ctl.text("export", "--format", "csv"))))
    assert [(row["name"], bool(row["not_checked"])) for row in rows] == [("down", True), ("", True)]


def test_the_report_says_what_was_decided_when_and_by_whom(daemon, notes, ctl):
    def report(*flags):
        return ctl.text("export", "--format", "markdown", *flags)

    def next_day():
        daemon.pass_time(days=1)
        return f"{daemon.now():%Y-%m-%d}"

    notes.set(tools=[tool("search", POISON)])
    daemon.rescan()
    unread, acknowledged = daemon.now().isoformat(), next_day()
    ctl("ack")
    decided, finding = next_day(), daemon.get("/api/findings")["findings"][0]
    ctl("dismiss", finding["id"], "--reason", "A fixture")
    ctl("undismiss", finding["id"])
    ctl("block", "notes", "search")
    user = daemon.engine.context.setup.user
    changes, decisions = (section(report(), title) for title in ("Changes", "Decisions"))
    assert re.search(f"security .* Acknowledged {acknowledged} .* by .?{user}.*tooldexctl", changes)
    rows = [(line[2:12], line.split(" | ")[2].split()[0]) for line in decisions.splitlines()[3:]]
    later = [(decided, word) for word in ("Dismissed", "Finding", "Blocked")]
    assert rows == [(acknowledged, "Acknowledged"), *later]
    assert "A fixture" in decisions

    assert "**Not reviewed**" in section(report("--at", unread), "Changes")
    assert "None on record." in section(report("--at", unread), "Decisions")
    # The change itself is from before this period.
    assert "v2" in section(report("--since", "36h"), "Decisions")


def test_a_quiet_report_is_no_all_clear_for_a_server_that_was_not_listed(daemon, ctl):
    daemon.post("/api/pause")
    daemon.pass_time(days=9)
    text = ctl.text("export", "--format", "markdown")
    assert "0 changes, in what could be checked" in text
    assert "claude_code_user:notes" in section(text, "Not checked")


def test_a_quiet_period_still_names_earlier_changes_that_wait(home, daemon, notes, mock, ctl):
    def report(*flags):
        return ctl.text("export", "--format", "markdown", "--since", since, *flags)

    notes.set(tools=[tool("search", POISON)])
    write_config(home / ".claude.json", {"notes": notes, "new": mock("new")})
    daemon.rescan()
    daemon.pass_time(days=1)
    since = daemon.now().isoformat()
    daemon.pass_time(days=1)
    unread = daemon.now().isoformat()
    assert "0 changes" in report()
    assert "**Still not reviewed: 2 earlier changes.**" in report()
    waiting = section(report(), "Earlier changes that still wait")
    assert "| security | v2: " in waiting
    assert "claude_code_user:new" in waiting

    daemon.pass_time(days=1)
    ctl("ack")
    assert "Still not reviewed" not in report()
    assert section(report("--at", unread), "Earlier changes that still wait") == waiting


def test_the_report_marks_malware_even_once_it_is_acknowledged(
    home, runners, osv, start_daemon, ctl
):
    runners.publish("1.0.0")
    osv.add("MAL-1", NAME, "1.0.0")
    write_config(home / ".cursor/mcp.json", {"node": runners.entry("npx", "-y", NAME)})
    start_daemon(osv_url=osv.url)
    ctl("audit")
    ctl("ack")
    text = ctl.text("export", "--format", "markdown")
    assert "**Known malware: 1 server.**" in text
    assert "**malware**" in section(text, "Servers at the end")


def test_the_report_has_no_markup_from_a_server_or_a_user(home, daemon, notes, ctl):
    write_config(home / ".claude.json", {HOSTILE: notes})
    daemon.rescan()
    notes.set(tools=[tool(HOSTILE, POISON + HOSTILE)])
    daemon.rescan()
    ctl("ack")
    ctl("dismiss", daemon.get("/api/findings")["findings"][0]["id"], "--reason", HOSTILE)
    text = ctl.text("export", "--format", "markdown")
    assert_inert(text)
    assert "<td>Acknowledged 20" in rendered(text)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--format", "csv", "--since", "7d"], "--since cannot be used"),
        (["--format", "markdown", "--since", "1d", "--at", "7d"], "ends before it starts"),
        (["--format", "csv", "--at", "someday"], "someday"),
        (["--format", "csv", "--output", "missing/a.csv"], "there is no folder"),
    ],
)
def test_wrong_use_is_named(daemon, ctl, flags, said):
    assert said in ctl.error("export", *flags)
