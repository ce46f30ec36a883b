"""Tests in a browser that pages say what they could not check."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.audit import fits_a_phone, serious_violations
from tests.support.daemons import write_config
from tests.support.mocks import tool


@pytest.fixture
def daemon(home, mock, start_daemon):
    """Has a server that works, one that is overdue and one that was never listed."""
    servers = {name: mock(name, [tool("search")]) for name in ("notes", "team")}
    write_config(home / ".cursor/mcp.json", servers | {"vault": {"command": "op"}})
    daemon = start_daemon()
    daemon.set_mode("team", "on_rescan")
    daemon.pass_time(days=3)
    return daemon


def test_a_rescan_without_a_sign_in_says_what_it_left_out(daemon, open_page):
    page = open_page(daemon, signed_in=False)
    page.get_by_role("button", name="Rescan").click()
    expect(page.locator("#progress-title")).to_contain_text("2 not probed")
    expect(page.locator("#progress-gaps li", has_text="team")).to_contain_text("tooldexctl open")
    expect(page.get_by_text("All is well")).to_have_count(0)


def test_each_count_of_the_overview_is_that_of_the_list_it_links_to(daemon, open_page):
    page = open_page(daemon)
    links = page.locator(".tally a")
    expect(links).to_have_text(["Working1", "Overdue2"])
    for address, count in [(a.get_attribute("href"), a.inner_text()[-1]) for a in links.all()]:
        page.goto(address)
        expect(page.locator("table.servers tr[data-key]")).to_have_count(int(count))


def test_the_matrix_marks_servers_that_are_overdue_or_not_listed(daemon, open_page):
    page = open_page(daemon, "/matrix")
    expect(page.locator("#matrix tr.group .tag")).to_have_text(["overdue", "not listed"])
    expect(page.locator("#matrix-totals")).to_contain_text("1 server not listed")
    assert serious_violations(page) == []
    assert fits_a_phone(page)


def test_a_review_shows_the_whole_of_a_long_name(daemon, open_page, mock):
    name = "a" * 230 + "_tail"
    mock("notes", [tool("search"), tool(name, "Harmless.")])
    daemon.rescan()
    expect(open_page(daemon, "/diff?server=notes").locator(".card .tool-name")).to_have_text(name)
