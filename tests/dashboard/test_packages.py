from playwright.sync_api import expect

from tests.support.daemons import write_config
from tests.support.runners import NAME


def test_from_an_advisory_to_the_servers_that_ran_it(runners, osv, home, start_daemon, open_page):
    runners.publish_library("markup", "3.0.0")
    runners.publish("1.0.0", requires=["markup"])
    write_config(home / ".cursor/mcp.json", {"notes": runners.entry("uvx", f"{NAME}@latest")})
    daemon = start_daemon(osv_url=osv.url)
    runners.publish_library("markup", "3.1.0")
    runners.publish("2.0.0", "other", requires=["markup"])
    daemon.rescan()

    page = open_page(daemon, "/packages")
    expect(page.locator("#audit")).to_contain_text("2 releases have not been checked")
    page.fill("#q", "markup@")
    expect(page.locator("#problem")).to_contain_text("no package name")
    page.fill("#q", "markup@3.0.0")
    page.locator("#earlier a").click()
    expect(page.locator("#packages tbody tr")).to_contain_text([f"Pulled in by {NAME}"])

    osv.reply = (500, {})
    page.click("#check")
    expect(page.locator("#audit")).to_contain_text("Not checked against OSV")
    osv.reply = None
    osv.add("MAL-<b>1", NAME, "2.0.0")
    page.click("#check")
    expect(page.locator("#audit")).to_contain_text("Known malware")

    page.goto("/")
    item = page.locator("#attention li", has_text="MAL-<b>1")
    expect(item).to_contain_text("tooldexctl pin notes --to 1.0.0")
    item.get_by_role("button", name="Acknowledge").click()
    expect(item).to_have_count(0)

    pages = {
        "/timeline?kind=package_changed": "markup 3.0.0 -> 3.1.0",
        "/diff?server=notes": f"{NAME} 1.0.0 -> 2.0.0",
        "/servers": f"{NAME} 2.0.0",
        "/servers/notes": "Its code holds known malware",
    }
    for path, text in pages.items():
        page.goto(path)
        expect(page.locator("main")).to_contain_text(text)
    assert open_page(daemon, "/packages", signed_in=False).locator("#check").count() == 0
