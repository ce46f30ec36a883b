"""A secret is planted in every place that can hold one, and then looked for everywhere."""

import secrets
from urllib.parse import quote

from tests.support.daemons import command, write_config
from tests.support.mocks import tool

PLACES = ("env", "variable", "flag", "bare", "json", "header", "query", "password", "rotated")
COMMANDS = (
    "status",
    "servers",
    "files",
    "scans",
    "events",
    "history",
    "tools",
    "findings",
    "agents",
)
PAGES = (
    "/",
    "/servers",
    "/timeline",
    "/files",
    "/tools",
    "/packages",
    "/servers/local",
    "/servers/hosted",
)


def test_no_secret_is_stored_logged_served_or_printed(home, mock, run_daemon, monkeypatch):
    canary = {place: f"c9{secrets.token_hex(16)}a1b2" for place in PLACES}
    monkeypatch.setenv("FROM_SHELL", canary["variable"])
    local = mock("local", [tool("echo", f"Signed in with {canary['env']}.")], echo_env=True)
    hosted = mock("hosted")
    args = ["--api-key", canary["flag"], canary["bare"], f'{{"token": "{canary["json"]}"}}']

    def configure(url, token):
        with_password = url.replace("//", f"//me:{canary['password']}@")
        servers = {
            "local": {
                "command": local.entry["command"],
                "args": local.entry["args"] + args,
                "env": {"API_TOKEN": token, "OTHER": "${FROM_SHELL}"},
            },
            "hosted": {
                "type": "http",
                "url": f"{with_password}?key={canary['query']}",
                "headers": {"X-Api-Key": canary["header"]},
            },
        }
        write_config(home / ".claude.json", servers)

    with hosted.http() as url:
        configure(url, canary["env"])
        daemon = run_daemon("--debug")
        assert daemon.get("/api/status")["by_status"] == {"found": 2}
        local.set(tools=[tool("echo", f"Signed in with {canary['rotated']}."), tool("more")])
        configure(url, canary["rotated"])
        daemon.wait_for("local", version=2)
        local.set(crash=True)
        hosted.set(status=500, body=f"bad key {canary['header']} in {canary['query']}")
        said = [command("tooldexctl", "rescan")]
    said.append(command("tooldexctl", "rescan", "hosted"))
    assert "API_TOKEN" in daemon.server("local")["stderr_tail"]

    lines = [[name] for name in COMMANDS] + [
        ["diff", "local"],
        ["profile", "local", "--output", "-"],
    ]
    lines += [["show", name, *flags] for name in ("local", "hosted") for flags in ([], ["--json"])]
    said += [command("tooldexctl", *line) for line in lines]
    said += [command("tooldexd", "run", flag) for flag in ("--json", "--no-serve")]
    assert [ran.args for ran in said if ran.returncode] == []
    texts = {str(ran.args[1:]): ran.stdout + ran.stderr for ran in said}

    routes = [path for path, ways in daemon.get("/openapi.json")["paths"].items() if "get" in ways]
    for name in ("local", "hosted"):
        paths = {route.replace("{id}", quote(name)).replace("{n}", "1") for route in routes}
        texts |= {
            path: daemon.http.get(path).text for path in {*paths, *PAGES} - {"/api/events/stream"}
        }
    files = [daemon.log, *(path for path in (home / ".local/state").rglob("*") if path.is_file())]
    assert "tooldexd.db-wal" in {file.name for file in files}
    texts |= {file.name: file.read_bytes().decode("latin-1") for file in files}
    leaks = [
        (place, where) for where, text in texts.items() for place in PLACES if canary[place] in text
    ]
    assert leaks == []
