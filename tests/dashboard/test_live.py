"""An open page, while what it shows changes, the daemon is suspended, or the user signs in."""

import json
import re
import shlex
import signal
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.dashboard.audit import serious_violations
from tests.support.daemons import command, write_config
from tests.support.mocks import tool
from tests.support.waiting import eventually


@pytest.fixture
def config(home):
    return home / ".cursor/mcp.json"


@pytest.fixture
def notes(mock, config):
    server = mock("notes", [tool("search", "Finds notes.")])
    write_config(config, {"notes": server})
    return server


@contextmanager
def suspended(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def pass_time_until_shown(page, locator):
    def is_shown():
        page.clock.run_for(1000)
        return locator.is_visible()

    eventually(is_shown)


def test_every_menu_keeps_its_value_as_options_come_and_go(
    home, notes, config, start_daemon, open_page
):
    daemon, pages = start_daemon(), []
    for path, menu, value, newcomer in [
        ("/timeline", "server", "cursor_user:notes", "claude_code_user:archive"),
        ("/servers", "client", "cursor", "claude_code"),
        ("/matrix", "agent", "cursor", "claude_code"),
        ("/findings?server=notes", "agent", "cursor", "claude_code"),
    ]:
        page = open_page(daemon, path)
        page.locator(f"#{menu}").select_option(value)
        expect(page).to_have_url(re.compile(f"{menu}=cursor"))
        pages.append((page.locator(f"#{menu}"), value, newcomer))

    write_config(home / ".claude.json", {"archive": notes})
    daemon.settle()
    for menu, value, newcomer in pages:
        expect(menu.locator(f'option[value="{newcomer}"]')).to_be_attached()
        expect(menu).to_have_value(value)

    write_config(home / ".claude.json", {})
    daemon.settle()
    for menu, value, newcomer in pages[2:]:
        expect(menu.locator(f'option[value="{newcomer}"]')).not_to_be_attached()
        expect(menu).to_have_value(value)


def test_a_page_says_unasked_that_the_daemon_is_suspended_and_recovers(
    notes, config, run_daemon, open_page, console
):
    daemon = run_daemon()
    page = open_page(daemon, "/files")
    page.clock.install()
    page.goto("/servers/notes")
    offline, error = page.locator("#offline"), page.locator("#error-toast")
    with suspended(daemon):
        pass_time_until_shown(page, offline)
        write_config(config, {"notes": notes, "second": notes})

        page.get_by_role("button", name="Probe now").click()
        pass_time_until_shown(page, error.get_by_text("does not answer"))
        expect(page.get_by_role("button", name="Probe now")).to_be_enabled()

        page.get_by_role("button", name="Rescan").click()
        pass_time_until_shown(page, error.get_by_text("The rescan failed"))
        expect(page.locator("#progress")).to_be_hidden()

    expect(page.locator("#elsewhere")).to_contain_text("second")
    expect(offline).to_be_hidden()
    expect(error).to_be_hidden()
    page.close()
    console[:] = [line for line in console if "net::ERR_" not in line]


def test_a_slow_probe_is_not_taken_for_a_suspended_daemon(notes, start_daemon, open_page):
    page = open_page(start_daemon(), "/files")
    page.clock.install()
    page.goto("/servers/notes")
    notes.set(hold=True)
    page.get_by_role("button", name="Probe now").click()
    for _ in range(5):
        with page.expect_request_finished(lambda request: request.url.endswith("/api/health")):
            page.clock.run_for(4000)
        # Lets the page read the answer, and set its next timer.
        page.evaluate("fetch('/api/progress').then((reply) => reply.text())")
    expect(page.locator("#probe")).to_have_text("Probing…")
    expect(page.locator("#offline")).to_be_hidden()
    notes.set(hold=None)
    expect(page.locator("#probe")).to_have_text("Probe now")
    expect(page.locator("#error-toast")).to_be_hidden()


def test_a_rescan_lists_what_it_left_out_as_text(notes, start_daemon, open_page):
    gaps = [
        {"kind": "not_probed", "server_id": "<b>a", "summary": "<i>Left", "next_step": "Run `x`."},
        {"kind": "broken_file", "path": "/b.json", "summary": "Bad JSON.", "next_step": None},
    ]
    page = open_page(start_daemon())
    done = f"event: done\ndata: {json.dumps({'gaps': gaps})}\n\n"
    page.route("**/api/rescan/stream", lambda route: route.fulfill(body=done), times=1)
    page.get_by_role("button", name="Rescan").click()
    expect(page.locator("#progress-title")).to_contain_text("1 not probed, 1 broken file")
    expect(page.locator("#progress-gaps li")).to_have_text(
        ["<b>a<i>LeftRun x.", "/b.jsonBad JSON."]
    )
    assert serious_violations(page) == []

    page.get_by_role("button", name="Rescan").click()
    expect(page.locator("#progress-title")).to_have_text("Scanned 1: 0 changed, 0 not listed")
    expect(page.locator("#progress-gaps")).to_be_hidden()


def sign_in_as_told(page, told):
    """Run the command that a page gave, and open its link in a new tab, which is returned."""
    tab = page.context.new_page()
    tab.goto(command(*shlex.split(told.inner_text()), "--print").stdout.strip())
    return tab


def test_signing_in_leads_to_the_page_that_asked_and_reaches_its_tab(
    notes, start_daemon, open_page
):
    daemon = start_daemon()
    notes.set(crash=True, stderr="the disk is on fire")
    daemon.rescan()
    page = open_page(daemon, "/servers/cursor_user:notes?q=a%27+%24b&page=2", signed_in=False)
    tab = sign_in_as_told(page, page.locator("#failure .command code"))
    assert tab.url == page.url
    for each in (tab, page):
        expect(each.locator("#failure pre")).to_contain_text("the disk is on fire")


def test_a_refused_page_opens_once_the_browser_is_signed_in(
    notes, start_daemon, open_page, console
):
    page = open_page(start_daemon(require_token=True), "/tools?q=finds", signed_in=False)
    assert "401" in console.pop()
    tab = sign_in_as_told(page, page.locator(".command code"))
    for each in (tab, page):
        expect(each.locator("#results .tool-name")).to_have_text(["search"])


def test_a_used_link_gives_the_command_for_its_own_page(start_daemon):
    http = start_daemon().anonymous
    for page, told in [("/findings", "--page /findings`"), ("/`x`'$(y)", "/%60x%60%27%24%28y%29`")]:
        assert told in http.get("/sign-in", params={"code": "used", "page": page}).text
