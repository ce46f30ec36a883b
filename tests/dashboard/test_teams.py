"""The review page names a matching lock, and pages link to the exports."""

from playwright.sync_api import expect

from tests.dashboard.audit import serious_violations
from tests.support.daemons import command, write_config
from tests.support.mocks import tool
from tests.support.repositories import Repo
from tooldexd.model.source import Roots


def ctl(*args):
    assert command("tooldexctl", *args).returncode == 0


def test_the_review_page_says_when_a_version_matches_the_lock(home, mock, start_daemon, open_page):
    repo, notes = Repo(home / "app"), mock("notes")
    repo.configure(notes=notes)
    ctl("lock", repo, "--trust-project")
    daemon = start_daemon(Roots(projects=(repo.path,)))
    daemon.trust()
    notes.set(tools=[tool("search")])
    daemon.rescan()
    page = open_page(daemon, "/diff?server=notes&to=2")
    expect(page.locator("#step-2")).to_be_visible()
    expect(page.locator("#lock-2")).to_have_count(0)
    ctl("lock", repo, "--trust-project")
    page.reload()
    expect(page.locator("#lock-2")).to_contain_text("v2 matches the lock")
    expect(page.locator("#lock-2")).to_contain_text(f"tooldexctl ack --lock {repo}")
    assert serious_violations(page) == []
    ctl("ack", "--lock", repo)
    expect(page.locator("#verdict")).to_contain_text("Reviewed")


def test_each_export_is_downloaded_from_a_page(home, mock, start_daemon, open_page):
    write_config(home / ".cursor/mcp.json", {"notes": mock("notes")})
    page = open_page(start_daemon(), "/servers")
    suffixes = []
    for link in page.locator("#exports a").all():
        with page.expect_download() as started:
            link.click()
        assert "cursor_user:notes" in started.value.path().read_text()
        suffixes.append(started.value.suggested_filename.partition(".")[2])
    assert suffixes == ["csv", "cdx.json", "md", "md"]
