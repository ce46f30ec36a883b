"""Runs `guard hook`, which a client waits for at every call.

Importing `pathlib`, `dataclasses`, `typing` or `socket` would take longer than all the rest,
so the usual case does without them, and so without `folders` and `daemon_lock`.
"""

import _socket
import fcntl
import json
import os
import sys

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
        port = int(_read(f"{state}/hook.port"))
        request = json.dumps({"client": client, "payload": payload}).encode()
        return json.loads(_exchange(port, b"%s\n%s\n" % (_read(f"{state}/token").strip(), request)))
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


def _exchange(port: int, request: bytes) -> bytes:
    connection = _socket.socket()
    try:
        connection.settimeout(TIMEOUT_SECONDS)
        # As bytes, which spares importing the codec for host names.
        connection.connect((b"127.0.0.1", port))
        connection.sendall(request)
        reply = b""
        while not reply.endswith(b"\n") and (received := connection.recv(65536)):
            reply += received
        return reply
    finally:
        connection.close()


def _off_duty(client: str, payload: dict[str, object]) -> object:
    from tooldexd.clients.registry import GUARDS

    spec = GUARDS[client]
    return spec.announce(OFF_DUTY) if spec.read(payload) else None
