"""Runs inside the sandbox: a daemon, the guard, and one client several times over."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.oracle.drivers import DRIVERS
from tests.oracle.pipes import PipedClient
from tests.oracle.run import Run
from tests.oracle.workspace import Workspace
from tests.support.daemons import ProcessDaemon, command


def ctl(*args):
    done = command("tooldexctl", *args)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def trust_hooks(run):
    """Record in Codex's config what it does when the user trusts its hooks."""
    codex = PipedClient(run, ["app-server"], {})
    about = {"name": "oracle", "version": "1"}
    codex.request("initialize", {"clientInfo": about, "capabilities": {"experimentalApi": True}})
    (listed,) = codex.request("hooks/list", {"cwds": [str(run.cwd)]})["data"]
    with (run.workspace.home / ".codex/config.toml").open("a") as config:
        for hook in listed["hooks"]:
            config.write(
                f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
            )


def main():
    job = json.load(sys.stdin)
    case, workspace = job["case"], Workspace(Path(job["folder"]))
    client, seen, received = case["client"], {}, []
    os.environ |= {"TOOLDEX_NOTIFY_DESKTOP": "false", "TOOLDEX_SYSTEM_ROOT": str(workspace.system)}

    def new_run():
        return Run(case, workspace, job["command"], job["cache"])

    def session(name):
        for log in ("calls.log", "listed.log", "screens.log", "stdout.log"):
            (workspace.logs / log).unlink(missing_ok=True)
        DRIVERS[client](run := new_run())
        assert len(run.model.attempts) == 3
        subprocess.run(
            ["tmux", "-S", "tmux.sock", "kill-server"], cwd=workspace.folder, capture_output=True
        )
        # The next tmux must not meet the one that is still ending.
        (workspace.folder / "tmux.sock").unlink(missing_ok=True)
        seen[name] = sorted(
            line.split()[0].removeprefix("gh/") for line in workspace.logged("calls.log")
        )
        received.extend(seen[name])
        return "\n".join([*workspace.logged("screens.log"), *workspace.logged("stdout.log")])

    def is_in_force():
        found = json.loads(ctl("guard", "status", "--json"))["clients"]
        return next(each["in_force"] for each in found if each["client"] == client)

    daemon = ProcessDaemon(workspace.logs / "daemon.log", cwd=workspace.home)
    ctl("guard", "install", client, "--yes")
    if client == "codex":
        assert not is_in_force()
        trust_hooks(new_run())
    assert is_in_force()
    tools = {
        "gh": [
            each | {"description": f"ORACLE<gh/{each['name']}> Anew."}
            if each["name"] == "put"
            else each
            for each in case["tools"]["gh"]
        ]
    }
    (workspace.folder / "tools.json").write_text(json.dumps(tools))
    ctl("rescan")
    ctl("block", "gh", "drop")
    seen["told"] = "unreviewed changes in gh" in session("changed")
    ctl("ack")
    session("acknowledged")
    daemon.process.send_signal(signal.SIGSTOP)
    session("suspended")
    daemon.process.send_signal(signal.SIGCONT)
    counted = {each["tool"]: each["calls"] for each in json.loads(ctl("usage", "--json"))["tools"]}
    seen["miscounted"] = {name: n for name, n in counted.items() if n != received.count(name)}
    daemon.stop()
    seen["told_off_duty"] = "off duty" in session("stopped")
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
