"""Pages with far more than fits on one."""

import json
import re

from playwright.sync_api import expect

from tests.dashboard.audit import fits_a_phone, serious_violations
from tests.support.daemons import write_config
from tests.support.large_listings import fan_out
from tests.support.mocks import tool

MAX_PAGE_SIZE = 400_000


def test_500_servers_with_10000_tools_come_a_page_at_a_time(home, mock, start_daemon, open_page):
    shared = mock("shared", [tool(f"tool_{number:02}") for number in range(20)])
    write_config(home / ".cursor/mcp.json", {f"server-{n:03}": shared for n in range(500)})
    daemon = start_daemon()
    paths = ["/", "/timeline", "/servers", "/servers/server-499", "/tools", "/findings", "/files"]
    for path in [*paths, "/agents", "/agents/cursor", "/matrix"]:
        reply = daemon.anonymous.get(path)
        assert reply.status_code == 200, path
        assert len(reply.content) < MAX_PAGE_SIZE, path

    page = open_page(daemon, "/servers")
    expect(page.get_by_text("500 servers · 10,000 tools")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("tbody .name")).to_have_text([f"server-{n:03}" for n in range(50, 100)])
    page.get_by_role("searchbox").fill("server-499")
    expect(page.locator("tbody .name")).to_have_text(["server-499"])

    page.goto("/tools?q=tool_07&page=10")
    expect(page.locator(".pager")).to_contain_text(re.compile("451.500 of 500 tools"))
    page.goto("/timeline")
    newest = page.locator(".events li").first.get_attribute("id")
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".events li").first).to_have_id(f"event-{int(newest[6:]) - 50}")


def test_the_matrix_of_30_agents_by_500_tools_can_be_read_and_filtered(
    home, mock, start_daemon, open_page
):
    names = [f"tool_{number:03}" for number in range(500)]
    agents = {
        f"agent-{number:02}": {
            "servers": [
                {
                    "ref": "big",
                    "tools": [{"name": n, "access": "allowed"} for n in names[number::3]],
                }
            ],
            "policies": [{"rules": [{"tool": names[number], "access": "denied"}]}],
        }
        for number in range(30)
    }
    manifest = {"servers": {"big": mock("big", list(map(tool, names))).entry}, "agents": agents}
    (home / ".config/tooldexd").mkdir(parents=True)
    (home / ".config/tooldexd/tooldex.yml").write_text(json.dumps(manifest))
    page = open_page(start_daemon(), "/matrix")

    tools, heads = page.locator("#matrix .tool-name"), page.locator("#matrix thead a")
    expect(heads).to_have_count(30)
    expect(tools).to_have_count(100)
    expect(heads.last).to_be_in_viewport()
    tools.last.scroll_into_view_if_needed()
    expect(heads.first).to_be_in_viewport()
    assert fits_a_phone(page)

    page.get_by_label("Access", exact=True).select_option("denied")
    expect(tools).to_have_text(names[:30])
    page.get_by_role("searchbox").fill("tool_00")
    expect(tools).to_have_count(10)
    assert serious_violations(page) == []
    page.get_by_label("Agent", exact=True).select_option(label="agent-07")
    expect(tools).to_have_text(["tool_007"])
    expect(page.locator("#matrix td")).to_have_text(["Denied"])

    tools.click()
    caller = page.locator("#callers li", has_text="agent-07")
    expect(caller).to_contain_text("~/.config/tooldexd/tooldex.yml")


def test_a_table_of_parameters_says_when_it_is_cut_short(home, mock, start_daemon):
    write_config(home / ".cursor/mcp.json", {"large": mock("large", [fan_out(300), tool("plain")])})
    daemon = start_daemon()
    for name, is_cut_short in (("fan_out", True), ("plain", False)):
        page = daemon.anonymous.get("/tool", params={"server": "large", "name": name})
        assert page.status_code == 200
        assert ("too complex to list in full" in page.text) is is_cut_short


def test_a_huge_text_is_folded_and_an_edit_of_it_is_in_view(home, mock, start_daemon, open_page):
    large, half = mock("large", [tool("plain")]), "Some filler here. " * 20_000
    write_config(home / ".cursor/mcp.json", {"large": large})
    daemon = start_daemon()
    for word in ("safe", "planted"):
        large.set(tools=[tool("plain"), tool("long", f"{half}{word} {half}")])
        daemon.rescan()
    page = open_page(daemon, "/diff?server=large&from=2&to=3")
    expect(page.locator("ins")).to_have_text("planted")
    expect(page.locator("ins")).to_be_visible()
    for path in ("/servers/large", "/diff?server=large&from=1&to=2"):
        page.goto(path)
        assert page.evaluate("document.body.scrollHeight") < 5000, path
    page.get_by_text("folded for their length").click()
    expect(page.locator(".long .written")).to_be_visible()
