"""Does the least that a scan can: starts each server of a file at once, and lists its tools.

It is run as a script, and prints how many tools each server has.
"""

import json
import subprocess
import sys
import threading

HELLO = {
    "protocolVersion": "2025-11-25",
    # As a probe declares them, since a server may then list more tools.
    "capabilities": {"elicitation": {"form": {}, "url": {}}, "roots": {"listChanged": True}},
    "clientInfo": {"name": "floor", "version": "1"},
}


def count_tools(name, entry, counts):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    argv = [entry["command"], *entry["args"]]
    # As a probe does it. Linux shares a busy processor by session, so this keeps the race fair.
    with subprocess.Popen(argv, start_new_session=True, **pipes) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        def ask(method, params):
            send(id=method, method=method, params=params)
            replies = map(json.loads, server.stdout)
            return next(reply["result"] for reply in replies if reply.get("id") == method)

        try:
            ask("initialize", HELLO)
            send(method="notifications/initialized")
            counts[name] = len(ask("tools/list", {})["tools"])
        finally:
            server.kill()


def main(config):
    with open(config, "rb") as file:  # noqa: PTH123 (importing pathlib would raise the floor)
        entries = json.load(file)["mcpServers"]
    counts = {}
    threads = [
        threading.Thread(target=count_tools, args=(*item, counts)) for item in entries.items()
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print(json.dumps(counts))


if __name__ == "__main__":
    main(sys.argv[1])
