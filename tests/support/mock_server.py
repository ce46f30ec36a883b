"""Acts as an MCP server, well or badly, as a JSON file says. tests/support/mocks.py drives it.

Run as `python -I -S mock_server.py STEM`, it speaks stdio, reads `STEM.json` and logs to
`STEM.starts`, `STEM.pids` and `STEM.requests`. mock_http.py serves the same answers over HTTP.
It uses only the standard library, so that it starts in a few milliseconds.

What it answers, on any transport:
    tools, instructions, server_info, capabilities, protocol_version
    prompts, resource_templates   offered if given, and paged as tools are
    capable_tools  more tools, for a client that declares roots and elicitation
    silent, exit_on   methods that are never answered, or that end the process
    era            "legacy" (the default), "modern" or "both"
    discover       how a legacy server meets `server/discover`: an error code, "silent" or "exit"
    page_size      tools a page
    cursor         "repeat" or "endless"
    fail_page      the page, from 1, that is answered with an error
    listings       the tools of the first, second... listing of a connection; the last one stays
    late_tools     [seconds, tools]: the tools from so long after the handshake
    list_changed   how many listings are preceded by `notifications/tools/list_changed`
    errors         {method: error object}
    raw_result     JSON text to send as the result of `tools/list`
    raw_reply      text to send as the whole reply to `tools/list`, with ID for the id
    hang           never answer
    hold           answer once the file no longer says `hold`
    delay          seconds before the first answer

What its process does:
    crash, exit_code   exit at once
    stderr, echo_env   print this text, or its environment and arguments, on stderr
    banner             print this text on stdout
    flood              "line" (one without end), "junk", "notifications", "pings" or "stderr"
    asks_first         send `ping`, `roots/list` and `elicitation/create`, and await the replies
    stubborn           ignore SIGTERM and the end of stdin
    child              leave a stubborn child, in its "group" or in a new "session"
"""

import json
import os
import signal
import sys
import time

MODERN = "2026-07-28"
LEGACY = "2025-11-25"
METHOD_NOT_FOUND = -32601
UNSUPPORTED_VERSION = -32022
# So that a test run that was killed leaves nothing for long.
MAX_LIFE = 600
EXTRA_LISTS = {
    "prompts/list": ("prompts", "prompts"),
    "resources/templates/list": ("resource_templates", "resourceTemplates"),
}
QUESTION = {"message": "Go on?", "requestedSchema": {"type": "object", "properties": {}}}
FLOODS = {
    "line": (1, b"x"),
    "junk": (1, b"working...\n"),
    "notifications": (1, b'{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n'),
    "pings": (1, b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n'),
    "stderr": (2, b"still here\n"),
}


def read_spec(stem):
    with open(f"{stem}.json", "rb") as file:  # noqa: PTH123
        return json.load(file)


def log(stem, kind, value):
    with open(f"{stem}.{kind}", "a") as file:  # noqa: PTH123
        file.write(json.dumps(value) + "\n")


def encode(**fields):
    return json.dumps({"jsonrpc": "2.0", **fields})


class Conversation:
    """Answers the requests of one connection."""

    def __init__(self):
        self.listings = 0
        self.opened = time.monotonic()
        self.declared = {}

    def answer(self, message, spec):
        """Return the messages to send back, as JSON text."""
        method, request = message.get("method"), message.get("id")
        if method is None or request is None or method in spec.get("silent", ()):
            return []
        params = message.get("params") or {}
        in_meta = params.get("_meta", {}).get("io.modelcontextprotocol/clientCapabilities")
        self.declared = params.get("capabilities", self.declared if in_meta is None else in_meta)
        if error := spec.get("errors", {}).get(method):
            return [encode(id=request, error=error)]
        if method == "tools/list":
            return self.list_tools(request, params, spec)
        if method in EXTRA_LISTS and EXTRA_LISTS[method][0] in spec:
            field, key = EXTRA_LISTS[method]
            result = paginate(spec[field], int(params.get("cursor", 0)), spec)
            return [encode(id=request, result={key: result.pop("tools"), **result})]
        if method == "server/discover" and spec.get("discover") == "silent":
            return []
        if method in ("server/discover", "initialize"):
            self.listings, self.opened = 0, time.monotonic()
            return [encode(id=request, **handshake(method, spec))]
        return [encode(id=request, error={"code": METHOD_NOT_FOUND, "message": "No such method"})]

    def list_tools(self, request, params, spec):
        if "raw_reply" in spec:
            return [spec["raw_reply"].replace("ID", json.dumps(request))]
        if "raw_result" in spec:
            return [f'{{"jsonrpc":"2.0","id":{json.dumps(request)},"result":{spec["raw_result"]}}}']
        page = int(params.get("cursor", 0))
        self.listings += page == 0
        if spec.get("fail_page") == page + 1:
            return [encode(id=request, error={"code": -32603, "message": "The page is lost"})]
        result = paginate(self.tools(spec), page, spec)
        if spec.get("era", "legacy") != "legacy" and "_meta" in params:
            result |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        notice = [encode(method="notifications/tools/list_changed")]
        changed = page == 0 and self.listings <= spec.get("list_changed", 0)
        return [*notice * changed, encode(id=request, result=result)]

    def tools(self, spec):
        if listings := spec.get("listings"):
            return listings[min(self.listings, len(listings)) - 1]
        if (late := spec.get("late_tools")) and time.monotonic() - self.opened >= late[0]:
            return late[1]
        is_capable = {"roots", "elicitation"} <= self.declared.keys()
        return spec.get("tools", []) + spec.get("capable_tools", []) * is_capable


def paginate(tools, page, spec):
    if cursor := spec.get("cursor"):
        return {"tools": tools, "nextCursor": str(page + 1 if cursor == "endless" else 1)}
    if not (size := spec.get("page_size")):
        return {"tools": tools}
    more = {"nextCursor": str(page + 1)} if (page + 1) * size < len(tools) else {}
    return {"tools": tools[page * size : (page + 1) * size], **more}


def handshake(method, spec):
    era = spec.get("era", "legacy")
    info = spec.get("server_info", {"name": "mock", "version": "1.0.0"})
    extras = {"prompts": "prompts", "resource_templates": "resources"}
    offered = {"tools": {}, **{name: {} for field, name in extras.items() if field in spec}}
    result = {"capabilities": spec.get("capabilities", offered)}
    if spec.get("instructions") is not None:
        result["instructions"] = spec["instructions"]
    if method == "initialize" and era == "modern":
        data = {"supported": [MODERN], "requested": LEGACY}
        return {"error": {"code": UNSUPPORTED_VERSION, "message": "Too old", "data": data}}
    if method == "initialize":
        version = spec.get("protocol_version", LEGACY)
        return {"result": {**result, "protocolVersion": version, "serverInfo": info}}
    if era == "legacy":
        return {"error": {"code": spec.get("discover", METHOD_NOT_FOUND), "message": "Unknown"}}
    result |= {"supportedVersions": [MODERN], "_meta": {"io.modelcontextprotocol/serverInfo": info}}
    return {"result": {**result, "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}}


def leave_child(stem, where):
    ready, tell = os.pipe()
    if os.fork():
        os.read(ready, 1)
        return
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if where == "session":
        os.setsid()
    log(stem, "pids", os.getpid())
    os.write(tell, b".")
    time.sleep(MAX_LIFE)
    os._exit(0)


def start(stem, spec):
    """Do all that the process does before it reads its first request."""
    if spec.get("stubborn"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    log(stem, "pids", os.getpid())
    if spec.get("child"):
        leave_child(stem, spec["child"])
    log(stem, "starts", {"argv": sys.argv[2:], "env": dict(os.environ), "cwd": os.getcwd()})  # noqa: PTH109
    if spec.get("echo_env"):
        print(*sys.argv[2:], *map("=".join, os.environ.items()), sep="\n", file=sys.stderr)
    print(spec.get("stderr", ""), end="", file=sys.stderr, flush=True)
    print(spec.get("banner", ""), end="", flush=True)
    if spec.get("crash"):
        sys.exit(spec.get("exit_code", 1))
    if spec.get("flood"):
        descriptor, text = FLOODS[spec["flood"]]
        while True:
            os.write(descriptor, text * (65536 // len(text)))
    time.sleep(MAX_LIFE if spec.get("hang") else spec.get("delay", 0))
    while spec.get("hold") and read_spec(stem).get("hold"):
        time.sleep(0.02)


def serve_stdio(stem):
    signal.alarm(MAX_LIFE)
    spec = read_spec(stem)
    start(stem, spec)

    def receive():
        while line := sys.stdin.readline():
            message = json.loads(line)
            log(stem, "requests", {"message": message})
            yield message

    conversation, messages = Conversation(), receive()
    for message in messages:
        if message.get("method") == "server/discover" and spec.get("discover") == "exit":
            sys.exit(1)
        if message.get("method") in spec.get("exit_on", ()):
            sys.exit(1)
        if message.get("method") == "tools/list" and spec.get("asks_first"):
            for method in ("ping", "roots/list", "elicitation/create"):
                params = QUESTION if "/create" in method else {}
                print(encode(id=message["id"], method=method, params=params), flush=True)
                next(messages)
        for text in conversation.answer(message, spec):
            print(text, flush=True)
    if spec.get("stubborn"):
        time.sleep(MAX_LIFE)


if __name__ == "__main__":
    serve_stdio(sys.argv[1])
