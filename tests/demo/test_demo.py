import signal
import sys

import httpx2

from tests.demo.running import running_demo
from tests.support.daemons import command, write_config
from tests.support.waiting import WAIT_TIMEOUT, eventually


def test_it_builds_its_history_and_touches_nothing_of_the_users(tmp_path, home, mock):
    own, alerted = mock("own"), tmp_path / "alerted"
    write_config(home / ".cursor/mcp.json", {"own": own})
    write_config(tmp_path / "system/etc/claude-code/managed-mcp.json", {"own": own})
    write_config(home / "moved/.claude.json", {"own": own})
    (home / ".config/tooldexd").mkdir(parents=True)
    (home / ".config/tooldexd/config.toml").write_text("this would stop a daemon")
    before = sorted(home.rglob("*"))
    variables = {
        "CLAUDE_CONFIG_DIR": str(home / "moved"),
        "TOOLDEX_STATE_DIR": str(home / "state"),
        "TOOLDEX_NOTIFY_COMMAND": f"{sys.executable} -c \"open('{alerted}', 'w')\"",
    }

    with running_demo(tmp_path, **variables) as demo:
        with httpx2.Client(base_url=demo.wait_until_ready().url, trust_env=False) as http:
            assert "Signed in" in http.get(demo.link, follow_redirects=True).text
            status = http.get("/api/status").json()
            events = http.get("/api/events").json()["events"]
            versions = http.get("/api/history").json()["versions"]
            loops = http.get("/api/orchestration").json()
            guard, usage = (http.get(f"/api/{name}").json() for name in ("guard", "usage"))
            deploy = http.get("/api/servers/deploy/diff").json()
            conflicts = http.get("/api/conflicts").json()
        demo.process.terminate()
        assert demo.process.wait(WAIT_TIMEOUT) == 0

    assert status["daemon"]["demo"]
    assert [each["severity"] or each["kind"] for each in status["attention"]] == [
        "security",
        "security",
        "security",
        "failing",
        "compatible",
        "not_trusted",
    ]
    assert {"server_recovered", "config_changed", "access_changed"} <= {e["kind"] for e in events}
    summaries = [event["summary"] for event in events]
    assert "example-warehouse-mcp 0.9.3 -> 0.9.4. 1 dependency changed." in summaries
    assert "Its package example-calendar-mcp 2.4.2 is known malware (MAL-0000-DEMO)." in summaries
    assert len({event["at"][:10] for event in events}) > 10
    assert any(version["same_as"] for version in versions)
    assert any(version["cause"] == "config" for version in versions)
    assert any("renamed" in version["summary"] for version in versions)
    assert (loops["cycle_count"], conflicts["total_errors"]) == (1, 1)

    assert sum(client["in_force"] for client in guard["clients"]) == 3
    assert {hold["reason"] for hold in guard["holds"]} >= {"blocked", "malware", "security"}
    assert "call_held" in {event["kind"] for event in events}
    calls = {server["server_id"]: server["calls"] for server in usage["servers"]}
    assert (calls["claude_code_user:files"], calls["claude_code_user:notes"]) == (96, 0)
    assert deploy["lock"]["path"].endswith("code/webapp/tooldex.lock")
    assert own.starts == 0
    assert not alerted.exists()
    assert sorted(home.rglob("*")) == before
    assert list(demo.scratch.iterdir()) == []


def test_ctrl_c_while_it_is_being_built_leaves_nothing(tmp_path):
    with running_demo(tmp_path) as demo:
        eventually(lambda: list(demo.scratch.glob("*/home/code/webapp/tooldex.yml")))
        demo.process.send_signal(signal.SIGINT)
        assert demo.process.wait(WAIT_TIMEOUT) == 0
    assert "Traceback" not in demo.output
    assert list(demo.scratch.iterdir()) == []


def test_a_port_that_cannot_be_is_refused_by_name():
    result = command("tooldexd", "demo", "--port", "70000")
    assert result.returncode == 2
    assert "--port" in result.stderr
