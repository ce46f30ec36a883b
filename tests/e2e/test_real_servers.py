"""Follows published servers from their config entries to the database and out again."""

import json
import subprocess

from tests.support import real_servers
from tests.support.daemons import write_config
from tooldexd.model.probe import CLIENT_CAPABILITIES

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "t", "version": "1"},
}


def listed_by_hand(argv):
    """Return the tools as they come over the wire, with no SDK in between."""
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def ask(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            replies = map(json.loads, server.stdout) if "id" in message else iter(())
            return next((reply["result"] for reply in replies if "result" in reply), None)

        try:
            ask(id=1, method="initialize", params=HELLO | {"capabilities": CLIENT_CAPABILITIES})
            ask(method="notifications/initialized")
            return ask(id=2, method="tools/list")["tools"]
        finally:
            server.kill()


def test_each_stored_definition_is_what_the_server_sent(home, run_daemon):
    names = ("everything", "filesystem", "memory", "playwright", "git", "time")
    commands = {name: real_servers.command(name) for name in names}
    commands["filesystem"].append(str(home))
    entries = {name: {"command": argv[0], "args": argv[1:]} for name, argv in commands.items()}
    with real_servers.everything_over("http") as http, real_servers.everything_over("sse") as sse:
        entries |= {"http": {"type": "http", "url": http}, "sse": {"type": "sse", "url": sse}}
        write_config(home / ".claude.json", entries)
        daemon = run_daemon("--timeout", 60)
        daemon.rescan()
    sent = {name: listed_by_hand(argv) for name, argv in commands.items()}
    for server in daemon.servers().values():
        stored = [tool["definition"] for tool in server["discovered_tools"]]
        assert stored == sent.get(server["name"], sent["everything"]), server["name"]
        assert (server["probe_status"], server["version"]) == ("found", 1)
    assert len(daemon.servers()) == 8
