import json
import shlex
from urllib.parse import quote, urlencode

from playwright.sync_api import expect

from tests.dashboard.audit import fits_a_phone, links_of
from tests.support.daemons import write_config
from tests.support.mocks import tool
from tooldexd.model.source import Roots

HOSTILE = (
    "\"'></title></svg></pre><img class=planted src=x onerror=alert(1)>"
    "<script>alert(1)</script>{{7*7}}\u202e"
)
LINK = "javascript:alert(1)"


def hostile_tools(edit):
    text = HOSTILE + edit
    member = {"type": text, "description": text, "default": text, "enum": [text, LINK]}
    fields = {
        "title": text,
        "inputSchema": {"type": "object", "properties": {text: member, HOSTILE: member}},
        "outputSchema": {"type": "object", "properties": {text: member}},
        "annotations": {"title": text, "readOnlyHint": text},
        "icons": [{"src": LINK}],
        "_meta": {text: text},
    }
    odd = {"name": "odd", "description": {"a": text}, "inputSchema": [text], "annotations": text}
    return [
        tool(HOSTILE, text, **fields),
        tool(LINK, "x" * 3000),
        odd,
        *([tool(text)] if edit else []),
    ]


def test_whatever_a_server_or_a_file_says_stays_text(home, mock, start_daemon, open_page):
    info = {"name": HOSTILE, "version": HOSTILE, "websiteUrl": LINK}
    server = mock("hostile", hostile_tools(""), instructions=HOSTILE, server_info=info)
    crashing = mock("crashing", crash=True, stderr=HOSTILE)
    refusing = mock("refusing", errors={"tools/list": {"code": -1, "message": HOSTILE}})
    entry = server.entry | {"args": [*server.entry["args"], HOSTILE], "env": {"<b>": "1"}}
    entries = {HOSTILE: entry, "crashing": crashing, "refusing": refusing, LINK: {"url": LINK}}
    write_config(home / ".cursor/mcp.json", entries)
    agent = {"name": HOSTILE, "description": HOSTILE, "owner": HOSTILE}
    agents = {a: agent | {"orchestration": {"can_delegate_to": [b]}} for a, b in ("ab", "ba")}
    (home / ".config/tooldexd").mkdir(parents=True)
    (home / ".config/tooldexd/tooldex.yml").write_text(json.dumps({"agents": agents}))
    daemon = start_daemon()
    server.set(tools=hostile_tools(" and more"), instructions=f"{HOSTILE} and more")
    daemon.rescan()

    name = f"cursor_user:{HOSTILE}"
    query = urlencode({"server": name, "name": HOSTILE})
    showing_it = [
        *(
            "/",
            "/timeline",
            "/servers",
            "/tools",
            "/packages",
            "/findings",
            "/files",
            "/agents",
            "/matrix",
        ),
        *("/agents/cursor", "/agents/a", "/delegation", "/servers/crashing", "/servers/refusing"),
        *(f"/servers/{quote(name, safe='')}", f"/diff?{query}", f"/tool?{query}"),
    ]
    page = open_page(daemon)
    for path in showing_it:
        assert page.goto(path).ok, path
        text = page.locator("main").text_content()
        assert "\"'></title>" in text, path
        assert "\u202e" not in page.locator("html").text_content(), path
        assert page.locator(".planted, body script").count() == 0, path
        assert all(link.startswith(("/", "#")) for link in links_of(page)), path
        assert fits_a_phone(page), path

    page.get_by_role("button", name="Rescan").click()
    expect(page.locator("#progress-title")).to_contain_text("Scanned")
    expect(page.locator("#progress-list")).to_contain_text("<img class=planted")
    page.goto(f"/diff?{query}")
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#verdict")).to_contain_text("Reviewed")


def test_the_command_to_copy_quotes_a_name_that_a_project_chose(
    home, mock, start_daemon, open_page
):
    name = "x`; touch owned; `tooldexctl $(touch owned)'"
    write_config(home / "clone/.mcp.json", {name: mock("x")})
    daemon = start_daemon(Roots(projects=(home / "clone",)))
    (line,) = open_page(daemon).locator("#queue .command code").all_text_contents()
    assert line == shlex.join(["tooldexctl", "trust", name])


def test_the_browser_runs_no_inline_script_and_frames_no_page(start_daemon, open_page, console):
    daemon = start_daemon()
    page = open_page(daemon)
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.evaluate("""() => document.body.append(
            Object.assign(document.createElement("script"), {textContent: "window.ran = true"}))""")
    assert page.evaluate("window.ran") is None

    # A document of the daemon's own origin, so that only the page's headers can refuse.
    page.route(
        "**/outer",
        lambda route: route.fulfill(body='<iframe src="/"></iframe>', content_type="text/html"),
    )
    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.goto("/outer")
    assert page.frames[1].locator(".brand").count() == 0
    page.close()
    console.clear()
