"""How pages show access, and findings and warnings that belong to no server."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.audit import fits_a_phone, serious_violations
from tests.support.daemons import write_config
from tests.support.mocks import tool


@pytest.fixture
def daemon(home, mock, start_daemon):
    """Claude Code with no mode set, a rule that asks, and a rule for a server that is gone."""
    rules = {"ask": ["mcp__notes__create"], "deny": ["mcp__gone__delete"]}
    write_config(home / ".claude/settings.json", {}, permissions=rules)
    write_config(home / ".claude.json", {"notes": mock("notes", [tool("search"), tool("create")])})
    return start_daemon()


@pytest.fixture
def auto_rule(daemon):
    """The sentence by which `search` is left to a model, as a page shows it."""
    row = daemon.get("/api/policy/matrix")["matrix"]["claude_code"]
    cell = row["tools"]["claude_code_user:notes/search"]
    assert cell["effective_access"] == "auto"
    return cell["decided_by"]["rule"].replace("`", "")


def test_auto_is_explained_and_its_rule_is_shown_whole(daemon, auto_rule, open_page):
    page = open_page(daemon)
    for path in ("/matrix", "/agents/claude_code", "/tool?server=notes&name=search"):
        page.goto(path)
        expect(page.locator("#auto")).to_contain_text("may run without asking")
        expect(page.get_by_text(auto_rule)).to_be_visible()
        assert serious_violations(page) == [], path
        assert fits_a_phone(page), path


def test_auto_is_counted_and_filtered_apart_from_ask(daemon, auto_rule, open_page):
    page = open_page(daemon, "/agents/claude_code")
    counts = page.locator("#access-counts a")
    expect(counts).to_have_text(["Model decides: 1", "Asks: 1"])
    counts.first.click()
    expect(page.locator("#matrix .tool-name")).to_have_text(["search"])
    page.get_by_label("Access").select_option("ask")
    expect(page.locator("#matrix .tool-name")).to_have_text(["create"])
    expect(page.locator("#auto")).to_have_count(0)


def test_a_finding_about_no_server_names_its_file_and_agents(daemon, open_page):
    page = open_page(daemon)
    for path in ("/findings", "/agents/claude_code"):
        page.goto(path)
        finding = page.locator(".findings > li", has_text="mcp__gone__delete")
        expect(finding.locator(".name")).to_have_text("~/.claude/settings.json")
        expect(finding.get_by_role("link")).to_have_text(["Claude Code"])


def test_a_file_without_servers_shows_its_warning(home, start_daemon):
    write_config(home / ".config/tooldexd/tooldex.yml", {"a": {"onwer": "me"}}, "agents")
    assert "unknown key <code>onwer</code>" in start_daemon().anonymous.get("/files").text


def test_a_skipped_file_leads_the_files_and_is_named_where_its_rules_are_missing(
    daemon, home, open_page
):
    (home / ".claude/settings.json").write_text('{"permissions": {"deny": ["mcp__notes",]}}')
    daemon.settle()
    page = open_page(daemon)
    for path in ("/matrix", "/agents/claude_code"):
        page.goto(path)
        expect(page.locator("#gaps")).to_contain_text("trailing commas")
        assert serious_violations(page) == [], path
        assert fits_a_phone(page), path
    page.locator("#gaps a").click()
    expect(page.locator(".title")).to_contain_text("1 error")
    expect(page.locator("#present .pill").first).to_have_text("Skipped")
