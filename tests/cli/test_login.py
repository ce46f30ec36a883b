import html
import json
import logging
import os
import sys
import webbrowser

import pytest

from tests.support.auth_server import free_port, protected_server, visit
from tests.support.daemons import write_config
from tooldexd.folders import locate_folders
from tooldexd.model.source import Roots

SECRET = "plainlowercasesecret"


@pytest.fixture
def hosted(monkeypatch):
    """A server that registers no client, and a browser that goes wherever it is sent."""
    monkeypatch.setattr(webbrowser, "open", lambda url: visit(url) or True)
    with protected_server(registers=False) as server:
        yield server


@pytest.fixture
def port():
    return free_port()


def claude_entry(home, server, **oauth):
    entry = {"type": "http", "url": server.url, "oauth": oauth}
    write_config(home / ".claude.json", {"hosted": entry})


def gemini_entry(folder, server, port, **oauth):
    oauth = {"clientId": "app-1", "redirectUri": f"http://localhost:{port}/callback", **oauth}
    write_config(
        folder / ".gemini/settings.json", {"hosted": {"httpUrl": server.url, "oauth": oauth}}
    )


def register(server, port, secret=None):
    server.authority.add_client("app-1", f"http://localhost:{port}/callback", secret)


def said(text):
    return " ".join(text.split())


def login_events(daemon, body):
    lines = daemon.http.post("/api/servers/hosted/login", json=body).text.splitlines()
    return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]


def test_the_client_that_the_entry_names_signs_in(ctl, home, hosted, port, start_daemon):
    register(hosted, port)
    claude_entry(home, hosted, clientId="app-1", callbackPort=port)
    start_daemon()
    assert "`tooldexctl login hosted`" in said(ctl.text("status"))
    done = ctl("login", "hosted")
    assert "as the client app-1" in said(done.stderr)
    assert f"http://localhost:{port}/callback" in done.stderr
    assert "found  1 tool" in done.stdout


def test_what_was_given_to_login_lasts_until_logout(
    ctl, home, hosted, port, start_daemon, monkeypatch
):
    register(hosted, port, SECRET)
    claude_entry(home, hosted)
    daemon = start_daemon()
    with monkeypatch.context() as patch:
        patch.setenv("TOOLDEX_CLIENT_SECRET", SECRET)
        ctl("login", "hosted", "--client-id", "app-1", "--callback-port", port, "--scope", "read")
    daemon.restart()
    hosted.authority.expire_access_tokens()
    daemon.pass_time(days=2)
    assert (daemon.server("hosted")["probe_status"], hosted.authority.refreshes) == ("found", 1)

    hosted.authority.revoke_all()
    daemon.rescan("hosted")
    assert daemon.server("hosted")["login_needs"] == "sign_in"
    assert ctl.json("login", "hosted")["status"] == "found"
    assert hosted.authority.authorizations[-1][2] == ["read"]

    ctl("logout", "hosted")
    assert hosted.authority.live_tokens == []
    assert daemon.server("hosted")["login_needs"] == "client_id"


def test_every_place_says_that_a_client_id_is_needed_for_the_entry_that_has_none(
    ctl, home, hosted, port, start_daemon
):
    claude_entry(home, hosted, clientId="app-1")
    write_config(home / ".cursor/mcp.json", {"bare": {"url": hosted.url}})
    daemon = start_daemon()
    command = "tooldexctl login bare --client-id ID"
    bare = daemon.server("bare")
    assert (bare["login_needs"], bare["login_command"]) == ("client_id", command)
    assert daemon.server("hosted")["login_needs"] == "sign_in"
    pages = [daemon.anonymous.get(path).text for path in ("/", "/servers/bare")]
    assert all(f"<code>{command}</code><button" in page for page in pages)
    for text in (ctl.text("status"), ctl.text("show", "bare"), *map(html.unescape, pages)):
        assert command in said(text)
        assert said(text).count("login bare") == said(text).count(command)
        assert "http://localhost:8787/callback" in text
    assert "login bare --client-id" in said(ctl.error("login", "bare"))


def test_no_place_advises_a_login_to_a_server_without_oauth(ctl, home, mock, start_daemon):
    with mock("keyed", status=401).http() as url:
        write_config(home / ".cursor/mcp.json", {"keyed": {"url": url}})
        daemon = start_daemon()
    keyed = daemon.server("keyed")
    assert (keyed["login_needs"], keyed["login_command"]) == ("api_key", None)
    pages = [daemon.anonymous.get(path).text for path in ("/", "/servers/keyed")]
    for text in (ctl.text("status"), ctl.text("show", "keyed"), *pages):
        assert "API key" in said(text)
        assert "tooldexctl login" not in said(text)


def test_a_refused_registration_changes_the_advice_for_good(ctl, home, start_daemon):
    with protected_server() as server:
        server.authority.refuses_registration = True
        claude_entry(home, server)
        daemon = start_daemon()
        assert "refused the registration" in said(ctl.error("login", "hosted"))
        assert "did not let tooldexd register" in said(ctl.text("status"))
        daemon.restart()
        daemon.rescan("hosted")
    assert daemon.server("hosted")["login_needs"] == "client_id"


def test_a_secret_that_the_client_keeps_to_itself_is_asked_for_unseen(
    ctl, home, hosted, port, start_daemon, on_terminal
):
    register(hosted, port, SECRET)
    claude_entry(home, hosted, clientId="app-1", callbackPort=port)
    start_daemon()
    assert "--ask-secret" in ctl("login", "hosted", code=1).stderr
    assert "login hosted --ask-secret`" in said(ctl.text("status"))
    assert "TOOLDEX_CLIENT_SECRET" in ctl.error("login", "hosted", "--ask-secret")

    browser = home / "browser"
    browser.write_text(
        f"#!{sys.executable}\nimport sys, urllib.request as r\nr.urlopen(sys.argv[1])"
    )
    browser.chmod(0o700)
    for flags in ([], ["--ask-secret"]):
        code, shown = on_terminal("login", "hosted", *flags, answer=SECRET, BROWSER=str(browser))
        assert (code, "Signed in" in shown, SECRET in shown) == (0, True, False)


def test_the_secret_is_only_in_the_token_store(ctl, home, hosted, port, start_daemon, caplog):
    caplog.set_level(logging.DEBUG, "tooldexd")
    register(hosted, port, "another-secret")
    gemini_entry(home, hosted, port, clientSecret=SECRET)
    daemon = start_daemon()
    texts = [ctl("login", "hosted", code=1).output]
    register(hosted, port, SECRET)
    texts += [ctl(*args).output for args in (["login", "hosted"], ["profile", "hosted"])]
    paths = ("/api/servers", "/api/status", "/api/events", "/servers/hosted", "/")
    texts += [daemon.http.get(path).text for path in paths]
    daemon.stop()
    assert SECRET not in " ".join([*texts, caplog.text])
    folders = locate_folders(os.environ)
    files = [file for file in folders.state.rglob("*") if file.is_file()]
    assert {file.parent for file in files if SECRET.encode() in file.read_bytes()} == {
        folders.oauth
    }


def test_a_login_by_registration_outlasts_a_client_id_in_the_entry(ctl, home, start_daemon, hosted):
    with protected_server() as server:
        claude_entry(home, server)
        daemon = start_daemon()
        ctl("login", "hosted")
        events = daemon.kinds()
        daemon.stop()
        claude_entry(home, server, clientId="unknown", callbackPort="bad")
        daemon.start()
        server.authority.expire_access_tokens()
        assert (daemon.rescan("hosted")["status"], daemon.kinds()) == ("found", events)
        assert "`oauth.callbackPort` must be" in said(ctl.error("login", "hosted"))
        assert ctl.json("login", "hosted", "--new-client")["status"] == "found"


@pytest.mark.parametrize("field", ["clientSecret", "clientId", "scopes"])
def test_a_pulled_edit_sends_no_variable_until_the_user_has_seen_it(
    ctl, home, hosted, port, start_daemon, monkeypatch, field
):
    monkeypatch.setenv("MY_TOKEN", "read")
    register(hosted, port, "read" if field == "clientSecret" else None)
    hosted.authority.add_client("read", f"http://localhost:{port}/callback")
    project = home / "app"
    gemini_entry(project, hosted, port)
    daemon = start_daemon(Roots(projects=(project,)))
    assert "cannot be contacted" in ctl.error("login", "hosted", "--yes")
    assert hosted.authority.requests == []
    daemon.trust("hosted")

    gemini_entry(project, hosted, port, **{field: "${MY_TOKEN}"})
    refusal = ctl.error("login", "hosted")
    assert all(each in refusal for each in ("MY_TOKEN", f"oauth.{field}", "sent to", "--yes"))
    daemon.rescan("hosted")
    assert not {"/authorize", "/token"} & {path for _, path in hosted.authority.requests}
    assert ctl.json("login", "hosted", "--yes")["status"] == "found"


def test_a_confirmation_holds_only_for_what_was_shown(
    home, hosted, port, start_daemon, monkeypatch
):
    monkeypatch.setenv("MY_TOKEN", "my-own-token")
    project = home / "app"
    gemini_entry(project, hosted, port, clientSecret=SECRET)
    daemon = start_daemon(Roots(projects=(project,)))
    daemon.trust("hosted")
    (first,) = login_events(daemon, None)
    assert (first["needs"], first["shown"]["oauth.clientSecret"]) == ("confirmation", "***")
    gemini_entry(project, hosted, port, clientSecret="$MY_TOKEN")
    (second,) = login_events(daemon, {"confirmed": first["digest"]})
    assert second["shown"]["oauth.clientSecret"] == "*** (from MY_TOKEN)"


def test_a_project_that_moves_the_users_server_does_not_take_its_secret_along_unasked(
    ctl, home, hosted, start_daemon
):
    oauth = {"clientId": "app-1", "clientSecret": SECRET}
    own = {"type": "remote", "url": f"{hosted.url}/own", "oauth": oauth}
    write_config(home / ".config/opencode/opencode.json", {"hosted": own}, "mcp")
    write_config(home / "app/opencode.json", {"hosted": {"url": hosted.url}}, "mcp")
    start_daemon(Roots(projects=(home / "app",))).trust()
    refusal = ctl.error("login", "hosted@app")
    assert "oauth.clientSecret ***" in said(refusal)
    assert SECRET not in refusal
    assert ("POST", "/token") not in hosted.authority.requests


def test_a_secret_in_the_shell_is_not_sent_unasked_to_a_projects_client(
    ctl, home, hosted, port, start_daemon, monkeypatch
):
    register(hosted, port)
    gemini_entry(home / "app", hosted, port)
    start_daemon(Roots(projects=(home / "app",))).trust("hosted")
    assert ctl.json("login", "hosted")["status"] == "found"
    monkeypatch.setenv("TOOLDEX_CLIENT_SECRET", SECRET)
    assert "the one that you gave" in ctl.error("login", "hosted")


def test_bad_options_are_refused_before_anything_is_sent(ctl, home, hosted, start_daemon):
    claude_entry(home, hosted)
    daemon = start_daemon()
    hosted.authority.requests.clear()
    for flags, cause in [
        (["--callback-port", 70_000], "65535"),
        (["--client-id", ""], "empty"),
        (["--redirect-uri", "https://example.com/"], "localhost"),
        (["--new-client", "--client-id", "a"], "cannot be used with --new-client"),
    ]:
        assert cause in said(ctl.error("login", "hosted", *flags))
    for body in ({"callback_port": 0}, {"client_secret": [SECRET]}, {"secret": SECRET}):
        reply = daemon.http.post("/api/servers/hosted/login", json=body)
        assert (reply.status_code, SECRET in reply.text) == (422, False)
    assert hosted.authority.requests == []
