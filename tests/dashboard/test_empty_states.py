"""A page with nothing to list gives the true reason."""

import html

from tests.support.daemons import write_config

FILTERED = "Nothing passes these filters."
REASONS = {
    "/servers?q=zzz": FILTERED,
    "/servers?status=removed": FILTERED,
    "/servers?client=zzz": '<option value="zzz" selected>',
    "/servers?q=zzz&at=1d": "Nothing passed these filters at that time.",
    "/servers?at=1d": "No server was known then",
    "/servers?page=9": "this is its last page",
    "/servers/notes?q=zzz": 'value="zzz"',
    "/servers/notes?before=1": "There are no older versions.",
    "/agents?q=zzz": FILTERED,
    "/agents?at=1d": "No agent was known then",
    "/agents/cursor?at=1d": "No agent was called 'cursor' at that time.",
    "/matrix?destructive=1": FILTERED,
    "/matrix?at=1d": "No tools were known then",
    "/matrix?at=1d&columns=2": "No tools were known then",
    "/delegation?at=1d": "No agent delegated then",
    "/findings?level=high": FILTERED,
    "/findings?unknown=1": "No findings",
    "/timeline?kind=outage": FILTERED,
    "/timeline?cursor=1": "No older events",
    "/timeline?at=1d": "Nothing had been recorded by that time.",
    "/conflicts?at=1d": "History begins later",
}


def test_each_empty_page_blames_what_emptied_it(home, mock, start_daemon):
    write_config(home / ".cursor/mcp.json", {"notes": mock("notes")})
    daemon = start_daemon()

    def text(path):
        return html.unescape(daemon.anonymous.get(path, headers={"accept": "text/html"}).text)

    assert [path for path, reason in REASONS.items() if reason not in text(path)] == []
    write_config(home / ".cursor/mcp.json", {})
    daemon.settle()
    assert "See the 1 removed server" in text("/servers")
