"""Runs `guard hook`, which a client waits for at every call.

Importing `pathlib`, `dataclasses`, `socket` or `http.client` would take longer than all the rest,
so the usual case does without them, and so without `folders`, `daemon_lock` and `cli.client`.
"""

import _socket
import fcntl
import json
import os
import sys
import time

# After this, the call goes through.
TIMEOUT_SECONDS = 2.5
OFF_DUTY = (
    "tooldexd: the guard is off duty, since the daemon does not answer. Run `tooldexctl doctor`."
)
# All that is sent of a payload. A call's arguments and the user's prompt are not among it.
_TOOL_KEYS = ("tool_name", "toolName", "tool")
_KEYS = (*_TOOL_KEYS, "hook_event_name", "source", "cwd", "directory", "workspace_roots")
_SERVER_KEYS = {"mcp_server": ("name",), "mcp_context": ("server_name", "tool_name")}


def run_hook(client: str, state: str | None = None) -> None:
    """Print the answer to the payload on stdin, if there is one. It never fails."""
    try:
        payload = _identifying(json.loads(sys.stdin.buffer.read().decode(errors="replace")))
        answer = _ask_daemon(client, payload, state)
        if answer is None and not any(key in payload for key in _TOOL_KEYS):
            answer = _off_duty(client, payload)
        if answer:
            os.write(1, f"{json.dumps(answer)}\n".encode())
    except Exception:
        # In some clients a hook that fails stops the call.
        return


def _identifying(payload: dict[str, object]) -> dict[str, object]:
    kept = {key: payload[key] for key in (*_KEYS, "mcp_server_name") if key in payload}
    for key, names in _SERVER_KEYS.items():
        if isinstance(inner := payload.get(key), dict):
            kept[key] = {name: inner.get(name) for name in names}
    return kept | {"CLAUDE_PROJECT_DIR": os.environ.get("CLAUDE_PROJECT_DIR")}


def _ask_daemon(client: str, payload: dict[str, object], state: str | None) -> object:
    """Return the daemon's answer, or None if it gives none in time."""
    base = os.environ.get("XDG_STATE_HOME") or f"{os.environ.get('HOME')}/.local/state"
    state = state or os.environ.get("TOOLDEX_STATE_DIR") or f"{base}/tooldexd"
    try:
        if not _has_daemon(state):
            from tooldexd.folders import locate_folders

            if not _has_daemon(state := str(locate_folders(os.environ).state)):
                return None
        address = json.loads(_read(f"{state}/daemon.json"))["url"].removeprefix("http://")
        body = json.dumps(payload)
        request = (
            f"POST /api/guard/hook/{client} HTTP/1.0\r\nHost: {address}\r\n"
            f"Authorization: Bearer {_read(f'{state}/token').decode().strip()}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        )
        head, _, answer = _exchange(address, request.encode()).partition(b"\r\n\r\n")
        return json.loads(answer) if head.split(b" ")[1:2] == [b"200"] else None
    except (OSError, ValueError):
        return None


def _has_daemon(state: str) -> bool:
    """Say whether a daemon holds the folder's lock. The token must go to no other listener."""
    try:
        with open(f"{state}/daemon.lock", "rb") as lock:  # noqa: PTH123
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _read(path: str) -> bytes:
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read()


def _exchange(address: str, request: bytes) -> bytes:
    """Send a request, and read until the daemon closes the connection."""
    host, _, port = address.rpartition(":")
    connection = _socket.socket(_socket.AF_INET6 if host.startswith("[") else _socket.AF_INET)
    deadline, reply = time.monotonic() + TIMEOUT_SECONDS, b""
    try:
        connection.settimeout(TIMEOUT_SECONDS)
        # As bytes, which spares importing the codec for host names.
        connection.connect((host.strip("[]").encode(), int(port)))
        connection.sendall(request)
        while True:
            connection.settimeout(max(deadline - time.monotonic(), 0.001))
            if not (received := connection.recv(65536)):
                return reply
            reply += received
    finally:
        connection.close()


def _off_duty(client: str, payload: dict[str, object]) -> object:
    from tooldexd.clients.registry import GUARDED

    spec = GUARDED[client].guard
    return spec.announce(OFF_DUTY) if spec and spec.read(payload) else None
