import webbrowser

import pytest

from tests.support.auth_server import protected_server, visit
from tests.support.daemons import write_config


@pytest.fixture
def hosted(home, start_daemon, monkeypatch):
    """The authority of the entry `hosted`, with a browser that goes wherever it is sent."""
    monkeypatch.setattr(webbrowser, "open", lambda url: visit(url) or True)
    with protected_server() as server:
        write_config(home / ".claude.json", {"hosted": {"type": "http", "url": server.url}})
        start_daemon()
        yield server.authority


def test_a_login_is_renewed_unattended_until_it_is_revoked(ctl, hosted):
    assert "`tooldexctl login hosted`" in ctl.text("status")
    address, *rest = ctl.text("login", "hosted").splitlines()
    assert address.startswith("http://127.0.0.1:")
    assert "found  1 tool" in rest[-1]

    hosted.expire_access_tokens()
    assert ctl.json("rescan", "hosted")["status"] == "found"
    assert (hosted.logins, hosted.refreshes) == (1, 1)
    shown = ctl.text("show", "hosted", "--json")
    assert not any(token in shown for token in hosted.issued)

    hosted.revoke_all()
    assert ctl.json("rescan", "hosted")["status"] == "needs_auth"
    assert ctl.json("login", "hosted")["status"] == "found"
    assert "Signed out" in ctl.text("logout", "hosted")
    assert hosted.live_tokens == []
    assert ctl.json("show", "hosted")["probe_status"] == "needs_auth"
    assert ctl.json("logout", "hosted")["had_login"] is False


def test_a_denied_login_is_bad_news(ctl, hosted):
    hosted.denies = True
    assert "denied" in ctl("login", "hosted", code=1).stderr


def test_a_stdio_server_has_no_login(ctl, daemon, opened):
    assert "stdio server" in ctl.error("login", "notes")
    assert opened == []


def test_open_gives_the_browser_a_link_that_signs_it_in(ctl, daemon, opened):
    assert opened == [ctl.text("open", "notes").strip()]
    reply = daemon.anonymous.get(opened[0])
    assert reply.headers["location"] == "/servers/claude_code_user%3Anotes"
    assert "set-cookie" in reply.headers
    assert ctl.text("open", "--print").startswith(daemon.url)
    assert ctl.json("open")["url"].startswith(daemon.url)
    assert len(opened) == 1
