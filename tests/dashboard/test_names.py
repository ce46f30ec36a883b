"""Folders, servers and agents of one name are told apart."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.audit import fits_a_phone
from tests.support.daemons import write_config
from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.dashboard.names import Names, folder_labels
from tooldexd.store.queries.trends import EntryName


@pytest.mark.parametrize(
    "expected",
    [
        {"/a/app": "app", "/a/web": "web"},
        {"/code/app": "code/app", "/home/app": "home/app", "/home/web": "web"},
        {"/a/src/app": "a/src/app", "/b/src/app": "b/src/app", "/c/app": "c/app"},
        {"/app": "/app", "/a/app": "a/app", "/": "/"},
        {"/a/app": "/a/app", "/b/a/app": "b/a/app"},
    ],
)
def test_a_folder_has_the_shortest_label_that_is_its_own(expected):
    assert folder_labels(expected) == expected


def test_entries_of_one_name_in_one_place_say_where_each_comes_from():
    expected = {
        "claude_code_user:git": "Claude Code · user",
        "claude_code_plugin:git@a": "Claude Code · plugin · a",
        "claude_code_plugin:git@b": "Claude Code · plugin · b",
        "cursor_user:git": "Cursor",
    }
    entries = {key: EntryName("git", key.rpartition("_")[0], None) for key in expected}
    names = Names(entries, AccessSnapshot)
    assert {key: names.server_place(key) for key in entries} == expected


def test_pages_tell_namesakes_apart(home, mock, start_daemon, open_page):
    notes, folders = mock("notes"), [home / "work/app", home / "play/app"]
    write_config(home / ".claude.json", {"notes": notes})
    for folder in (home, *folders):
        (folder / ".claude/agents").mkdir(parents=True)
        (folder / ".claude/agents/r.md").write_text("---\nname: reviewer\ndescription: a\n---\n")
    for folder in folders:
        write_config(folder / ".cursor/mcp.json", {"db": notes})
    daemon = start_daemon()
    for folder in folders:
        daemon.post("/api/projects", {"path": str(folder)})
    daemon.trust("db@" + next(key for key in daemon.servers() if ":db@" in key).split("@")[1])
    reviewers = [f"reviewer (Claude Code{at})" for at in (" · play/app", " · work/app", "")]

    page = open_page(daemon)
    for path, shown in [
        ("/agents", "tbody .name"),
        ("/matrix", "#matrix thead a"),
        ("/matrix", "#agent option"),
        ("/findings", "#agent option"),
    ]:
        page.goto(path)
        found = [text.strip() for text in page.locator(shown).all_text_contents()]
        assert len(set(found)) == len(found), path
        assert set(reviewers) <= set(found), path
        assert fits_a_phone(page), path
    assert {"Cursor in work/app", "Cursor in play/app"} <= set(found)
    page.goto("/agents?q=reviewer+work")
    expect(page.locator("tbody .name")).to_have_text([reviewers[1]])
    page.goto("/servers?client=cursor")
    assert sorted(page.locator("tbody .name + .quiet").all_inner_texts()) == [
        "play/app",
        "work/app",
    ]


def test_the_graph_shows_each_name_whole_inside_its_box(home, start_daemon, open_page):
    names = ["customer-support-agent-europe", "customer-support-agent-asia", "W" * 30, "審査" * 9]
    agents = {f"a{n}": {"name": name} for n, name in enumerate([*names, "twin", "twin"])}
    agents["lead"] = {"orchestration": {"can_delegate_to": list(agents)}}
    write_config(home / ".config/tooldexd/tooldex.yml", agents, "agents")
    page = open_page(start_daemon(), "/delegation")
    shown = page.locator(".graph text").all_text_contents()
    assert sorted(shown) == sorted([*names, "lead", "twin (manifest:a4)", "twin (manifest:a5)"])
    for node in page.locator(".graph a").all():
        box, text = node.locator("rect").bounding_box(), node.locator("text").bounding_box()
        assert text["width"] < box["width"]
        assert text["height"] < box["height"]
