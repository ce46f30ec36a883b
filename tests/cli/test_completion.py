import os
import subprocess

import pytest

from tests.support.daemons import BIN, command, write_config

# As bash calls it: with the line so far, and the part of the last word that it will replace.
IN_BASH = """
eval "$(tooldexctl completion bash)"
COMP_LINE=$1 COMP_POINT=${#1}
_tooldexctl tooldexctl "$2"
echo "${COMPREPLY[*]}"
"""


def offered(line, word):
    env = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    argv = ["bash", "-c", IN_BASH, "bash", line]
    done = subprocess.run([*argv, word], env=env, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout.split()


def test_bash_completes_commands_and_is_silent_without_a_daemon():
    assert offered("tooldexctl hi", "hi") == ["history"]
    assert offered("tooldexctl show ", "") == []


def test_bash_completes_names_and_ids_but_none_that_it_could_run(home, notes, start_daemon):
    write_config(home / ".claude.json", {"notes": notes, "$(touch x)": notes, "twice": notes})
    write_config(home / ".cursor/mcp.json", {"twice": notes})
    start_daemon()
    assert offered("tooldexctl show ", "") == [
        "claude_code_user:twice",
        "cursor_user:twice",
        "notes",
    ]
    assert offered("tooldexctl diff notes claude_code_user:n", "n") == ["notes"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_the_other_shells_get_a_script_and_the_names(daemon, shell):
    assert f"complete_{shell}" in command("tooldexctl", "completion", shell).stdout
    asking = {
        "_TOOLDEXCTL_COMPLETE": f"complete_{shell}",
        "_TYPER_COMPLETE_ARGS": "tooldexctl rescan no",
        "_TYPER_COMPLETE_FISH_ACTION": "get-args",
    }
    assert "notes" in command("tooldexctl", env={**os.environ, **asking}).stdout
