"""No write waits while a listing is judged, and the verdict is that of the moment it is stored."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.guard.clients import CLAUDE
from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.waiting import WAIT_TIMEOUT
from tooldexd.engine.probing import compare
from tooldexd.store.queries import surfaces


@pytest.fixture
def while_judged(monkeypatch):
    """Rescans `notes`, and calls a function while the diff of its listing is held up."""

    def run(daemon, meanwhile):
        begun, released, diff = threading.Event(), threading.Event(), compare.diff_surfaces

        def held(*sides):
            begun.set()
            released.wait()
            return diff(*sides)

        monkeypatch.setattr(compare, "diff_surfaces", held)
        with ThreadPoolExecutor() as pool:
            scan = pool.submit(daemon.rescan, "notes")
            try:
                assert begun.wait(WAIT_TIMEOUT)
                meanwhile()
            finally:
                released.set()
            scan.result()

    return run


def test_other_writes_end_while_a_listing_is_judged(
    notes, mock, configure, start_daemon, while_judged
):
    other = mock("other")
    configure(notes=notes, other=other)
    daemon = start_daemon()
    notes.set(tools=[tool("search")])

    def write():
        configure(notes=notes, other=other, added=mock("added"))
        daemon.wait_for("added", probe_status="found")
        daemon.set_mode("other", "off")
        daemon.post("/api/pause")
        assert len(daemon.history("notes")) == 1

    while_judged(daemon, write)
    assert daemon.history("notes")[-1]["severity"] == "breaking"


def test_a_rule_that_is_saved_meanwhile_counts(home, mock, start_daemon, while_judged):
    notes = mock("notes", [tool("search")])
    CLAUDE.configure({"notes": notes})
    daemon = start_daemon()
    notes.set(tools=[tool("search"), tool("delete_all")])

    def allow_all():
        write_config(home / ".claude/settings.json", {}, permissions={"allow": ["mcp__notes"]})
        daemon.post("/api/resume")

    while_judged(daemon, allow_all)
    assert "without asking" in daemon.history("notes")[-1]["summary"]


def test_an_entry_that_is_forgotten_meanwhile_begins_anew(notes, start_daemon, while_judged):
    daemon = start_daemon()
    notes.set(tools=[tool("search")])
    while_judged(daemon, lambda: daemon.post("/api/servers/notes/forget"))
    daemon.wait_until_idle()
    assert [each["cause"] for each in daemon.history("notes")] == ["baseline"]


def test_the_writer_works_nothing_out(notes, start_daemon, monkeypatch):
    threads = {}

    def watch(module, name):
        function = getattr(module, name)

        def watched(*args):
            threads.setdefault(name, set()).add(threading.current_thread().name)
            return function(*args)

        monkeypatch.setattr(module, name, watched)

    in_compare = ("diff_surfaces", "reach", "headline", "DefinitionScrubber")
    in_surfaces = ("fingerprint", "search_text", "compact")
    for module, names in ((compare, in_compare), (surfaces, in_surfaces)):
        for name in names:
            watch(module, name)
    daemon = start_daemon()
    for text in ("As of 2026-01-01.", "Reworded.", "As of 2026-01-02.", "Reworded."):
        notes.set(
            tools=[tool("search", text)],
            prompts=[],
            errors={"prompts/list": {"code": 1, "message": "No."}},
        )
        daemon.rescan()
    assert [each["same_as"] for each in daemon.history("notes")] == [None, None, None, 2, 3]
    assert threads.keys() == {*in_compare, *in_surfaces}
    assert [name for name, used in threads.items() if any("writer" in t for t in used)] == []
