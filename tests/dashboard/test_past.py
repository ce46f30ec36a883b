"""Reaching any moment, and the moment just before a change."""

import re
from datetime import UTC, datetime, time

import pytest
from playwright.sync_api import expect

from tests.support.daemons import write_config
from tests.support.mocks import tool
from tooldexd.dashboard.links import Links
from tooldexd.dashboard.past import clock_text
from tooldexd.model.when import parse_when


@pytest.mark.parametrize(
    ("local", "typed", "shown"),
    [
        (time.max, "2026-03-01", ""),
        (time(14, 30), "2026-03-01T14:30", "14:30"),
        (time(14, 30, 5), "2026-03-01T14:30:05", "14:30:05"),
        (time(14, 30, 5, 122_000), "2026-03-01T14:30:05.122Z", "14:30:05.122"),
        (time(14, 30, 5, 122_345), "7d", "14:30"),
    ],
)
def test_a_moment_is_shown_as_exactly_as_it_was_asked_for(local, typed, shown):
    assert clock_text(local, typed) == shown


def test_before_is_the_last_millisecond_that_excludes_a_moment():
    moment = datetime(2026, 3, 1, tzinfo=UTC)
    then = Links("/", {}, "7d").before(moment)
    assert then.server("a") == "/servers/a?at=2026-02-28T23%3A59%3A59.999Z"
    assert (moment - parse_when(then.at, moment)).total_seconds() == 0.001


@pytest.fixture
def daemon(home, mock, start_daemon):
    """`notes` gained a tool, and was then removed."""
    notes, config = mock("notes", [tool("search")]), home / ".cursor/mcp.json"
    write_config(config, {"notes": notes})
    daemon = start_daemon()
    daemon.pass_time(minutes=3)
    notes.set(tools=[tool("search"), tool("archive")])
    daemon.rescan()
    write_config(config, {})
    daemon.settle()
    return daemon


def test_versions_events_and_removals_link_to_just_before(daemon, open_page):
    page, changed, removed = open_page(daemon), "was seen to have changed (v2)", "was removed"
    for path, row, tools, happened in [
        ("/servers/notes", "#version-2", ["search"], changed),
        ("/timeline?kind=surface_changed", ".events", ["search"], changed),
        ("/servers/notes", "#removed", ["search", "archive"], removed),
        ("/timeline?kind=server_removed", ".events", ["search", "archive"], removed),
        ("/servers?status=removed", "tbody", ["search", "archive"], removed),
        ("/timeline?kind=server_added", ".events", [], "was added"),
    ]:
        page.goto(path)
        page.locator(row).get_by_role("link", name="As it was before").click()
        band = rf":\d\d(\.\d{{3}})?, just before\s+notes\s+{re.escape(happened)}"
        expect(page.locator("#past")).to_contain_text(re.compile(band))
        expect(page.locator("#tools .tool-name")).to_have_text(tools)
    expect(page.locator("#past")).to_contain_text("History begins later")


def test_the_menu_takes_a_time_and_every_link_keeps_it(daemon, open_page):
    changed = datetime.fromisoformat(daemon.history("notes")[1]["first_seen"]).astimezone()
    page = open_page(daemon, "/servers", signed_in=False, java_script_enabled=False)
    page.locator("#date-menu summary").click()
    page.get_by_label("As it was on").fill(changed.date().isoformat())
    page.get_by_label("At this time").fill(f"{changed:%H:%M}")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="notes").click()
    expect(page.locator("#past")).to_contain_text(f"{changed:%H:%M}.")
    expect(page.locator("#time")).to_have_value(f"{changed:%H:%M}")
    expect(page.locator("#tools .tool-name")).to_have_text(["search"])
    page.get_by_role("link", name="Back to now").click()
    expect(page.locator("#past")).to_have_count(0)
