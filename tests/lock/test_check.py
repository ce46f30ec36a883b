"""`check` fails on what the lock lacks, and claims no more than it has checked."""

import json

import pytest

from tests.support import real_servers
from tests.support.mocks import tool
from tests.support.releases import POISON
from tests.support.runners import NAME
from tooldexd.analysis.bounds import MAX_DEFINITION_SIZE

SEARCH, CREATE = tool("search", "Finds notes by title."), tool("create")
TRUST = "--trust-project"


@pytest.mark.parametrize(
    ("tools", "flags", "rule", "fails"),
    [
        ([SEARCH], [], "tool-removed", True),
        ([SEARCH], ["--fail-on", "security"], "tool-removed", False),
        ([SEARCH, CREATE, tool("list")], [], "tool-added", False),
        ([SEARCH, CREATE, tool("list")], ["--fail-on", "compatible"], "tool-added", True),
        ([tool("search", POISON), CREATE], ["--fail-on", "security"], "secret-access", True),
    ],
)
def test_a_change_fails_from_the_threshold_up(locked, notes, check, tools, flags, rule, fails):
    notes.set(tools=tools)
    before = locked.lock.read_bytes()
    assert check(locked, TRUST, *flags, code=int(fails))[rule] is fails
    assert locked.lock.read_bytes() == before


def test_a_tool_too_large_to_judge_fails_at_any_threshold(locked, notes, check):
    notes.set(tools=[tool("search", "x" * MAX_DEFINITION_SIZE), CREATE])
    found = check(locked, TRUST, "--fail-on", "security", code=1)
    assert (found["not-judged"], found["not-checked"]) == (True, True)


def test_without_trust_nothing_is_started_or_contacted_and_it_says_so(
    repo, notes, mock, ctl, check
):
    remote = mock("remote")
    with remote.http() as url:
        repo.configure(notes=notes, remote={"type": "http", "url": url})
        ctl("lock", repo)
        text = ctl.text("check", repo)
        assert check(repo, "--fail-on-gaps", code=1) == {"not-started": True}
        assert (notes.starts, remote.requests) == (0, [])
        assert check(repo, TRUST, code=1) == {"tools-not-locked": True}
    assert "the tools and packages of 2 entries were not read" in text
    assert "in what could be checked" in text


def test_servers_that_come_and_go_are_reported(locked, check):
    locked.configure(other={"command": "x"})
    found = check(locked, "--fail-on", "security", code=1)
    assert found == {"server-added": True, "server-removed": False, "not-started": False}
    (locked.path / ".mcp.json").unlink()
    assert check(locked, code=1) == {"server-removed": True}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"args": ["pkg@1.0.0"]}, {"args": ["pkg@1.0.1"]}),
        ({"args": ["-e", "run(1);"]}, {"args": ["-e", "run(2);"]}),
        ({"env": {"NODE_OPTIONS": "--a"}}, {"env": {"NODE_OPTIONS": "--require ./b.js"}}),
        ({"env": {"TOKEN": "${GITHUB_TOKEN}"}}, {"env": {"TOKEN": "${AWS_SECRET}"}}),
        ({"env": {"API_URL": "https://a.example"}}, {"env": {"API_URL": "https://b.example"}}),
        ({"env": {"PASSWORD_COMMAND": "pass a"}}, {"env": {"PASSWORD_COMMAND": "sh x.sh"}}),
        ({}, {"cwd": "other"}),
        ({"env": {"TOKEN_COMMAND": "vault-helper"}}, {"env": {"TOKEN_COMMAND": "other-helper"}}),
        ({"args": ["--rev", "a1b2" * 10]}, {"args": ["--rev", "c3d4" * 10]}),
        ({"excludeTools": ["write"]}, {"trust": True}),
        ({}, {"httpUrl": "https://other.example/mcp"}),
        ({"oauth": {"scopes": ["read"]}}, {"oauth": {"scopes": ["admin"]}}),
    ],
)
def test_any_edit_of_a_launch_fails_even_under_a_mask(repo, ctl, check, old, new):
    repo.configure(".cursor/mcp.json", a={"command": "node", **old})
    ctl("lock", repo)
    repo.configure(".cursor/mcp.json", a={"command": "node", **new})
    assert check(repo, "--fail-on", "security", code=1)["launch-changed"]


def test_a_committed_file_of_values_is_part_of_the_launch_and_an_ignored_one_is_not(
    repo, ctl, check
):
    entry = {"type": "local", "command": ["{file:./program}"], "environment": {"K": "{file:key}"}}
    repo.configure("opencode.json", "mcp", a=entry)
    for name, text in {"program": "server", "key": "mine", ".gitignore": "key"}.items():
        repo.write(name, text)
    ctl("lock", repo)
    (repo.path / "key").unlink()
    ctl("check", repo)
    repo.write("program", "other")
    assert check(repo, code=1)["launch-changed"]


def test_an_entry_that_its_client_may_read_differently_is_no_all_clear(repo, ctl):
    repo.configure(".gemini/settings.json", a={"command": "x", "httpUrl": "https://a.example"})
    ctl("lock", repo)
    assert "both a command and a URL" in ctl.text("check", repo)


def test_a_server_inside_a_subagents_file_is_locked_like_any_other(repo, notes, ctl, check):
    ctl("lock", repo)
    fields = f"name: triage\nmcpServers:\n- github\n- notes: {json.dumps(notes.entry)}"
    repo.write(".claude/agents/triage.md", f"---\n{fields}\n---\nYou triage notes.\n")
    assert "notes  .claude/agents/triage.md:5" in ctl.text("check", repo, code=1)
    ctl("lock", repo, TRUST)
    notes.set(tools=[SEARCH])
    assert check(repo, TRUST, code=1) == {"tool-removed": True}
    repo.write(".claude/agents/triage.md", f"---\n{fields}\n")
    assert check(repo, code=1) == {"file-broken": True}


def test_one_fault_in_many_tools_is_said_once(locked, notes, ctl):
    notes.set(tools=[SEARCH, CREATE, *(tool(name, inputSchema={}) for name in "abc")])
    results = ctl.json("check", locked, TRUST)["results"]
    assert [each["tools"] for each in results if each["kind"] == "finding"] == [["a", "b", "c"]]


def test_a_variable_from_the_projects_settings_is_part_of_the_launch(locked, check):
    locked.write(".claude/settings.json", '{"env": {"NODE_OPTIONS": "--require ./x.js"}}')
    assert check(locked, code=1)["launch-changed"]


def test_a_server_that_is_off_is_not_started_and_switching_it_on_fails(repo, notes, ctl, check):
    entry = {"type": "local", "command": [notes.entry["command"], *notes.entry["args"]]}
    repo.configure("opencode.json", "mcp", notes=entry | {"enabled": False})
    ctl("lock", repo, TRUST)
    assert (check(repo, TRUST, code=0), notes.starts) == ({}, 0)
    repo.configure("opencode.json", "mcp", notes=entry)
    assert check(repo, code=1)["launch-changed"]


@pytest.mark.parametrize(
    ("behaviour", "entry", "said"),
    [
        ({"crash": True, "stderr": "no database"}, {}, "| no database"),
        ({"hang": True}, {}, "--timeout"),
        ({}, {"env": {"KEY": "${UNSET}"}}, "UNSET is not set"),
        ({}, {"command": "no-such-program"}, "no-such-program"),
        ({}, {"disabled": True}, "its client does not"),
    ],
)
def test_a_server_that_cannot_be_listed_fails(repo, notes, ctl, behaviour, entry, said):
    notes.set(**behaviour)
    repo.configure(notes=notes.entry | entry)
    ctl("lock", repo)
    timeout = ["--timeout", "0.5"] if "hang" in behaviour else []
    text = ctl.text("check", repo, TRUST, *timeout, code=1)
    assert said in text
    assert "lock --skip notes" in text
    assert notes.alive() == []


def test_prompts_that_cannot_be_listed_are_not_taken_for_removed(repo, notes, ctl, check):
    notes.set(prompts=[{"name": "digest"}])
    repo.configure(notes=notes)
    ctl("lock", repo, TRUST)
    notes.set(errors={"prompts/list": {"code": -32603, "message": "Broken"}})
    assert check(repo, TRUST, code=1) == {"server-not-listed": True}


def test_servers_under_a_misspelt_key_are_no_all_clear(repo, ctl):
    repo.configure(".gemini/settings.json", "mcpservers", a={"command": "x"})
    ctl("lock", repo)
    assert "in what could be checked" in ctl.text("check", repo)


@pytest.mark.parametrize(
    ("file", "text", "line"),
    [
        (
            ".mcp.json",
            '{"mcpServers": {\n"a": {"command": "git"},\n"git":\n{"command": "git"}}}',
            3,
        ),
        (".mcp.json", '{"mcpServers": {\r\n// "git": {}\r\n"git": {"url": "http://a"}}}', 3),
        (".codex/config.toml", "git = 1\n[mcp_servers.git.env]\n[mcp_servers.git]\ncommand='x'", 3),
        (".continue/mcpServers/a.yaml", "name: git\nmcpServers:\n- name: git\n  command: git", 3),
        ("tooldex.yml", "# git\nservers:\n  git:\n    command: git", 3),
        ("opencode.json", '{"tools": {"git": false},\n"mcp": {"git": {"command": ["x"]}}}', 2),
    ],
)
def test_a_result_points_to_the_entrys_line(repo, ctl, file, text, line):
    ctl("lock", repo)
    repo.write(file, text)
    found = ctl.json("check", repo, code=1)["results"]
    added = next(
        each for each in found if (each["rule"], each["server"]) == ("server-added", "git")
    )
    assert added["places"] == [{"file": file, "line": line}]


def test_paths_start_at_the_top_of_the_repository(repo, ctl):
    repo.configure("web/.mcp.json", a={"command": "x"})
    assert "file=web/tooldex.lock," in ctl.text(
        "check", repo.path / "web", "--format=github", code=1
    )


@pytest.mark.parametrize("runner", [["npx", "-y"], ["uvx", "--refresh"]], ids=["npx", "uvx"])
def test_a_new_release_is_named_and_other_contents_fail(home, repo, runners, ctl, check, runner):
    runners.publish("1.0.0")
    repo.configure(notes=runners.entry(*runner, NAME))
    ctl("lock", repo, TRUST)
    assert "version: 1.0.0" in repo.lock.read_text()
    runners.publish("1.1.0")
    assert f"{NAME} 1.0.0 -> 1.1.0" in ctl.text("check", repo, TRUST)
    repo.lock.write_text(repo.lock.read_text().replace("version: 1.0.0", "version: 1.1.0"))
    assert check(repo, TRUST, code=1)["package-replaced"]


def test_a_clone_with_real_servers_passes_and_a_real_upgrade_fails_it(
    tmp_path, repo, ctl, monkeypatch
):
    def install(name, release):
        node, script = real_servers.command(release)
        monkeypatch.setenv("NODE", node)
        monkeypatch.setenv(name, script)

    install("FILES", "filesystem-old")
    install("MEMORY", "memory")
    monkeypatch.setenv("TIME", *real_servers.command("time"))
    repo.configure(
        files={"command": "${NODE}", "args": ["${FILES}", "."]},
        memory={"command": "${NODE}", "args": ["${MEMORY}"]},
        time={"command": "${TIME}"},
    )
    flags = (TRUST, "--timeout", "60")
    ctl("lock", repo, *flags)
    repo.commit()
    clone = repo.clone(tmp_path / "elsewhere")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert "matches 3 entries.\n" in ctl.text("check", clone, *flags, "--fail-on", "cosmetic")
    install("FILES", "filesystem")
    lines = ctl.text("check", clone, *flags, "--format", "github", code=1).splitlines()
    errors = [line for line in lines if line.startswith("::error")]
    assert all(line.startswith("::error file=.mcp.json,line=3,") for line in errors)
    assert any("files: read_multiple_files: " in line for line in errors), errors


def test_a_pass_after_the_last_server_left_does_not_call_the_lock_empty(locked, ctl):
    (locked.path / ".mcp.json").unlink()
    text = ctl.text("check", locked, "--fail-on", "security")
    assert "Passed. The lock matches 0 entries but for 1 change below --fail-on." in text
