"""Each of `check`'s formats points to the entry, and keeps a server's text as text."""

import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.support.daemons import BIN
from tests.support.downloads import NODE_MODULES
from tests.support.markdown import HOSTILE, assert_inert, rendered
from tests.support.mocks import tool
from tests.support.real_servers import installed

ROOT = Path(__file__).parents[2]
FORMATS = ("text", "json", "markdown", "sarif", "github")


@pytest.fixture
def outputs(home, locked, notes, mock, ctl):
    """Gives every format of a check in which names, texts and errors are all hostile."""
    notes.set(tools=[tool("search", HOSTILE), tool(HOSTILE, "::add-mask::a")], instructions=HOSTILE)
    crashing = mock("crashing", crash=True, stderr=HOSTILE)
    locked.configure(notes=notes, **{HOSTILE: crashing})
    locked.configure("a,b: c/.mcp.json", other={"command": HOSTILE})
    also = [f"--also={form}={home / form}" for form in FORMATS]
    printed = ctl.text("check", locked, "--trust-project", *also, code=1)
    assert printed == (home / "text").read_text()
    return {form: (home / form).read_text() for form in FORMATS}


def assert_valid_sarif(text):
    path = installed(NODE_MODULES / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")
    jsonschema.Draft4Validator(json.loads(path.read_text())).validate(json.loads(text))
    return json.loads(text)["runs"][0]


def test_no_format_can_command_a_runner_or_a_terminal(outputs):
    for form, text in outputs.items():
        assert "octocat" in text
        assert not re.search(r"##\[|[\x1b\u202e]", text), form
        assert form == "github" or not re.search(r"(?m)^\s*::", text), form
    assert HOSTILE in [each["server"] for each in json.loads(outputs["json"])["results"]]


def test_each_annotation_is_one_line_with_its_place(outputs):
    *lines, verdict = outputs["github"].splitlines()
    command = re.compile(r"::(error|warning|notice) file=([^,:]+),line=(\d+),title=[^,:]+::.+")
    places = {command.fullmatch(line).group(2, 3) for line in lines}
    assert {(".mcp.json", "3"), ("a%2Cb%3A c/.mcp.json", "3")} < places
    assert verdict.startswith("Failed")


def test_markdown_has_no_markup_from_a_server(outputs):
    assert_inert(outputs["markdown"])
    assert "<code>.mcp.json:3</code>" in rendered(outputs["markdown"])


def test_sarif_is_valid_and_has_no_link_from_a_server(outputs):
    run = assert_valid_sarif(outputs["sarif"])
    removed = next(each for each in run["results"] if each["ruleId"] == "tool-removed")
    place = {"artifactLocation": {"uri": ".mcp.json"}, "region": {"startLine": 3}}
    assert (removed["level"], removed["locations"]) == ("error", [{"physicalLocation": place}])
    assert removed["message"]["text"].startswith("notes: create: Tool removed.")
    assert not any(re.search(r"(?<!\\)\]\(", each["message"]["text"]) for each in run["results"])
    meanings = {r["id"]: r["shortDescription"]["text"] for r in run["tool"]["driver"]["rules"]}
    assert {r["ruleId"] for r in run["results"]} == meanings.keys()
    assert meanings["tool-removed"].startswith("A tool is gone.")


def test_sarif_is_valid_for_a_pass_and_for_a_missing_lock(locked, ctl):
    passed = assert_valid_sarif(ctl.text("check", locked, "--trust-project", "--format=sarif"))
    assert passed["results"] == []
    locked.lock.unlink()
    run = assert_valid_sarif(ctl.text("check", locked, "--format=sarif", code=1))
    assert run["invocations"] == [{"executionSuccessful": False}]


def test_long_markdown_fits_a_comment_and_says_what_it_leaves_out(locked, notes, ctl):
    notes.set(tools=[tool(f"t{number}", f"{number} " * 300) for number in range(100)])
    text = ctl.text("check", locked, "--trust-project", "--format=markdown", code=1)
    assert len(text) < 65_536
    assert "tool-removed" in text
    assert re.search(r"This leaves out \d+ more results", text)


@pytest.mark.parametrize(
    "flags", [["--also", "pdf=a"], ["--also=json"], ["--json", "--format=sarif"]]
)
def test_a_wrong_format_is_refused_before_anything_starts(locked, notes, ctl, flags):
    ctl.error("check", locked, "--trust-project", *flags)
    assert notes.starts == 1


def run_line(line, repo, **variables):
    environ = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", **variables}
    return subprocess.run(
        line, shell=True, cwd=repo.path, env=environ, capture_output=True, text=True
    )


def test_the_example_workflow_annotates_and_writes_a_summary(home, locked, notes):
    workflow = yaml.safe_load((ROOT / "docs/examples/mcp-servers.yml").read_text())
    line, summary = workflow["jobs"]["check"]["steps"][-1]["run"], home / "summary"
    assert run_line(line, locked, GITHUB_STEP_SUMMARY=str(summary)).returncode == 0
    notes.set(tools=[])
    done = run_line(line, locked, GITHUB_STEP_SUMMARY=str(summary))
    assert (done.returncode, done.stdout[:7]) == (1, "::error")
    assert "Failed" in summary.read_text()


def test_the_hook_stops_a_commit_that_the_lock_lacks_and_starts_nothing(locked, notes):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    locked.write(".git/hooks/pre-commit", f"#!/bin/sh\n{BIN}/{hook['entry']}")
    (locked.path / ".git/hooks/pre-commit").chmod(0o755)
    locked.commit()
    locked.configure(notes=notes, other=notes)
    done = locked.git("commit", "--all", "--message=More", check=False)
    assert (done.returncode, notes.starts) == (1, 1)
    assert "server-added" in done.stderr
