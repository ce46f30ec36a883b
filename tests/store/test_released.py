"""A database of each released format, with what that release answered, opens whole in this one.

When a release has a new format, `pytest -m optin tests/store/test_released.py` adds its pair of
files to `released/`. Those that are there are never changed.
"""

import gzip
import json
import shutil
import tempfile
from pathlib import Path

import pytest
from sqlmodel import select

from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.releases import POISON
from tests.support.waiting import eventually
from tooldexd.demo import releases
from tooldexd.demo.sandbox import DemoSandbox
from tooldexd.model.source import Roots
from tooldexd.store import tables
from tooldexd.store.choices import read_choices
from tooldexd.store.files import copy_database, integrity_errors
from tooldexd.store.migrate import known_formats
from tooldexd.store.store import Store

RELEASED = Path(__file__).parent / "released"
TABLES = [kind for kind in vars(tables).values() if hasattr(kind, "__table__")]
MANIFEST = """
agents:
  triage:
    servers: [{ref: tracker, tools: [{name: close, access: denied}]}]
servers:
  tracker: {package: tracker}
"""


def holds(now, then):
    """Return whether a reply has all of an earlier one. Later releases may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.fixture(params=known_formats())
def released(request, home):
    """Put a released database in the state folder, and return what that release answered."""
    state = home / ".local/state/tooldexd"
    state.mkdir(parents=True)
    packed = (RELEASED / f"{request.param}.db.gz").read_bytes()
    (state / "tooldexd.db").write_bytes(gzip.decompress(packed))
    kept = json.loads((RELEASED / f"{request.param}.json").read_text())

    return kept | {"database": state / "tooldexd.db"}


def test_every_row_can_be_read(released):
    store = Store(released["database"])
    with store.read() as db:
        counts = {kind.__tablename__: len(db.exec(select(kind)).all()) for kind in TABLES}
    store.close()
    assert holds(counts, released["rows"])
    assert integrity_errors(released["database"]) == []
    choices = read_choices(released["database"])
    assert (list(choices.modes.values()), len(choices.trust)) == (["manual"], 1)


def test_a_daemon_answers_as_that_release_did(released, start_daemon):
    daemon = start_daemon()
    for path, then in released["replies"].items():
        assert holds(daemon.http.get(path).json(), corrected(then)), path


def corrected(reply):
    """Replace a status that was guessed. The manifest's server was `skipped`, with no record."""
    for server in reply.get("servers", ()):
        if server["name"] == "tracker" and "status_recorded" not in server:
            assert server["probe_status"] == "not_trusted"
            server["probe_status"] = "not_recorded"
    return reply


@pytest.mark.parametrize("released", ["0001"], indirect=True)
def test_an_upgrade_invents_no_status(released, start_daemon):
    daemon = start_daemon()
    events = daemon.events()

    def team_at(kind):
        at = next(e["at"] for e in events if e["kind"] == kind and "team" in e["server_id"])
        server = daemon.server("team", at=at)
        assert not server["status_recorded"]
        assert "not_recorded" in [gap["kind"] for gap in server["gaps"]]
        return server["probe_status"]

    kinds = ("trust_needed", "trust_changed", "baseline", "server_failing")
    assert list(map(team_at, kinds)) == [
        "not_trusted",
        "not_recorded",
        "found",
        "connection_failed",
    ]
    edited = next(event["at"] for event in events if event["kind"] == "config_changed")
    assert daemon.server("notes", at=edited)["probe_status"] == "not_recorded"
    assert daemon.get("/api/gaps", at=edited)["gaps"][0]["kind"] == "broken_file"


@pytest.mark.optin
def test_this_format_has_its_files(mock, osv, start_daemon, monkeypatch, request):
    stem = RELEASED / known_formats()[-1]
    if not stem.with_suffix(".json").exists():
        # Its paths are stored, so they should say nothing of whoever makes the files.
        home = Path(tempfile.mkdtemp(prefix="home-", dir="/tmp"))
        request.addfinalizer(lambda: shutil.rmtree(home))
        for name in ("HOME", "TOOLDEX_SYSTEM_ROOT", "XDG_CONFIG_HOME"):
            monkeypatch.setenv(name, str(home))
        _keep(_daemon_with_a_history(home, mock, osv, start_daemon, monkeypatch), stem)
    assert stem.with_suffix(".db.gz").exists()


def _daemon_with_a_history(home, mock, osv, start_daemon, monkeypatch):
    notes = mock("notes", [tool("search"), tool("créer", unknown=[1.5, None])], instructions="Hi.")
    notes.set(
        prompts=[{"name": "digest", "description": POISON}],
        resource_templates=[{"name": "n", "uriTemplate": "n:"}],
    )
    words = [notes.entry["command"], *notes.entry["args"]]
    for number, word in enumerate(words):
        monkeypatch.setenv(f"W{number}", word)
    entry = {"command": "${W0}", "args": [f"${{W{n}}}" for n in range(1, len(words))]}
    project = write_config(home / "webapp/.mcp.json", {"team": entry}).parent
    (project / "tooldex.yml").write_text(MANIFEST)
    write_config(home / ".claude.json", {"notes": entry, "old": entry})
    # The demo's servers are packages, and its paths are all in this home.
    sandbox = DemoSandbox(home / "demo")
    packaged = sandbox.publish(releases.CALENDAR) | {"env": {"PATH": str(home / "demo/bin")}}
    write_config(home / ".cursor/mcp.json", {"calendar": packaged})
    osv.add("MAL-1", "example-calendar-mcp", releases.CALENDAR_MALICIOUS.version)
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text("[broken")
    settings = {"osv_url": osv.url, "servers": {"notes": {"ignore": ["search:title"]}}}
    settings["otlp_endpoint"] = "http://127.0.0.1:9"
    daemon = start_daemon(Roots(projects=(project,)), notify_command=["false"], **settings)
    daemon.trust("team")
    sandbox.publish(releases.CALENDAR_MALICIOUS)
    for change in ({"tools": [tool("search", "Finds.")]}, {"crash": True}):
        notes.set(**change)
        daemon.rescan()
    write_config(home / ".claude.json", {"notes": entry | {"env": {"API_TOKEN": "not-a-real-one"}}})
    daemon.post("/api/audit")
    daemon.set_mode("team", "manual")
    daemon.post("/api/ack", {"server": "old"})
    daemon.post("/api/pause")
    daemon.post("/api/servers/calendar/mute", {"reason": "On leave."})
    finding = daemon.get("/api/findings", server="notes")["findings"][0]
    daemon.post(f"/api/findings/{finding['id']}/dismiss", {"reason": "Known."})
    eventually(lambda: daemon.get("/api/status")["daemon"]["problems"])
    daemon.settle()
    return daemon


def _without_gaps(reply):
    return {name: value for name, value in reply.items() if name != "gaps"}


def _keep(daemon, stem):
    context, at = daemon.engine.context, daemon.now().strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    paths = [
        *(f"/api/{name}?at={at}" for name in ("servers", "tools", "packages", "policy/matrix")),
        *("/api/history", f"/api/events?until={at}", "/api/scans/1"),
        *(f"/api/servers/notes/{name}" for name in ("profile", "probes")),
    ]
    # Gaps are worked out on read, and those of a history are about the present.
    replies = {path: daemon.http.get(path).json(object_hook=_without_gaps) for path in paths}
    with context.store.read() as db:
        rows = {kind.__tablename__: len(db.exec(select(kind)).all()) for kind in TABLES}
    copy = context.store.path.with_name("copy.db")
    copy_database(context.store.path, copy)
    stem.with_suffix(".db.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
    kept = {"rows": rows, "replies": replies}
    stem.with_suffix(".json").write_text(json.dumps(kept, indent=1) + "\n")
