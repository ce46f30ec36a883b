"""Changes files as editors, clients and dotfile managers do."""

import errno
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.daemons import write_config
from tests.support.waiting import eventually
from tooldexd.access.reader import AccessReader
from tooldexd.engine.config import watcher
from tooldexd.engine.config.file_events import file_events
from tooldexd.engine.config.reader import ConfigReader
from tooldexd.engine.config.watch_plan import Recheck
from tooldexd.files import documents
from tooldexd.model.source import Roots


@pytest.fixture
def setup_reader(start_daemon):
    """Return a reader that has read the files once, and that no watcher calls."""

    def build():
        context = start_daemon().engine.context
        reader = ConfigReader(context.setup, context.store, context.key, context.installs)
        reader.read(fresh=True)
        return reader

    return build


def test_an_edit_starts_only_the_changed_entry(mock, configure, start_daemon):
    kept, edited = mock("kept"), mock("edited")
    configure(kept=kept, edited=edited)
    daemon = start_daemon()
    configure(kept=kept, edited={**edited.entry, "env": {"A": "1"}})
    eventually(lambda: edited.starts == 2)
    daemon.wait_until_idle()
    assert kept.starts == 1


@pytest.mark.parametrize("platform", sorted({sys.platform, "darwin"}))
def test_every_way_of_saving_is_seen(mock, home, start_daemon, monkeypatch, platform):
    monkeypatch.setattr(watcher, "file_events", lambda _: file_events(platform))
    daemon, server = start_daemon(), mock("any")
    file, real = home / ".cursor/mcp.json", home / "dotfiles/deep/mcp.json"

    def link():
        write_config(real, {"linked": server})
        file.unlink()
        file.symlink_to("../dotfiles/deep/mcp.json")

    def remake():
        shutil.rmtree(file.parent)
        write_config(file, {"remade": server})

    saves = {
        "created": lambda: write_config(file, {"created": server}),
        "renamed": lambda: write_config(file, {"renamed": server}),
        "again": lambda: write_config(file, {"again": server}),
        "in_place": lambda: file.write_text(json.dumps({"mcpServers": {"in_place": server.entry}})),
        "linked": link,
        "target": lambda: write_config(real, {"target": server}),
        "remade": remake,
        "after": lambda: write_config(file, {"after": server}),
    }
    for name, save in saves.items():
        save()
        eventually(lambda name=name: list(daemon.servers()) == [f"cursor_user:{name}"])


@pytest.mark.skipif(sys.platform != "linux", reason="macOS allows only UTF-8 names")
@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_a_neighbour_with_a_strange_name_does_not_end_the_watch(
    notes, mock, home, start_daemon, monkeypatch, platform
):
    monkeypatch.setattr(watcher, "file_events", lambda _: file_events(platform))
    daemon = start_daemon()
    (home / ".cursor" / os.fsdecode(b"caf\xe9")).touch()
    for name in ("first", "second"):
        write_config(home / ".cursor/mcp.json", {name: mock(name)})
        daemon.wait_for(name, probe_status="found")
    assert daemon.get("/api/status")["daemon"]["problems"] == []


def test_a_half_saved_file_makes_no_event(notes, home, start_daemon):
    daemon, file = start_daemon(), home / ".cursor/mcp.json"
    whole, reader = file.read_text(), daemon.engine.context
    for text in ("", whole[: len(whole) // 2], whole + '"x":1}}'):
        file.write_text(text)
        eventually(lambda: reader.settled.held)
        file.write_text(whole)
        eventually(lambda: not reader.settled.held)
    daemon.settle()
    assert daemon.kinds() == ["server_added", "baseline"]
    assert notes.starts == 1


@pytest.mark.parametrize("text", ["", '{"mcpServers": {'])
def test_a_file_that_stays_broken_keeps_its_entries_unstarted(notes, home, start_daemon, text):
    daemon, file = start_daemon(), home / ".cursor/mcp.json"
    whole = file.read_text()
    file.write_text(text)
    eventually(lambda: daemon.events(kind="file_broken"))
    daemon.restart()
    daemon.rescan()
    assert daemon.http.post("/api/servers/notes/rescan").status_code == 409
    assert (daemon.tool_names("notes"), notes.starts) == (["search", "create"], 1)
    assert [item["kind"] for item in daemon.get("/api/status")["attention"]] == ["broken_file"]
    file.write_text(whole)
    eventually(lambda: daemon.kinds()[2:] == ["file_broken", "file_recovered"])


def test_a_broken_list_of_off_switches_switches_nothing_on_and_stops_nothing_else(
    project, mock, home, start_daemon
):
    on, off, switches = mock("on"), mock("off"), home / ".claude.json"
    write_config(project / ".mcp.json", {"on": on, "off": off})
    write_config(switches, {}, projects={str(project): {"disabledMcpjsonServers": ["off"]}})
    daemon = start_daemon(Roots(projects=(project,)))
    daemon.trust()
    switches.write_text("{")
    daemon.rescan()
    assert (on.starts, off.starts, daemon.server("off")["probe_status"]) == (2, 0, "disabled")


def test_a_file_that_was_always_empty_is_not_broken(home, start_daemon):
    (home / ".mcp.json").touch()
    daemon = start_daemon()
    daemon.settle()
    assert daemon.kinds() == []


def test_writes_to_other_keys_make_no_scan(notes, home, start_daemon):
    daemon = start_daemon()
    for count in range(3):
        write_config(home / ".cursor/mcp.json", {"notes": notes}, counter=count)
        daemon.settle()
    assert (len(daemon.get("/api/scans")["scans"]), notes.starts) == (1, 1)


def test_a_write_to_other_keys_is_told_from_one_that_matters(notes, mock, home, setup_reader):
    config = write_config(home / ".claude.json", {"own": notes}, counter=0)
    reader = setup_reader()
    write_config(config, {"own": notes}, counter=1)
    assert reader.recheck([str(config)]) == Recheck(matters=False)
    write_config(config, {"own": mock("other")}, counter=1)
    assert reader.recheck([str(config)]).matters
    (entry,) = (e for e in reader.read(fresh=False).entries.values() if e.entry.name == "own")
    assert list(entry.launch.args) == mock("other").entry["args"]


def _link_to_a_copy(file):
    file.rename(file.with_name("copy.json"))
    file.symlink_to("copy.json")


@pytest.mark.parametrize("change", [Path.unlink, _link_to_a_copy, lambda f: f.write_text("{")])
def test_a_file_that_goes_moves_or_breaks_matters(notes, home, setup_reader, change):
    config = write_config(home / ".claude.json", {"own": notes})
    reader = setup_reader()
    change(config)
    assert reader.recheck([str(config)]).matters


@pytest.mark.parametrize("existed", [False, True])
@pytest.mark.parametrize("name", [".gemini/settings.json", ".claude.json", "app/opencode.json"])
def test_a_file_that_is_written_in_the_middle_of_a_reading_matters(
    notes, home, setup_reader, monkeypatch, name, existed
):
    (home / "app/.git").mkdir(parents=True)
    write_config(home / ".gemini/projects.json", {}, projects={str(home / "app"): "app"})
    file, read_rules = home / name, AccessReader.read
    if existed:
        write_config(file, {})
    reader = setup_reader()

    def write_and_read_rules(own, *args):
        if own is reader._access:
            write_config(file, {"late": notes}, mcp={"late": {"type": "local", "command": ["x"]}})
        return read_rules(own, *args)

    monkeypatch.setattr(AccessReader, "read", write_and_read_rules)
    assert list(reader.read(fresh=True).entries) == ["cursor_user:notes"]
    assert reader.recheck([str(file)]).matters


def test_a_large_file_whose_parse_is_put_off_is_read_later(mock, home, start_daemon, monkeypatch):
    monkeypatch.setattr(documents, "MIN_PARSE_INTERVAL", 1.5)
    monkeypatch.setattr(documents, "MAX_PARSE_INTERVAL", 1.5)
    config, history = home / ".claude.json", "x" * 2**21
    write_config(config, {}, history=history)
    daemon = start_daemon()
    for name in ("first", "second"):
        write_config(config, {name: mock(name)}, history=history)
        daemon.wait_for(name)


def test_an_edited_script_is_probed_again(notes, home, configure, start_daemon):
    script = home / "bin/notes.sh"
    script.parent.mkdir()
    script.write_text('exec "$@"\n')
    args = [str(script), notes.entry["command"], *notes.entry["args"]]
    configure(notes={"command": "sh", "args": args})
    start_daemon()
    script.write_text('# A new release.\nexec "$@"\n')
    eventually(lambda: notes.starts == 2)


def test_a_server_that_builds_its_own_script_is_not_probed_without_end(
    notes, home, configure, start_daemon
):
    build = 'echo "#$$" > out.sh; sh out.sh; exec "$0" "$@"'
    configure(
        notes={"command": "sh", "args": ["-c", build, notes.entry["command"], *notes.entry["args"]]}
    )
    daemon = start_daemon()
    for _ in range(4):
        daemon.settle()
    assert (notes.starts, daemon.server("notes")["probe_status"]) == (2, "found")


def test_a_project_that_a_client_lists_is_picked_up(project, mock, home, start_daemon):
    write_config(project / ".mcp.json", {"team": mock("team")})
    daemon = start_daemon()
    write_config(home / ".claude.json", {}, projects={str(project): {}})
    daemon.wait_for("team@webapp", probe_status="not_trusted")


def test_an_unmounted_project_makes_no_noise(project, mock, start_daemon):
    write_config(project / ".mcp.json", {"team": mock("team")})
    daemon = start_daemon(Roots(projects=(project,)))
    daemon.trust()
    before = daemon.events()
    project.rename(project.with_name("away"))
    daemon.settle()
    assert daemon.servers() == {}
    project.with_name("away").rename(project)
    daemon.wait_for("team", present=True, trusted=True, probe_status="found")
    assert daemon.events() == before


def test_without_watches_files_are_polled_and_the_user_is_told(
    mock, configure, start_daemon, monkeypatch
):
    async def out_of_watches(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")
        yield

    sources = [file_events(sys.platform), out_of_watches]
    monkeypatch.setattr(watcher, "file_events", lambda _: lambda *args: sources[-1](*args))
    daemon = start_daemon()
    (problem,) = eventually(lambda: daemon.get("/api/status")["daemon"]["problems"])
    assert "fs.inotify.max_user_watches" in problem
    assert "No space" not in problem
    configure(late=mock("late"))
    daemon.wait_for("late", probe_status="found")
    sources.pop()
    eventually(lambda: not daemon.get("/api/status")["daemon"]["problems"])
