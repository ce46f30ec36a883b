"""Plans and polls as on macOS, in a simulated tree."""

import errno
import os
import shutil
from dataclasses import replace

import psutil
import pytest

from tests.support import daemons
from tests.support.daemons import write_config
from tests.support.waiting import eventually
from tooldexd.cli import diagnostics
from tooldexd.engine.config import watcher
from tooldexd.engine.config.poller import Poller
from tooldexd.engine.config.watch_plan import plan_watches
from tooldexd.files.privacy import protected_places
from tooldexd.model.source import Roots
from tooldexd.settings import load_setup

FILES = (
    "etc/codex/config.toml",
    "Users/dev/.claude.json",
    "Users/dev/.gemini/settings.json",
    "Users/dev/Library/Application Support/Absent/mcp.json",
    "Users/dev/code/app/.mcp.json",
    "Users/dev/code/app/.cursor/mcp.json",
)
AGENTS = "Users/dev/agents"


@pytest.fixture
def root(tmp_path):
    root = tmp_path.resolve() / "mac"
    for folder in (
        "private/etc/ssh",
        "Users/dev/.gemini",
        "Users/dev/Library/Application Support/Browser/Cache",
        "Users/dev/code/app/node_modules",
        f"{AGENTS}/team",
    ):
        (root / folder).mkdir(parents=True)
    (root / "etc").symlink_to("private/etc")
    (root / "Users/dev/.claude.json").write_text("{}")
    (root / AGENTS / "a.md").write_text("a")
    return root


@pytest.fixture
def as_macos(monkeypatch):
    def load(*args):
        return replace(load_setup(*args), platform="darwin")

    monkeypatch.setattr(daemons, "load_setup", load)
    monkeypatch.setattr(diagnostics, "load_setup", load)
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0.05)


def plan_for(root, platform="darwin"):
    return plan_watches([root / file for file in FILES], [root / AGENTS], platform)


def test_only_folders_without_subfolders_are_watched(root):
    plan = plan_for(root)
    assert plan.folders == {f"{root}/Users/dev/.gemini"}
    assert {folder.removeprefix(str(root)) for folder in plan.polled} == {
        "",
        "/private/etc",
        "/Users/dev",
        "/Users/dev/agents",
        "/Users/dev/Library/Application Support",
        "/Users/dev/code/app",
    }


def test_linux_watches_them_all_and_polls_none(root):
    linux, macos = plan_for(root, "linux"), plan_for(root)
    assert (linux.folders, linux.polled) == (macos.folders | macos.polled, set())


CHANGES = {
    "edited": (True, lambda home: (home / ".claude.json").write_text('{"a": 1}')),
    "replaced": (True, lambda home: write_config(home / ".claude.json", {})),
    "deleted": (True, lambda home: (home / ".claude.json").unlink()),
    "locked": (True, lambda home: (home / ".claude.json").chmod(0)),
    "created": (True, lambda home: (home / "code/app/.mcp.json").touch()),
    "folder created": (True, lambda home: (home / "code/app/.cursor").mkdir()),
    "project deleted": (True, lambda home: shutil.rmtree(home / "code/app")),
    "behind a link": (True, lambda home: (home.parents[1] / "etc/codex").mkdir()),
    "link deleted": (True, lambda home: (home.parents[1] / "etc").unlink()),
    "child added": (True, lambda home: (home / "agents/b.md").touch()),
    "child edited": (True, lambda home: (home / "agents/a.md").write_text("ab")),
    "neighbour": (False, lambda home: (home / ".zsh_history").touch()),
    "further down": (False, lambda home: (home / "code/app/node_modules/x").touch()),
}


@pytest.mark.parametrize(("matters", "change"), CHANGES.values(), ids=CHANGES)
def test_polling_notices_only_what_matters(root, matters, change, monkeypatch):
    monkeypatch.setattr("tooldexd.files.regular_file.FINE_TICK", 0.02)
    plan, poller = plan_for(root), Poller()
    assert poller.changed(plan)
    eventually(lambda: not poller.changed(plan) and all_settled(poller))
    change(root / "Users/dev")
    assert (bool(poller.changed(plan)), poller.changed(plan)) == (matters, set())


def all_settled(poller):
    return all(listing.stamp for listing in poller._listings.values())


def test_a_daemon_sees_changes_in_polled_folders(as_macos, home, project, mock, start_daemon):
    (project / "node_modules").mkdir()
    daemon = start_daemon(Roots(projects=(project,)))
    assert {str(home), str(project)} <= daemon.engine.context.config.watches.polled
    for name in ("first", "second"):
        write_config(home / ".claude.json", {name: mock(name)})
        daemon.wait_for(name, probe_status="found")
    for name in ("third", "fourth"):
        write_config(project / ".cursor/mcp.json", {name: mock(name)})
        daemon.wait_for(f"{name}@webapp", probe_status="not_trusted")


def test_a_refused_folder_is_reported_with_the_program_to_allow(
    as_macos, home, start_daemon, monkeypatch
):
    project = home / "Documents/app"
    project.mkdir(parents=True)

    def scandir(path, real=os.scandir):
        if path == str(project):
            raise PermissionError(errno.EPERM, "Operation not permitted")
        return real(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        daemon = start_daemon(Roots(projects=(project,)))
        checks = {check.name: check for check in diagnostics.run_checks()}
    assert checks["health"].status == "problem"
    assert f"macOS does not let the daemon read {project}" in checks["health"].message
    assert psutil.Process().exe() in checks["health"].message
    assert "files in Documents, for which" in checks["privacy"].message
    assert psutil.Process().exe() in checks["privacy"].fix
    daemon.rescan()
    assert daemon.get("/api/status")["daemon"]["problems"] == []


def test_doctor_says_nothing_of_privacy_where_no_permission_is_needed(as_macos):
    assert "privacy" not in [check.name for check in diagnostics.run_checks()]


def test_a_link_into_a_protected_place_counts(home):
    (home / ".cursor").symlink_to("Library/Mobile Documents/dotfiles")
    paths = [home / ".cursor/mcp.json", home / "Desktop", home / "Documents-old/a"]
    assert protected_places(paths, home) == ["Desktop", "iCloud Drive"]
