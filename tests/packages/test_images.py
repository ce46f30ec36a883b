"""A script stands in for the container engine."""

import json
import shlex

import pytest

OLD, NEW = (f"sha256:{digit * 64}" for digit in "12")


@pytest.fixture
def engine(mock, configure, tmp_path):
    """Configures `docker run IMAGE`, and returns what sets the engine's answer to `inspect`."""
    server, program, answer = mock("notes").entry, tmp_path / "docker", tmp_path / "answer"
    run = shlex.join([server["command"], *server["args"]])
    program.write_text(f'#!/bin/sh\ncase $1 in run) exec {run};; image) cat "{answer}";; esac\n')
    program.chmod(0o755)

    def set_up(image, *facts):
        answer.write_text(json.dumps(facts))
        configure(notes={"command": str(program), "args": ["run", "-i", "-e", "A=1", image]})

    return set_up


def pulled(digest):
    return {"Id": "sha256:" + "f" * 64, "RepoDigests": [f"other@{OLD}", f"host/mcp/notes@{digest}"]}


@pytest.mark.parametrize(
    ("tag", "severity"), [("latest", None), ("1", None), ("1.2.3", "security")]
)
def test_a_new_digest_is_an_event_and_suspect_under_an_exact_tag(
    engine, start_daemon, tag, severity
):
    engine(f"mcp/notes:{tag}", pulled(OLD))
    daemon = start_daemon()
    package = {"ecosystem": "oci", "name": "mcp/notes", "version": tag, "integrity": OLD}
    assert daemon.server("notes")["package"] == package
    engine(f"mcp/notes:{tag}", pulled(NEW))
    daemon.rescan()
    (event,) = daemon.events(kind="package_changed")
    assert event["severity"] == severity
    assert f"{tag}@sha256:111111111111 -> {tag}@sha256:222222222222" in event["summary"]


@pytest.mark.parametrize("facts", [[], ["text"], [{"RepoDigests": 7}], [{"RepoDigests": [None]}]])
def test_an_engine_that_does_not_tell_fails_no_probe(engine, start_daemon, facts):
    engine("mcp/notes", *facts)
    server = start_daemon().server("notes")
    assert (server["probe_status"], server["package"]) == ("found", None)


def test_an_image_is_pinned_by_its_digest_and_its_inside_is_a_gap(engine, start_daemon, ctl, home):
    engine("mcp/notes:latest", pulled(OLD))
    start_daemon()
    assert "inside its image" in ctl.text("packages", "lodash")
    assert "Nothing was checked" in ctl.text("audit")
    ctl("pin", "notes", "--write", "--yes")
    assert f'"mcp/notes@{OLD}"' in (home / ".cursor/mcp.json").read_text()
    assert "already pinned" in ctl.text("pin", "notes")
