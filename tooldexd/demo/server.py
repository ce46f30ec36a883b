"""A stdio MCP server that lists what the JSON file of its own name says. It runs no tool.

The demo copies it under each invented server's name. It uses only the standard library, so that
hundreds of probes take a few seconds.
"""

import json
import sys
from pathlib import Path
from typing import Any

PROTOCOL = "2025-11-25"
METHOD_NOT_FOUND = -32601


def answer(method: str, release: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        opening = {"protocolVersion": PROTOCOL, "capabilities": {"tools": {}}}
        return {"result": {**opening, **release["introduction"]}}
    if method == "tools/list":
        return {"result": {"tools": release["tools"]}}
    return {"error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}


def main() -> None:
    release = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    if release["crash"]:
        sys.exit(release["crash"])
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            reply = {"jsonrpc": "2.0", "id": request["id"], **answer(request["method"], release)}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
