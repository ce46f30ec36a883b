"""Tests who may call the API."""

import socket
from urllib.parse import urlsplit

import pytest

from tests.support.daemons import write_config

OPEN_TO_LOOPBACK = {"/api/rescan", "/api/rescan/stream", "/api/servers/{id}/rescan"}


@pytest.fixture
def daemon(home, mock, start_daemon):
    write_config(home / ".claude.json", {"notes": mock("notes", crash=True, stderr="no database")})
    return start_daemon()


def changing_routes(daemon):
    paths = daemon.get("/openapi.json")["paths"]
    return [(method, path) for path in paths for method in paths[path] if method != "get"]


def sign_in(daemon):
    reply = daemon.anonymous.get(daemon.post("/api/sign-in")["url"])
    assert (reply.status_code, reply.headers["location"]) == (303, "/")
    return reply


@pytest.mark.parametrize(
    "host", ["evil.test", "127.0.0.1.evil.test", "localhost.evil.test:80", "a@localhost", "[", ""]
)
def test_a_foreign_host_gets_nothing_even_with_the_token(daemon, host):
    for path in ("/api/health", "/", "/openapi.json"):
        assert daemon.http.get(path, headers={"Host": host}).status_code == 403


def test_every_name_of_loopback_is_a_good_host(daemon):
    for host in ("localhost:1", "LOCALHOST", "127.0.0.1:8282", "[::1]:8282"):
        assert daemon.anonymous.get("/api/health", headers={"Host": host}).status_code == 200


def test_a_page_of_another_origin_gets_nothing(daemon):
    others = [{"Origin": name} for name in ("https://evil.test", "null", "http://127.0.0.1:1")]
    others += [{"Sec-Fetch-Site": site} for site in ("cross-site", "same-site")]
    for headers in others:
        for method, path in (("GET", "/api/servers"), ("POST", "/api/rescan"), ("OPTIONS", "/")):
            reply = daemon.anonymous.request(method, path, headers=headers)
            assert reply.status_code == 403
            assert "access-control-allow-origin" not in reply.headers
    assert daemon.anonymous.post("/api/rescan", headers={"Origin": daemon.url}).status_code == 200


def test_a_link_from_elsewhere_opens_pages_only(daemon):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert daemon.anonymous.get("/openapi.json", headers=headers).status_code == 200
    assert daemon.anonymous.get("/api/servers", headers=headers).status_code == 403


def test_anyone_on_loopback_may_change_nothing_but_rescan(daemon):
    for method, path in changing_routes(daemon):
        reply = daemon.anonymous.request(method, path.replace("{id}", "notes"))
        assert reply.status_code == (200 if path in OPEN_TO_LOOPBACK else 401), path


def test_a_signed_in_browser_may_also_acknowledge_and_read_stderr(daemon):
    assert daemon.anonymous.get("/api/servers/notes").json()["stderr_tail"] is None
    assert "no database" not in daemon.anonymous.get("/api/servers").text
    assert "httponly" in sign_in(daemon).headers["set-cookie"].lower()
    assert "no database" in daemon.anonymous.get("/api/servers/notes").json()["stderr_tail"]
    for method, path in changing_routes(daemon):
        reply = daemon.anonymous.request(method, path.replace("{id}", "notes"))
        own = {f"/api/servers/{{id}}/{verb}" for verb in ("mute", "unmute", "block", "unblock")}
        # These get past the guard, and fail for want of a reason or a finding.
        expected = {"/api/findings/{id}/dismiss": 422, "/api/findings/{id}/undismiss": 404}
        expected |= dict.fromkeys([*OPEN_TO_LOOPBACK, "/api/ack", "/api/audit", *own], 200)
        assert reply.status_code == expected.get(path, 403), path


def test_a_link_works_once_and_leads_nowhere_else(daemon):
    link = daemon.post("/api/sign-in", page="//evil.test")["url"]
    assert daemon.anonymous.get(link).headers["location"] == "/"
    daemon.anonymous.cookies.clear()
    assert daemon.anonymous.get(link).status_code == 403


def test_a_made_up_session_or_token_is_refused(daemon):
    name, value = sign_in(daemon).headers["set-cookie"].partition(";")[0].split("=")
    daemon.anonymous.cookies.clear()
    assert (
        daemon.anonymous.post("/api/ack", headers={"Cookie": f"{name}=9{value}"}).status_code == 401
    )
    wrong = daemon.anonymous.get("/api/health", headers={"Authorization": "Bearer wrong"})
    assert (wrong.status_code, wrong.headers["www-authenticate"]) == (401, "Bearer")


def test_require_token_closes_loopback_too(start_daemon):
    daemon = start_daemon(require_token=True)
    for method, path in (("GET", "/api/health"), ("GET", "/"), ("POST", "/api/rescan")):
        assert daemon.anonymous.request(method, path).status_code == 401
    sign_in(daemon)
    assert daemon.anonymous.get("/api/servers").status_code == 200


def test_a_host_beyond_loopback_requires_the_token(start_daemon, monkeypatch):
    # The test itself must listen on loopback only.
    found = socket.getaddrinfo("127.0.0.1", 0, type=socket.SOCK_STREAM)
    with monkeypatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", lambda *args, **options: found)
        daemon = start_daemon(host="workstation.test")
    assert daemon.anonymous.get("/api/health").status_code == 401
    for host, status in (("workstation.test", 200), ("192.0.2.1:8282", 200), ("evil.test", 403)):
        assert daemon.http.get("/api/health", headers={"Host": host}).status_code == status


def test_a_huge_body_is_refused_unread(daemon):
    address = urlsplit(daemon.url)
    with socket.create_connection((address.hostname, address.port)) as link:
        link.sendall(
            b"POST /api/ack HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n\r\n"
        )
        assert link.recv(100).startswith(b"HTTP/1.1 413")


def test_no_reply_can_be_framed_or_sniffed(daemon):
    for path in ("/api/health", "/api/nothing"):
        headers = daemon.anonymous.get(path).headers
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"
