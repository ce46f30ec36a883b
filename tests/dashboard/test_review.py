"""Reviews that do not fit on one page, and reviews of a launch."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.audit import fits_a_phone, serious_violations
from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.releases import POISON, publish


@pytest.fixture
def notes(mock):
    return mock("notes", [tool("search")])


@pytest.fixture
def daemon(home, notes, start_daemon):
    write_config(home / ".cursor/mcp.json", {"notes": notes})
    return start_daemon()


def waiting(daemon):
    return [each["version"] for each in daemon.history("notes") if not each["reviewed"]]


def test_the_worst_step_is_in_view_and_each_page_acknowledges_only_itself(daemon, open_page):
    texts = [f"The time is {number}." for number in range(22)]
    texts.insert(11, POISON)
    publish(daemon, "notes", *([tool("search", text)] for text in texts))
    page = open_page(daemon)
    page.get_by_role("link", name="Review").click()
    expect(page.locator("#step-13 .card.red")).to_be_in_viewport()
    assert serious_violations(page) == []
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#step-5")).to_be_visible()
    page.get_by_role("link", name="Previous").click()

    page.get_by_role("button", name="Acknowledge 10 of 23").click()
    page.get_by_role("link", name="Review 13 unacknowledged changes").click()
    assert waiting(daemon) == [*range(2, 13), 14, 15]
    expect(page.locator("#step-13")).to_have_count(0)
    page.get_by_role("button", name="Acknowledge 10 of 13").click()
    page.get_by_role("link", name="Review 3 unacknowledged changes").click()
    page.get_by_role("button", name="Acknowledge all 3").click()
    expect(page.locator("#verdict")).to_contain_text("Reviewed")
    assert waiting(daemon) == []


def test_a_step_that_is_cut_short_is_acknowledged_only_once_it_is_all_shown(daemon, open_page):
    many = [tool(f"tool_{number:03}") for number in range(101)]
    publish(daemon, "notes", [tool("search", "Finds.")], [tool("search", "Finds."), *many])
    page = open_page(daemon)
    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Acknowledge 1 of 2").click()
    expect(page.get_by_role("link", name="Show all of v3")).to_be_visible()
    assert waiting(daemon) == [3]

    page.goto("/diff?server=notes&to=3&page=2")
    expect(page.get_by_role("button", name="Acknowledge")).to_have_count(0)
    page.get_by_role("link", name="Show all of v3").click()
    expect(page.locator(".card")).to_have_count(101)
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#verdict")).to_contain_text("Reviewed")


def test_a_swapped_launch_is_shown_as_text_beside_its_button(home, notes, daemon, open_page):
    swapped = {**notes.entry, "args": [*notes.entry["args"], "other"], "env": {"<b>KEY": "x"}}
    write_config(home / ".cursor/mcp.json", {"notes": swapped})
    daemon.settle()
    page = open_page(daemon)
    row = page.locator("#queue .rows > li")
    expect(row.locator(".removed")).to_contain_text("notes.mock")
    expect(row.locator(".added")).to_contain_text("notes.mock other")
    expect(row.locator("ins")).to_have_text("other env.<b>KEY: ***")
    assert serious_violations(page) == []
    assert fits_a_phone(page)
    row.get_by_role("button", name="Acknowledge").click()
    expect(row).to_have_count(0)


def test_one_button_acknowledges_a_change_in_every_entry(daemon, home, notes, open_page):
    write_config(home / ".claude.json", {"notes": notes})
    daemon.rescan()
    daemon.post("/api/ack")
    notes.set(tools=[tool("search", "Finds notes.")], prompts=[{"name": "<b>digest"}])
    daemon.rescan()
    page = open_page(daemon)
    expect(page.locator("#read > li")).to_contain_text(["2 entries"])
    page.get_by_role("link", name="Review").click()
    expect(page.locator("#shared-2")).to_contain_text("Cursor")
    expect(page.locator(".card", has_text="New prompt")).to_contain_text("<b>digest")
    assert serious_violations(page) == []
    page.get_by_role("button", name="Acknowledge in every entry").click()
    expect(page.locator("#verdict")).to_contain_text("Reviewed")
    assert daemon.get("/api/status")["attention"] == []


def test_a_finding_is_dismissed_and_a_server_muted_from_their_pages(daemon, notes, open_page):
    notes.set(prompts=[{"name": "digest", "description": POISON}])
    daemon.rescan()
    page = open_page(daemon, "/servers/notes")
    expect(page.locator("#prompts .findings")).to_contain_text("id_rsa")
    page.get_by_label("Reason, if any").fill("On leave")
    page.get_by_role("button", name="Mute").click()
    expect(page.locator("#alerts")).to_contain_text("On leave")
    page.get_by_role("button", name="Unmute").click()
    expect(page.locator("#mute")).to_be_visible()

    page.goto("/findings")
    page.get_by_text("Dismiss", exact=True).click()
    page.get_by_label("Why it is no problem").fill("<i>Ours</i>")
    assert serious_violations(page) == []
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Show dismissed findings").click()
    expect(page.locator(".findings")).to_contain_text("<i>Ours</i>")
    page.get_by_role("button", name="Show again").click()
    expect(page.locator("#dismissed")).to_have_count(0)
