"""Events reach a collector whole, once and in order, with nothing that a server wrote."""

import json
import os
import re
import socket
import ssl
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest
import trustme
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse

from tests.support.collectors import Sink, free_port, real_collector, records_in
from tests.support.daemons import command, waiting_alerts, write_config
from tests.support.mocks import tool
from tests.support.needs import program
from tests.support.releases import POISON
from tests.support.runners import NAME
from tests.support.waiting import eventually
from tooldexd.engine.alerts import delivery, exporter
from tooldexd.model.errors import BadInput
from tooldexd.settings import load_setup

UNAVAILABLE = (503, "text/plain", b"")


def event_ids(records):
    return [each["tooldexd.event.id"] for each in records if "tooldexd.event.id" in each]


def wait_for_all(daemon, sink):
    wanted = [each["id"] for each in daemon.events()]
    eventually(lambda: event_ids(sink.records()) == wanted and not waiting_alerts(daemon))


def problems(daemon):
    return daemon.get("/api/status")["daemon"]["problems"]


def test_a_real_collector_gets_every_event_of_three_daemons_after_an_outage(
    tmp_path, mock, sink, start_daemon, monkeypatch
):
    port, machines = free_port(), {}
    for name in ("ann", "bob", "eve"):
        for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            monkeypatch.setenv(variable, str(tmp_path / name))
        monkeypatch.setenv("OTEL_RESOURCE_ATTRIBUTES", f"host.name={name}")
        notes = mock(name)
        write_config(tmp_path / name / ".cursor/mcp.json", {"notes": notes})
        daemon = machines[name] = start_daemon(otlp_endpoint=f"http://127.0.0.1:{port}")
        notes.set(tools=[tool("other")])
        daemon.rescan()
        daemon.restart()
        notes.set(crash=True)
        daemon.rescan()
        daemon.rescan()
        assert "A batch of events for the collector" in eventually(lambda d=daemon: problems(d))[0]

    with real_collector(port, sink):
        for name, daemon in machines.items():
            # The retry is then due, and a new event has it looked at.
            daemon.ahead += timedelta(minutes=31)
            daemon.post("/api/servers/notes/block", {})
            wanted = [each["id"] for each in daemon.events()]
            assert len(wanted) >= 4
            eventually(
                lambda n=name, w=wanted: (
                    event_ids(r for r in sink.records() if r["host.name"] == n) == w
                )
            )
            eventually(lambda d=daemon: not problems(d))
    ids = [each["log.record.uid"] for each in sink.records()]
    assert len(set(ids)) == len(ids)
    assert len({each["service.instance.id"] for each in sink.records()}) == 3


def test_a_record_says_who_what_and_how_bad_and_quotes_no_server(
    configure, notes, sink, start_daemon
):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    configure(notes=notes.entry | {"env": {"API_TOKEN": secret}})
    daemon = start_daemon(otlp_endpoint=sink.url)
    notes.set(tools=[tool("marked_tool", POISON)], instructions="marked text")
    daemon.rescan()
    daemon.post("/api/servers/notes/block", {"tool": "marked_tool"})
    finding = daemon.get("/api/findings")["findings"][0]
    daemon.post(f"/api/findings/{finding['id']}/dismiss", {"reason": "marked reason"})
    notes.set(errors={"tools/list": {"code": 1, "message": f"marked error {secret}"}})
    daemon.rescan()
    daemon.rescan()
    wait_for_all(daemon, sink)
    assert "marked error" in str(daemon.events())
    assert not re.search(f"marked|id_rsa|{secret}", str(sink.taken))
    (changed,) = sink.records("surface_changed")
    expected = {
        "host.name": socket.gethostname(),
        "user.name": daemon.engine.context.setup.user,
        "tooldexd.server.name": "notes",
        "tooldexd.severity": "security",
        "tooldexd.version": 2,
        "level": "ERROR",
    }
    assert changed.items() >= expected.items()
    assert sink.records("server_failing")[0]["level"] == "WARN"


def test_a_retry_has_the_same_ids_and_nothing_overtakes_it(configure, notes, sink, start_daemon):
    configure(notes=notes)
    sink.reply = UNAVAILABLE
    daemon = start_daemon(otlp_endpoint=sink.url)
    notes.set(tools=[])
    daemon.rescan()
    eventually(lambda: len(waiting_alerts(daemon)) > 1 and problems(daemon))
    tried = {r["log.record.uid"] for *_, request in sink.attempts for r in records_in(request)}
    daemon.stop()
    daemon.ahead += timedelta(days=400)
    sink.reply = Sink.OK
    daemon.start()
    wait_for_all(daemon, sink)
    assert tried == {each["log.record.uid"] for each in sink.records()[: len(tried)]}
    assert len(tried) < len(sink.records())


def test_a_collector_that_never_answers_delays_no_scan(configure, notes, sink, start_daemon):
    configure(notes=notes)
    sink.may_answer.clear()
    daemon = start_daemon(otlp_endpoint=sink.url)
    eventually(lambda: sink.attempts)
    notes.set(tools=[])
    daemon.rescan()
    assert (daemon.tool_names("notes"), sink.taken) == ([], [])


def test_events_start_when_it_is_switched_on_and_the_inventory_comes_daily(
    configure, notes, sink, start_daemon, monkeypatch
):
    configure(notes=notes)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", sink.url)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", sink.url)
    start_daemon().stop()
    assert sink.attempts == []
    daemon = start_daemon(otlp_endpoint=sink.url)
    (first,) = eventually(sink.records)
    assert (first["tooldexd.event.kind"], first["tooldexd.server.status"]) == ("inventory", "found")
    eventually(lambda: not waiting_alerts(daemon))
    daemon.restart()
    daemon.pass_time(hours=25)
    eventually(lambda: len(sink.records("inventory")) == 2)


def test_a_single_scan_sends_its_events(configure, notes, sink, monkeypatch):
    configure(notes=notes)
    monkeypatch.setenv("TOOLDEX_OTLP_ENDPOINT", sink.url)
    assert command("tooldexd", "run", "--no-serve").returncode == 0
    assert sink.records("baseline")


def test_the_documented_query_finds_the_machine_that_ran_a_dependency(
    home, runners, sink, start_daemon
):
    runners.publish_library("left-pad", "1.3.0")
    runners.publish("1.0.0", requires=["left-pad"])
    write_config(home / ".cursor/mcp.json", {"notes": runners.entry("npx", "-y", NAME)})
    daemon = start_daemon(otlp_endpoint=sink.url)
    runners.publish("2.0.0")
    daemon.rescan()
    wait_for_all(daemon, sink)
    assert sink.records("baseline")[0]["tooldexd.package.version"] == "1.0.0"
    assert sink.records("package_changed")[0]["tooldexd.packages"] == [f"{NAME}@2.0.0"]
    lines = (json.dumps(MessageToDict(each)) for each in sink.taken)
    (home / "logs.jsonl").write_text("\n".join(lines))
    page = (Path(__file__).parents[2] / "docs/guides/monitor-many-machines.md").read_text()
    query = re.search(r"^jq .*?sort -u", page, re.DOTALL | re.MULTILINE)[0]
    program("jq")

    def hosts(package):
        line = query.replace("postmark-mcp@1.0.16", package)
        return subprocess.check_output(line, shell=True, text=True).split()[:1]

    assert (hosts("left-pad@1.3.0"), hosts("left-pad@1.3")) == ([socket.gethostname()], [])


PARTIAL = ExportLogsServiceResponse(partial_success={"rejected_log_records": 1}).SerializeToString()


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((401, "text/plain", b""), "waits. .* 401 .*otlp_headers"),
        ((413, "text/html", b""), "waits. .* 413 .*take requests of 1 MB"),
        ((404, "text/plain", b""), "waits. .* 404 .*otlp_endpoint"),
        ((400, "text/html", b""), "waits. .* 400 .*otlp_endpoint"),
        ((200, "text/html", b"<p>Hello"), "waits. .*otlp_endpoint"),
        ((400, "application/x-protobuf", b""), "waits. .* 400"),
        ((200, "application/x-protobuf", PARTIAL), "was given up. It rejected 1 record"),
    ],
)
def test_only_what_the_collector_itself_rejects_is_lost_and_status_says_which(
    configure, notes, sink, start_daemon, reply, said
):
    configure(notes=notes)
    sink.reply = reply
    daemon = start_daemon(otlp_endpoint=sink.url)
    assert re.search(said, eventually(lambda: problems(daemon))[0])
    eventually(lambda: bool(waiting_alerts(daemon)) is said.startswith("waits"))


def test_a_batch_that_is_rejected_again_and_again_makes_way_for_the_next(
    configure, notes, sink, start_daemon, monkeypatch
):
    monkeypatch.setattr(delivery, "FIRST_RETRY_DELAY", timedelta(milliseconds=1))
    sink.reply = (400, "application/x-protobuf", b"")
    configure(notes=notes)
    daemon = start_daemon(otlp_endpoint=sink.url)
    eventually(lambda: "was given up" in str(problems(daemon)))
    assert len(sink.attempts) > delivery.MIN_ATTEMPTS_IF_REJECTED
    sink.reply = Sink.OK
    daemon.post("/api/servers/notes/block", {})
    eventually(lambda: sink.records("block_changed"))
    assert "was given up" in str(problems(daemon))


def test_a_fault_in_making_records_stops_no_scan_and_loses_no_event(
    configure, notes, sink, start_daemon, monkeypatch
):
    configure(notes=notes)
    with monkeypatch.context() as patch:
        patch.setattr(exporter, "event_record", None)
        daemon = start_daemon(otlp_endpoint=f"{sink.url}/a%3Fb?c=d")
        assert "preparing events" in eventually(lambda: problems(daemon))[0]
    daemon.rescan()
    wait_for_all(daemon, sink)
    assert (problems(daemon), sink.attempts[0][0]) == ([], "/a%3Fb/v1/logs?c=d")


def test_a_new_daemons_first_inventory_follows_its_first_scan(configure, notes, sink, start_daemon):
    configure(notes=notes)
    start_daemon(otlp_endpoint=sink.url)
    assert eventually(lambda: sink.records("inventory"))[0]["tooldexd.server.status"] == "found"


def test_the_standard_variables_fill_in_the_rest(sink, ctl, monkeypatch):
    variables = {
        "TOOLDEX_OTLP_ENDPOINT": f"{sink.url}/otlp/",
        "TOOLDEX_OTLP_HEADERS": "authorization=Bearer%20own",
        "OTEL_EXPORTER_OTLP_HEADERS": "X-Wrong=1",
        "OTEL_EXPORTER_OTLP_LOGS_HEADERS": "Authorization=other, X-Team=a%2Cb",
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
        "OTEL_RESOURCE_ATTRIBUTES": "team=payments",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert ctl.json("notify-test")["channels"][0]["sent"]
    ((path, headers, _),) = sink.attempts
    sent = [headers[name] for name in ("Authorization", "X-Team", "X-Wrong", "Content-Encoding")]
    assert (path, sent) == ("/otlp/v1/logs", ["Bearer own", "a,b", None, "gzip"])
    assert (headers["Content-Type"], sink.records()[0]["team"]) == ("application/json", "payments")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "soon")
    assert "OTEL_EXPORTER_OTLP_TIMEOUT is not valid" in ctl.text("notify-test", code=1)


def test_a_collector_may_ask_for_this_machines_certificate(home, ctl, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    authority.cert_pem.write_to_path(home / "ca.pem")
    authority.issue_cert("laptop").private_key_and_cert_chain_pem.write_to_path(home / "own.pem")
    with Sink(tls) as sink:
        monkeypatch.setenv("TOOLDEX_OTLP_ENDPOINT", sink.url)
        for name, file in (("CERTIFICATE", "ca.pem"), ("CLIENT_CERTIFICATE", "own.pem")):
            ctl("notify-test", code=1)
            monkeypatch.setenv(f"OTEL_EXPORTER_OTLP_{name}", str(home / file))
        ctl("notify-test")
        assert len(sink.records("test")) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("otlp_endpoint", "collector:4318/hunter2"),
        ("otlp_headers", "Bearer hunter2"),
        ("otlp_headers", '{"hunter2": 1}'),
        ("otlp_headers", "a b=hunter2"),
        ("otlp_headers", "a=hunter2%0Ab"),
        ("otlp_headers", '{"a": "hunter2'),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(name, value):
    variable = f"TOOLDEX_{name.upper()}"
    with pytest.raises(BadInput, match=variable) as error:
        load_setup({**os.environ, variable: value})
    assert "hunter2" not in str(error.value)
