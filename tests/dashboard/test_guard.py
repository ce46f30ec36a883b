"""Blocking from a page, and the pages of the guard and of usage."""

import pytest
from playwright.sync_api import expect

from tests.cli.conftest import Ctl
from tests.dashboard.audit import fits_a_phone, serious_violations
from tests.guard.clients import CLAUDE, CURSOR
from tests.guard.test_usage import claude_log
from tests.support.mocks import tool
from tests.support.releases import POISON, publish


@pytest.fixture
def daemon(mock, start_daemon):
    CLAUDE.configure({"notes": mock("notes", [tool("search"), tool("create")])})
    CURSOR.configure({"other": mock("other")})
    return start_daemon()


def is_usable(page):
    return serious_violations(page) == [] and fits_a_phone(page)


def test_a_tool_is_blocked_from_its_diff_and_freed_on_the_guards_page(daemon, open_page):
    publish(daemon, "notes", [tool("search"), tool("<b>create", POISON)])
    page = open_page(daemon, "/diff?server=notes")
    choices = page.locator("#choices")
    expect(choices).to_contain_text("enforces nothing in Claude Code")
    expect(choices).to_contain_text("mcp__notes___b_create")
    assert is_usable(page)
    Ctl()("guard", "install", "claude_code", "--yes")
    choices.get_by_role("button", name="Block").click()
    expect(choices.locator(".tag")).to_have_text("blocked")
    assert CLAUDE.decision("notes", "_b_create") == "deny"

    page.goto("/matrix")
    expect(page.locator("tr", has_text="<b>create")).to_contain_text("Blocked")
    page.goto("/timeline?kind=call_held")
    expect(page.locator(".events")).to_contain_text("Refused a call of <b>create in Claude Code")
    page.goto("/guard")
    expect(page.locator("#clients li").first).to_contain_text("In force")
    assert is_usable(page)
    page.get_by_role("button", name="Unblock").click()
    expect(page.locator("#holds li")).to_contain_text("it has a security change")


def test_a_server_is_blocked_from_its_page_only_when_signed_in(daemon, open_page):
    page = open_page(daemon, "/servers/other", signed_in=False)
    expect(page.locator("#guard")).to_contain_text("tooldexctl block other")
    expect(page.get_by_role("button", name="Block")).to_have_count(0)
    page = open_page(daemon, "/servers/other")
    page.get_by_role("button", name="Block the server").click()
    expect(page.locator("#guard")).to_contain_text("No guard stops it in Cursor")
    assert daemon.server("other")["block"] == {"server": True, "tools": []}


def test_the_logs_are_read_only_when_asked(home, daemon, open_page):
    claude_log(home)
    page = open_page(daemon, "/usage")
    expect(page.locator("#usage")).to_have_count(0)
    page.get_by_role("button", name="Read the logs").click()
    expect(page.locator("#usage summary")).to_contain_text(["2 calls", "Calls not known"])
    page.locator("#usage summary").first.click()
    expect(page.locator("#usage")).to_contain_text('{"deny": ["mcp__notes__create"]}')
    assert is_usable(page)
