"""Adds what the invented developer does besides editing configs: the guard, a lock and calls."""

import json
import os
import shutil
import sysconfig
from datetime import timedelta
from pathlib import Path

from tooldexd.clients.registry import GUARDS
from tooldexd.demo.sample_configs import WEBAPP_PROJECT
from tooldexd.demo.sandbox import DemoSandbox
from tooldexd.engine.actions.blocks import block, record_held_call
from tooldexd.engine.actions.repository_scan import RepositoryScanner
from tooldexd.engine.context import Context
from tooldexd.guard.command import HookCommand
from tooldexd.guard.installation import Installer
from tooldexd.lock.files import write_lock
from tooldexd.lock.repository import open_repository
from tooldexd.lock.update import Decisions, next_lock
from tooldexd.model.guard import Hold
from tooldexd.model.when import utc_now
from tooldexd.settings import Setup

# Claude Code's calls of each tool, one every ten hours. It never calls the notes server.
_CALLS = {
    "files__read_file": 64,
    "files__find_files": 23,
    "files__write_file": 9,
    "tracker__search_issues": 31,
    "tracker__get_issue": 18,
    "deploy__list_releases": 5,
}


async def use_guard(context: Context) -> None:
    """Install the guard in three clients, have it hold a call, and block the poisoned tool."""
    setup = context.setup
    search_path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    program = Path(shutil.which("tooldexctl", path=search_path) or "tooldexctl")
    installer = Installer(setup.machine(), setup.folders)
    for client in ("claude_code", "cursor", "gemini"):
        command = HookCommand(program, client, setup.folders.state)
        installer.write([installer.plan_install(GUARDS[client].hooks, command)])
    tracker = "claude_code_user:tracker"
    await record_held_call(context, "Claude Code", tracker, "close_issue_by_id", Hold.SECURITY)
    await block(context, "weather", "get_forecast")


async def lock_webapp(setup: Setup) -> None:
    home = setup.folders.home
    repository = open_repository(home / WEBAPP_PROJECT, home)
    scan = await RepositoryScanner(setup, repository).probe({}, ())
    write_lock(repository.root, next_lock({}, scan, {}, Decisions()))


def write_calls(sandbox: DemoSandbox) -> None:
    """Write a transcript of Claude Code's, from which `usage` counts."""
    records = [
        {
            "cwd": str(sandbox.home / WEBAPP_PROJECT),
            "timestamp": (utc_now() - timedelta(hours=10 * number)).isoformat(),
            "message": {"content": [{"type": "tool_use", "name": f"mcp__{tool}"}]},
        }
        for number in range(max(_CALLS.values()), 0, -1)
        for tool, count in _CALLS.items()
        if number <= count
    ]
    lines = "".join(f"{json.dumps(each)}\n" for each in records)
    sandbox.write(".claude/projects/webapp/session.jsonl", lines)
