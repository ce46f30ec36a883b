import json

import pytest

from tests.support.daemons import write_config

OFF = {"command": "none", "disabled": True}


def test_a_project_is_remembered_until_it_is_removed(home, start_daemon):
    project = write_config(home / "my café/.mcp.json", {"team": OFF}).parent
    daemon = start_daemon()
    (added,) = daemon.post("/api/projects", {"path": str(project)})["projects"]
    assert added == {"path": str(project), "origin": "added", "exists": True, "server_count": 1}
    daemon.restart()
    assert len(daemon.servers()) == 1
    assert (
        daemon.http.delete("/api/projects", params={"path": str(project)}).json()["projects"] == []
    )
    assert (daemon.servers(), daemon.kinds()[-1]) == ({}, "server_removed")


def test_what_cannot_be_a_project_is_refused(home, start_daemon):
    daemon = start_daemon()
    for path in (str(home), "/", "relative", str(home / "missing"), "/nul\0", "/" + "x" * 5000):
        assert daemon.http.post("/api/projects", json={"path": path}).status_code == 400
    assert daemon.get("/api/projects")["projects"] == []


def test_a_project_that_a_client_lists_cannot_be_removed(home, start_daemon):
    (home / "webapp").mkdir()
    write_config(home / ".claude.json", {}, projects={str(home / "webapp"): {}})
    reply = start_daemon().http.delete("/api/projects", params={"path": str(home / "webapp")})
    assert "a client lists it" in reply.json()["detail"]["error"]


def test_one_more_config_file_changes_no_id(home, start_daemon):
    daemon = start_daemon()
    for name in ("z", "a"):
        file = write_config(home / f"{name}.json", {"same": OFF})
        daemon.post("/api/projects/start", {"config_files": [str(file)]})
    assert daemon.server("custom:same")["source_path"] == str(home / "z.json")
    assert daemon.kinds() == ["server_added", "server_added"]


@pytest.mark.parametrize(
    ("route", "body", "place"),
    [
        ("projects", {"path": "/caf\udce9"}, "path"),
        ("projects/start", {"config_files": ["/caf\udce9"]}, "config_files.0"),
        ("trust/preview", {"start_folder": "/caf\udce9"}, "start_folder"),
    ],
)
def test_a_path_that_is_not_utf8_is_named_with_the_next_step(start_daemon, route, body, place):
    reply = start_daemon().http.post(
        f"/api/{route}", content=json.dumps(body), headers={"Content-Type": "application/json"}
    )
    error = reply.json()["detail"]["error"]
    assert reply.status_code == 422
    assert error.startswith(f"`{place}` is not valid UTF-8: /caf<U+DCE9>.")
    assert "rename" in error
