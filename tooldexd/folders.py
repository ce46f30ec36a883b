"""Locates tooldexd's own files. It is cheap to import, since every command needs it."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tooldexd.model.errors import BadInput
from tooldexd.model.text import path_text

APP_NAME = "tooldexd"
SETTINGS_DIR_VARIABLE = "TOOLDEX_SETTINGS_DIR"
# These stand for the paths in a hint, until `fill_paths` puts those in.
ENV_FILE = "{env_file}"
SETTINGS_FILE = "{settings_file}"


@dataclass(frozen=True, slots=True)
class Folders:
    home: Path
    settings: Path
    state: Path

    @property
    def settings_file(self) -> Path:
        return self.settings / "config.toml"

    @property
    def env_file(self) -> Path:
        return self.settings / "env"

    @property
    def database(self) -> Path:
        return self.state / "tooldexd.db"

    @property
    def token_file(self) -> Path:
        return self.state / "token"

    @property
    def key_file(self) -> Path:
        return self.state / "digest.key"

    @property
    def daemon_file(self) -> Path:
        return self.state / "daemon.json"

    @property
    def hook_port_file(self) -> Path:
        return self.state / "hook.port"

    @property
    def lock_file(self) -> Path:
        return self.state / "daemon.lock"

    @property
    def oauth(self) -> Path:
        return self.state / "oauth"

    @property
    def guard_record(self) -> Path:
        return self.state / "guard.json"

    @property
    def backups(self) -> Path:
        return self.state / "backups"


def default_folders(environ: Mapping[str, str], platform: str = sys.platform) -> Folders:
    """Return the folders that the environment implies.

    A setting can still move the state folder.
    """
    home = Path(environ["HOME"]) if environ.get("HOME") else Path.home()

    def folder(own_variable: str, xdg_variable: str, xdg_default: str) -> Path:
        if own := environ.get(own_variable):
            return expand_home(own, home).absolute()
        # The XDG specification has relative values ignored.
        if (base := Path(environ.get(xdg_variable, ""))).is_absolute():
            return base / APP_NAME
        base = home / ("Library/Application Support" if platform == "darwin" else xdg_default)
        return base / APP_NAME

    return Folders(
        home=home,
        settings=folder(SETTINGS_DIR_VARIABLE, "XDG_CONFIG_HOME", ".config"),
        state=folder("TOOLDEX_STATE_DIR", "XDG_STATE_HOME", ".local/state"),
    )


def locate_folders(environ: Mapping[str, str]) -> Folders:
    """Return the folders in use, without the cost of loading all settings."""
    folders = default_folders(environ)
    if environ.get("TOOLDEX_STATE_DIR"):
        return folders
    moved = read_settings_file(folders).get("state_dir")
    if not isinstance(moved, str) or not moved:
        return folders
    return replace(folders, state=folders.settings / expand_home(moved, folders.home))


def folders_despite_errors(environ: Mapping[str, str]) -> Folders:
    """Return the folders in use, or the default ones if the settings file is broken."""
    try:
        return locate_folders(environ)
    except BadInput:
        return default_folders(environ)


def fill_paths(hint: str, environ: Mapping[str, str]) -> str:
    """Replace `ENV_FILE` and `SETTINGS_FILE` in a hint with the paths in use."""
    folders = default_folders(environ)
    hint = hint.replace(ENV_FILE, path_text(folders.env_file))
    return hint.replace(SETTINGS_FILE, path_text(folders.settings_file))


def setting_place(name: str, environ: Mapping[str, str]) -> str:
    """Name a setting and where to change it. Its variable, if set, hides the file's value."""
    variable = f"TOOLDEX_{name.upper()}"
    if variable in environ:
        return fill_paths(f"{variable} (in the environment or {ENV_FILE})", environ)
    return fill_paths(f"`{name}` in {SETTINGS_FILE}", environ)


def read_settings_file(folders: Folders) -> dict[str, Any]:
    path = folders.settings_file
    if not path.is_file():
        return {}
    import tomli

    try:
        return tomli.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8. Save it again in that encoding.") from None
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None


def expand_home(path: str, home: Path) -> Path:
    return home / path[2:] if path == "~" or path.startswith("~/") else Path(path)


def bundled(name: str) -> Path:
    """Locate a folder such as `migrations`: in the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    inside = package / "_data" / name
    return inside if inside.is_dir() else package.parent / name
