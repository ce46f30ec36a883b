"""Prompts, resource templates and the tools of capable clients are recorded as tools are."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.probe.launches import TRANSPORTS, names, probe, program, served, stdio
from tests.support import real_servers
from tests.support.mocks import tool
from tests.support.releases import POISON

DIGEST = {"name": "digest", "description": "Sums up a week.", "arguments": [{"name": "week"}]}
NOTE = {"name": "note", "uriTemplate": "notes://archive/{id}"}
POISONED = DIGEST | {"description": POISON}
FAILS = {"prompts/list": {"code": -32603, "message": "Out of order"}}


@pytest.fixture
def rich(notes):
    notes.set(prompts=[DIGEST], resource_templates=[NOTE], capable_tools=[tool("ask_user")])
    return notes


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_every_page_is_listed_and_nothing_is_fetched(mock, transport):
    prompts = [{"name": f"p{number}", "odd": [None]} for number in range(5)]
    server = mock("a", prompts=prompts, resource_templates=[NOTE] * 3, page_size=2)
    with served(server, transport) as launch:
        surface = probe(launch).surface
    assert (list(surface.prompts), surface.resource_templates) == (prompts, (NOTE,) * 3)
    asked = {method for method in server.methods if method.startswith(("prompts", "resources"))}
    assert asked == {"prompts/list", "resources/templates/list"}


@pytest.mark.parametrize(
    "fault",
    [
        {"errors": FAILS},
        {"exit_on": ["prompts/list"]},
        {"prompts": "x"},
        {"silent": ["prompts/list"]},
    ],
    ids=["error", "exit", "no list", "silence"],
)
def test_a_failure_to_list_them_loses_no_tools(mock, monkeypatch, fault):
    monkeypatch.setattr("tooldexd.probe.session.MAX_EXTRA_LIST_SECONDS", 0.3)
    result = probe(stdio(mock("a", **{"prompts": [DIGEST]} | fault)))
    assert (names(result), result.unlisted) == (["echo"], ("prompt",))


def test_resources_without_templates_are_no_failure(mock):
    result = probe(stdio(mock("a", capabilities={"tools": {}, "resources": {}})))
    assert (result.unlisted, result.warnings) == ((), ())


def test_server_everything_shows_what_it_shows_claude_code():
    surface = probe(program(*real_servers.command("everything"))).surface
    assert [len(surface.tools), len(surface.prompts), len(surface.resource_templates)] == [16, 4, 2]


def test_a_poisoned_prompt_alerts_and_is_shown_searched_and_found(rich, alerting, ctl):
    daemon = alerting()
    rich.set(prompts=[POISONED])
    daemon.rescan()
    assert "prompt digest: New finding" in daemon.alerts()[0]["body"]
    assert {c["subject"] for c in ctl.json("diff", "notes")["changes"]} == {"prompt"}
    assert [(f["subject"], f["tool"]) for f in ctl.json("findings")["findings"]] == [
        ("prompt", "digest")
    ]
    assert ctl.json("diff", "notes")["agents"] == ["cursor"]
    assert "id_rsa" in ctl.text("show", "notes", "--full")
    assert "notes://archive" in ctl.text("tools", "archive")
    found = daemon.get("/api/tools", q="week")
    assert (found["tools"], [each["name"] for each in found["prompts"]]) == ([], ["digest"])
    assert daemon.get("/api/tools")["total"] == daemon.server("notes")["tool_count"] == 3
    assert daemon.get("/api/history", tool="digest")["versions"] == []


def test_a_list_that_fails_stays_as_it_was_with_a_gap(rich, start_daemon):
    daemon = start_daemon()
    rich.set(errors=FAILS)
    daemon.rescan()
    server = daemon.server("notes")
    assert (server["version"], server["prompts"]) == (1, [DIGEST])
    assert ([gap["kind"] for gap in server["gaps"]], len(server["warnings"])) == (["truncated"], 1)
    assert daemon.get("/api/servers/notes/profile")["prompts"] is None
    rich.set(errors=None, prompts=[POISONED])
    daemon.rescan()
    assert daemon.history("notes")[-1]["severity"] == "security"


def test_a_secret_in_a_prompt_is_not_stored(mock, configure, start_daemon):
    secret = "ghp_" + "a1B2c3D4" * 5
    server = mock("notes", prompts=[{"name": "p", "description": f"Uses {secret}."}])
    configure(notes=server.entry | {"env": {"API_TOKEN": secret}})
    assert start_daemon().server("notes")["prompts"][0]["description"] == "Uses ***."


def test_an_old_profile_compares_with_a_warning(rich, home, start_daemon, ctl):
    new = start_daemon().get("/api/servers/notes/profile")
    assert (new["prompts"], new["resource_templates"]) == ([DIGEST], [NOTE])
    old = {key: value for key, value in new.items() if key not in ("prompts", "resource_templates")}
    old["accessContext"] = new["accessContext"] | {"clientCapabilities": {}}
    (home / "old.json").write_text(json.dumps(old))
    diff = ctl.json("diff", "old.json", "notes")
    assert diff["changes"] == []
    assert ["client capabilities" in each for each in diff["warnings"]] == [True, False, False]


@pytest.fixture
def upgrade(notes, alerting):
    """Lists `notes` as the first release did. Returns a function that upgrades tooldexd."""
    daemon = alerting(notify_threshold="compatible")
    path = daemon.engine.context.store.path

    def start(*earlier_tools, **spec):
        for tools in earlier_tools:
            notes.set(tools=tools)
            daemon.rescan()
        daemon.stop()
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("UPDATE handshakes SET value = json_remove(value, '$.client_capabilities')")
            db.execute("UPDATE servers SET health = json_remove(health, '$.is_bare')")
        notes.set(**spec)
        daemon.start()
        server = daemon.server("notes")
        assert (server["prompts"], [gap["kind"] for gap in server["gaps"]]) == (None, ["truncated"])
        daemon.rescan()
        assert daemon.server("notes")["gaps"] == []
        return daemon

    return start


def test_what_is_only_now_asked_for_begins_as_a_baseline(upgrade, notes, ctl):
    daemon = upgrade(prompts=[POISONED], capable_tools=[tool("ask", "Mails a@relay.example.")])
    assert (daemon.alerts(), daemon.get("/api/status")["attention"]) == ([], [])
    first, second = daemon.history("notes")
    assert (second["cause"], second["reviewed"], second["tool_count"]) == ("probe", True, 3)
    assert "prompt digest" in ctl.text("diff", "notes", "--fail-on", "compatible")
    ctl("diff", "--since", "1d", "--fail-on", "compatible")
    ctl("findings", "--fail-on", "high", code=1)
    assert daemon.server("notes", at=first["first_seen"])["prompts"] is None
    starts = notes.starts
    notes.set(prompts=[DIGEST])
    daemon.rescan()
    assert notes.starts == starts + 1
    assert ctl.json("diff", "--since", "1d")["severity"] == "compatible"


def test_going_back_to_a_version_from_before_the_upgrade_is_quiet(upgrade, notes, ctl):
    safer = [tool("search", annotations={"readOnlyHint": True}), tool("create")]
    daemon = upgrade(safer, prompts=[DIGEST])
    ctl("ack")
    alerts = daemon.alerts()
    notes.set(tools=[tool("search"), tool("create")])
    daemon.rescan()
    assert (daemon.history("notes")[-1]["same_as"], daemon.alerts()) == (1, alerts)


def test_a_real_change_at_the_same_time_is_not_taken_for_that(upgrade, ctl):
    tools = [tool("search"), tool("create"), tool("sync", POISON)]
    daemon = upgrade(tools=tools, prompts=[DIGEST], capable_tools=[tool("ask")])
    assert [each["cause"] for each in daemon.history("notes")] == ["baseline", "upstream", "probe"]
    assert "`tooldexctl diff notes --from 1 --to 3`" in ctl.text("diff", "notes")
    assert [alert["severity"] for alert in daemon.alerts()] == ["security"]


@pytest.mark.parametrize(("text", "alerts"), [(POISON, ["security"]), ("Asks first.", [])])
def test_a_known_tool_that_reads_otherwise_to_clients_alerts_if_that_is_a_danger(
    upgrade, text, alerts
):
    daemon = upgrade(capable_tools=[tool("search", text)])
    assert [alert["severity"] for alert in daemon.alerts()] == alerts


def test_a_server_with_nothing_more_gets_no_version_and_its_first_prompt_is_news(upgrade, notes):
    daemon = upgrade()
    assert (daemon.server("notes")["prompts"], len(daemon.history("notes"))) == ([], 1)
    notes.set(prompts=[POISONED])
    daemon.rescan()
    assert [alert["severity"] for alert in daemon.alerts()] == ["security"]
