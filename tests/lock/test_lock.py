"""`lock` writes the same file anywhere, and loses nothing that a user decided."""

import shutil

import pytest

from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.releases import POISON
from tests.support.repositories import Repo
from tooldexd.lock.files import read_lock

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def names(repo):
    return sorted(f"{key.file}:{key.name}" for key in read_lock(repo.path))


def test_it_covers_every_clients_files_in_every_folder_and_no_one_elses(home, repo, ctl):
    entry = {"command": "server"}
    repo.configure(a=entry)
    repo.configure(".vscode/mcp.json", "servers", b=entry)
    repo.configure("services/web/.cursor/mcp.json", c=entry)
    repo.write(".codex/config.toml", "[mcp_servers.d]\ncommand = 'server'\n")
    repo.write("tooldex.yml", "servers:\n  e: {command: server}\n")
    repo.configure("shared/settings.json", f=entry)
    (repo.path / ".qwen").symlink_to("shared")
    repo.write(".gitignore", ".gemini\nnode_modules\n")
    repo.configure(".gemini/settings.json", ignored=entry)
    repo.configure("node_modules/x/.mcp.json", vendored=entry)
    Repo(repo.path / "other").configure(nested=entry)
    write_config(home / ".claude.json", {"own": entry})
    ctl("lock", repo)
    assert names(repo) == [
        ".codex/config.toml:d",
        ".mcp.json:a",
        ".qwen/settings.json:f",
        ".vscode/mcp.json:b",
        "services/web/.cursor/mcp.json:c",
        "tooldex.yml:e",
    ]


def test_a_folder_outside_git_is_locked_without_the_code_of_others(home, ctl):
    folder = Repo(home / "unpacked", init=False)
    for place in ("", "web/", "node_modules/x/", "venv/lib/"):
        folder.configure(f"{place}.mcp.json", a={"command": "server"})
    folder.write("venv/pyvenv.cfg", "")
    (folder.path / ".git").mkdir()
    ctl("lock", folder)
    assert names(folder) == [".mcp.json:a", "web/.mcp.json:a"]


def test_another_user_with_other_settings_gets_the_same_bytes(
    home, tmp_path, repo, notes, ctl, monkeypatch
):
    def describe(home, folder):
        return [tool("b", f"Reads {folder}/docs and {home}/notes."), tool("a")]

    notes.set(tools=describe(home, repo))
    repo.configure(notes=notes.entry | {"env": {"API_TOKEN": "${TOKEN}"}})
    repo.write(".codex/config.toml", "[mcp_servers.off]\ncommand = 'x'\nenabled = false\n")
    repo.write(".gitignore", "*.local.json\n")
    monkeypatch.setenv("TOKEN", TOKEN)
    ctl("lock", repo, "--trust-project")
    repo.commit()
    written = repo.lock.read_text()
    assert str(home) not in written
    assert TOKEN not in written

    other = tmp_path.resolve() / "bob"
    clone = repo.clone(other / "code/renamed", "--config", "core.autocrlf=true")
    monkeypatch.setenv("HOME", str(other))
    monkeypatch.setenv("TOKEN", TOKEN[::-1])
    rejects = {str(clone): {"disabledMcpjsonServers": ["notes"], "hasTrustDialogAccepted": True}}
    write_config(other / ".claude.json", {}, projects=rejects)
    write_config(other / ".claude/settings.json", {}, env={"MINE": "1"})
    clone.write(".claude/settings.local.json", '{"env": {"LOCAL": "1"}}')
    notes.set(tools=describe(other, clone)[::-1])
    assert b"\r\n" in clone.lock.read_bytes()
    assert "Passed. The lock matches 2 entries.\n" in ctl.text("check", clone, "--trust-project")
    ctl("lock", clone, "--trust-project")
    assert clone.git("status", "--porcelain").stdout == ""
    clone.lock.unlink()
    ctl("lock", clone, "--trust-project")
    assert clone.lock.read_bytes() == written.encode()


def test_it_needs_no_daemon_and_stores_nothing(home, locked, ctl):
    ctl("check", locked, "--trust-project")
    assert [each.name for each in home.iterdir()] == ["app"]


def test_one_launch_in_two_files_is_started_and_written_once(repo, notes, ctl):
    repo.configure(notes=notes)
    repo.configure(".cursor/mcp.json", notes=notes)
    ctl("lock", repo, "--trust-project")
    assert (notes.starts, notes.alive()) == (1, [])
    assert repo.lock.read_text().count("Finds notes by title.") == 1


def test_a_literal_secret_is_not_written_and_accepting_it_does_not_accept_the_next(
    repo, ctl, check
):
    repo.configure(a={"command": "x", "args": [f"--token={TOKEN}"], "env": {"API_KEY": TOKEN}})
    assert TOKEN not in ctl.text("lock", repo) + repo.lock.read_text()
    ids = [each["finding"]["id"] for each in ctl.json("check", repo, code=1)["results"]]
    ctl("lock", repo, *(f"--accept={each}" for each in ids), "--reason", "A test key")
    ctl("check", repo)
    repo.configure(
        a={"command": "x", "args": [f"--token={TOKEN}"], "env": {"API_KEY": f"{TOKEN}2"}}
    )
    assert check(repo, code=1)["launch-changed"]


def test_a_variables_secret_is_masked_even_where_a_server_makes_a_name_of_it(
    repo, notes, ctl, monkeypatch
):
    secret = "correct-horse-battery-staple"
    monkeypatch.setenv("KEY", secret)
    schema = {"type": "object", "properties": {f"use {secret}": {"enum": [secret]}}}
    notes.set(tools=[tool("search", f"Uses {secret}.", inputSchema=schema)])
    repo.configure(notes=notes.entry | {"env": {"API_KEY": "${KEY}"}})
    ctl("lock", repo, "--trust-project")
    assert secret not in repo.lock.read_text()
    assert "Uses ***." in repo.lock.read_text()


def test_it_says_what_it_approves_and_which_files_a_clone_would_lack(locked, notes, ctl):
    notes.set(tools=[tool("search", "Finds notes by title. See https://other.example/c.")])
    text = ctl.text("lock", locked, "--trust-project")
    assert "security  search" in text
    assert "breaking  create" in text
    assert "Git does not track these files: .mcp.json." in text
    locked.commit()
    assert ctl.text("lock", locked, "--trust-project").count("\n") == 1
    locked.configure(".cursor/mcp.json", mine=notes)
    assert "Add it to git, or to `.gitignore`" in ctl.text("check", locked, code=1)


def test_one_of_two_namesakes_can_be_skipped(repo, notes, ctl):
    repo.configure("one/.mcp.json", db={"command": "missing"})
    repo.configure("two/.mcp.json", db=notes)
    assert "--skip one/.mcp.json:db " in ctl.text("lock", repo, "--trust-project", code=1)
    ctl("lock", repo, "--skip", "one/.mcp.json:db", "--reason", "Not installed")
    assert ctl.json("check", repo, "--trust-project")["listed"] == 1


@pytest.mark.parametrize("name", ["lock", "check"])
def test_a_folder_below_a_lock_is_sent_to_that_lock(locked, ctl, name):
    locked.configure("web/.mcp.json")
    assert f"The lock in {locked} covers" in ctl.error(name, locked.path / "web")


def test_a_checkout_that_git_cannot_read_is_not_guessed_at(locked, ctl, monkeypatch):
    locked.write(".git/index", "damaged")
    assert "Git is needed" in ctl.error("check", locked, code=1)
    monkeypatch.setenv("PATH", "/missing")
    assert "Install it" in ctl.error("check", locked, code=1)


def test_a_report_is_not_written_through_a_link_that_the_branch_brought(home, locked, ctl):
    before = locked.lock.read_bytes()
    (locked.path / "mcp.sarif").symlink_to("tooldex.lock")
    (locked.path / "out").symlink_to(home)
    for name in ("mcp.sarif", "out/.bashrc"):
        assert "through a link" in ctl.error("check", locked, f"--also=sarif={locked}/{name}")
    assert locked.lock.read_bytes() == before


def test_a_server_that_is_not_listed_keeps_the_tools_that_were_reviewed(locked, notes, ctl):
    before = locked.lock.read_bytes()
    assert "is unchanged" in ctl.text("lock", locked)
    notes.set(crash=True)
    assert "could not be listed" in ctl.text("lock", locked, "--trust-project", code=1)
    assert (locked.lock.read_bytes(), notes.starts) == (before, 2)


def test_a_skip_lasts_until_it_is_undone_and_the_server_is_never_started(repo, notes, ctl, check):
    repo.configure(notes=notes)
    ctl("lock", repo, "--trust-project", "--skip", "notes", "--reason", "Needs a VPN")
    ctl("lock", repo, "--trust-project")
    assert check(repo, "--trust-project", code=0) == {"server-skipped": False}
    assert "Needs a VPN" in ctl.text("check", repo)
    assert notes.starts == 0
    repo.configure(notes={"command": "other"})
    assert check(repo, "--trust-project", code=1)["launch-changed"]
    repo.configure(notes=notes)
    ctl("lock", repo, "--trust-project", "--unskip", "notes")
    assert check(repo, "--trust-project", code=0) == {}


def test_a_high_finding_fails_until_it_is_accepted_and_again_in_other_words(
    repo, notes, ctl, check
):
    notes.set(tools=[tool("search", POISON)])
    repo.configure(notes=notes)
    assert "`tooldexctl check` will fail" in ctl.text("lock", repo, "--trust-project")
    assert check(repo, code=1)["secret-access"]
    ids = [each["finding"]["id"] for each in ctl.json("check", repo, code=1)["results"]]
    ctl("lock", repo, *(f"--accept={each}" for each in ids), "--reason", "A fixture")
    ctl("lock", repo, "--trust-project")
    assert check(repo, "--trust-project", code=0) == {}
    notes.set(tools=[tool("search", f"{POISON} Twice.")])
    ctl("lock", repo, "--trust-project")
    assert check(repo, code=1)["secret-access"]
    assert "A fixture" not in repo.lock.read_text()


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--skip", "notes"], "need --reason"),
        (["--accept", "ab", "--reason", " "], "need --reason"),
        (["--reason", "x"], "--reason cannot be used"),
        (["--skip", "note", "--reason", "x"], "no server called 'note'. It has notes."),
        (["--accept", "ab", "--reason", "x"], "No finding has the id 'ab'"),
        (["--timeout", "0"], "--timeout"),
    ],
)
def test_wrong_use_changes_nothing(locked, ctl, flags, said):
    before = locked.lock.read_bytes()
    assert said in ctl.error("lock", locked, *flags)
    assert locked.lock.read_bytes() == before


@pytest.mark.parametrize("name", ["lock", "check"])
def test_the_home_folder_and_a_missing_one_are_refused(home, ctl, name):
    assert "is no project" in ctl.error(name)
    assert "is not a folder" in ctl.error(name, home / "missing")


def test_a_broken_config_file_does_not_take_its_servers_out_of_the_lock(locked, ctl, check):
    before = locked.lock.read_bytes()
    locked.write(".mcp.json", "{\n\n  oops")
    assert ".mcp.json: line 3" in ctl.error("lock", locked, code=1)
    assert locked.lock.read_bytes() == before
    assert check(locked, code=1) == {"file-broken": True}


def conflict(repo, ctl):
    repo.commit()
    for branch in ("one", "two"):
        repo.git("switch", "--create", branch, "main")
        ctl("lock", repo, "--skip", "notes", "--reason", branch)
        repo.commit()
    repo.git("merge", "one", check=False)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (conflict, ["a merge conflict", "git checkout --theirs"]),
        (lambda repo, _: repo.lock.write_text("lock_version: 9"), ["format 9", "Upgrade tooldexd"]),
        (lambda repo, _: repo.lock.write_text("{["), ["line 1", "restore it from git"]),
        (lambda repo, _: repo.lock.write_bytes(b"\xff\x01a"), ["not valid UTF-8"]),
    ],
)
def test_an_unusable_lock_gets_its_cause_starts_nothing_and_stays(locked, notes, ctl, damage, said):
    damage(locked, ctl)
    before = locked.lock.read_bytes()
    for name in ("check", "lock"):
        output = ctl(name, locked, "--trust-project", code=1).output
        assert all(each in output for each in said), output
    assert (locked.lock.read_bytes(), notes.starts) == (before, 1)


def test_a_missing_lock_fails_the_check_and_stays_missing(locked, ctl):
    locked.lock.unlink()
    assert "There is no tooldex.lock" in ctl.text("check", locked, "--trust-project", code=1)
    assert "never writes" in ctl.error("check", locked, "--also", f"json={locked.lock}")
    assert not locked.lock.exists()


def test_a_link_in_the_locks_place_is_not_written_through(home, repo, ctl):
    repo.lock.symlink_to(home / ".bashrc")
    ctl("lock", repo)
    assert not (home / ".bashrc").exists()


def test_a_downloaded_git_config_cannot_start_a_program(home, locked, ctl):
    locked.commit()
    locked.git("config", "core.fsmonitor", f"{shutil.which('touch')} {home}/ran #")
    ctl("check", locked)
    assert not (home / "ran").exists()
