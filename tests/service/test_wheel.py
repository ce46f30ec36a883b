"""The templates as a user gets them, read by systemd's own parser."""

import os
import plistlib
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.needs import program

REPOSITORY = Path(__file__).parents[2]
# Taken before the stand-ins replace it.
REAL_PATH = os.environ.get("PATH", os.defpath)
ODD = 'it\'s 100%h "$HOME" é'


def run(*argv, **variables):
    ran = subprocess.run(argv, env=os.environ | variables, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, REPOSITORY)
    return next(folder.glob("*.whl"))


def printer(wheel, folder):
    """Installs the wheel there. Its dependencies are borrowed, so that no network is needed."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert (packages / "tooldexd/_data/systemd").is_dir()
    main = "from tooldexd.cli.tooldexctl import main; main()"
    return lambda manager, **variables: (
        run(python, "-c", main, "install", "--print", "--manager", manager, **variables).stdout
    )


@pytest.mark.skipif(sys.platform != "linux", reason="systemd is for Linux")
@pytest.mark.parametrize("name", ["a b 100%h", ODD])
def test_systemd_accepts_the_unit_of_an_installed_wheel(wheel, home, monkeypatch, name):
    unit = home / "tooldexd.service"
    unit.write_text(printer(wheel, home / name)("systemd", TOOLDEX_STATE_DIR=str(home / ODD)))
    monkeypatch.setenv("PATH", REAL_PATH)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    # Without --recursive-errors=no, a misspelt key is only a warning.
    verify = [program("systemd-analyze"), "--user", "verify", "--recursive-errors=no", unit]
    run(*verify)
    understood = run(*verify, SYSTEMD_LOG_LEVEL="debug").stdout
    assert f"Environment: TOOLDEX_STATE_DIR={home / ODD}\n" in understood
    assert re.search(r"Command Line: .*100%h.*/bin/python\" .* run --service", understood)
    for line in ("KillMode: mixed", "Restart: on-failure", "OOMPolicy: continue"):
        assert line in understood
    for line in ("MemoryDenyWriteExecute: no", "PrivateTmp: no", "ProtectHome: no"):
        assert line in understood


def test_the_property_list_of_an_installed_wheel_parses(wheel, home):
    agent = plistlib.loads(printer(wheel, home / ODD)("launchd").encode())
    assert agent["ProgramArguments"][0] == str(home / ODD / "bin/python")
