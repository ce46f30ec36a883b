"""Plays systemctl, journalctl and launchctl, and really starts the command that it is given.

Usage: stand_in.py FOLDER PROGRAM ARG... The folder holds its state, and `faults.json`, which maps
a verb to the exit codes with which its next calls fail.
"""

import json
import os
import plistlib
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(sys.argv[1])
LOADED, ENABLED, PID, EXIT = (FOLDER / name for name in ("loaded", "enabled", "pid", "exit"))
JOURNAL = FOLDER / "journal"
# The last two keep a test away from the machine's own files and desktop, whatever install saves.
HANDED_DOWN = ("HOME", "TOOLDEX_SYSTEM_ROOT", "TOOLDEX_NOTIFY_DESKTOP")


def fail(code, message):
    print(message, file=sys.stderr)
    sys.exit(code)


def running():
    return int(PID.read_text()) if PID.exists() and not EXIT.exists() else 0


def exit_code():
    return max(0, int(EXIT.read_text())) if EXIT.exists() else 0


def put(path, value):
    path.with_suffix(".draft").write_text(str(value))
    path.with_suffix(".draft").replace(path)


def start():
    if running():
        return
    job = json.loads(LOADED.read_text())
    PID.unlink(missing_ok=True)
    EXIT.unlink(missing_ok=True)
    env = {name: os.environ[name] for name in HANDED_DOWN if name in os.environ}
    env |= {"PATH": "/usr/bin:/bin", **job["env"]}
    log = os.open(job["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
    if os.fork() == 0:
        os.setsid()
        os.dup2(log, 1)
        os.dup2(log, 2)
        child = subprocess.Popen(job["argv"], env=env, cwd="/", stdin=subprocess.DEVNULL)
        put(PID, child.pid)
        put(EXIT, child.wait())
        os._exit(0)
    wait_for(PID)


def stop():
    if pid := running():
        os.kill(pid, signal.SIGTERM)
        wait_for(EXIT)


def wait_for(path):
    deadline = time.monotonic() + 30
    while not path.exists():
        if time.monotonic() > deadline:
            fail(1, f"no {path.name} after 30 s")
        time.sleep(0.01)


def read_unit(path):
    def words(text):
        return shlex.split(re.sub("%(.)", lambda found: "%" if found[1] == "%" else "?", text))

    def values(key):
        return re.findall(f"^{key}=(.*)$", path.read_text(), re.MULTILINE)

    argv = [
        re.sub(r"\$(\$)|\$\{\w+\}", lambda found: found[1] or "", word)
        for word in words(values("ExecStart")[0])
    ]
    env = dict(pair.split("=", 1) for line in values("Environment") for pair in words(line))
    return {"argv": argv, "env": env, "log": str(JOURNAL)}


def systemctl(verb, *args):
    if verb == "show":
        state = "active" if running() else "failed" if exit_code() else "inactive"
        print(f"MainPID={running()}\nExecMainStatus={exit_code()}\nActiveState={state}")
    elif verb == "enable":
        ENABLED.write_text(args[-1])
    elif verb == "disable":
        ENABLED.unlink(missing_ok=True)
    elif verb == "daemon-reload":
        LOADED.unlink(missing_ok=True)
        if ENABLED.exists():
            LOADED.write_text(json.dumps(read_unit(Path(ENABLED.read_text()))))
    elif verb not in ("start", "stop", "restart", "reset-failed"):
        fail(1, f"Unknown command verb {verb}.")
    elif not LOADED.exists():
        fail(5, f"Unit {args[0]} not loaded.")
    if verb in ("stop", "restart"):
        stop()
    if verb in ("start", "restart"):
        start()


def launchctl(verb, target, *args):
    if verb == "print" and target.count("/") == 2:
        if not LOADED.exists():
            fail(113, "Could not find service")
        pid = running()
        facts = f"\tstate = running\n\tpid = {pid}" if pid else "\tstate = not running"
        last = exit_code() if EXIT.exists() else "(never exited)"
        print(f"{target} = {{\n{facts}\n\tlast exit code = {last}\n\t\tstate = active\n}}")
    elif verb == "bootstrap":
        if LOADED.exists():
            fail(5, "Bootstrap failed: 5: Input/output error")
        agent = plistlib.loads(Path(args[0]).read_bytes())
        job = {"argv": agent["ProgramArguments"], "env": agent["EnvironmentVariables"]}
        LOADED.write_text(json.dumps(job | {"log": agent["StandardErrorPath"]}))
        start()
    elif verb == "bootout":
        if not LOADED.exists():
            fail(3, "Boot-out failed: 3: No such process")
        stop()
        LOADED.unlink()
    elif verb not in ("print", "enable"):
        fail(1, f"Unrecognized subcommand: {verb}")


def main(program, *args):
    with (FOLDER / "calls").open("a") as calls:
        print(json.dumps([program, *args]), file=calls)
    if program == "journalctl":
        print(JOURNAL.read_text(), end="")
        return
    if program == "systemctl":
        scope, *args = args
        if scope != "--user":
            fail(1, "Access denied")
    faults = json.loads((FOLDER / "faults.json").read_text())
    if codes := faults.get(args[0]):
        (FOLDER / "faults.json").write_text(json.dumps(faults | {args[0]: codes[1:]}))
        fail(codes[0], f"{args[0]} went wrong: {codes[0]}")
    {"systemctl": systemctl, "launchctl": launchctl}[program](*args)


main(*sys.argv[2:])
