"""Zed."""

from dataclasses import replace

from tooldexd.clients.project_lists import projects_in_database
from tooldexd.clients.spec import ClientSpec
from tooldexd.discovery.dialect import SECONDS, ClientQuirk, Dialect, OAuthSpelling
from tooldexd.discovery.loading import skipped
from tooldexd.discovery.spec import ConfigSpec, File
from tooldexd.files.disk import Disk
from tooldexd.files.locations import APP, PROJECT, Location, Override
from tooldexd.model.entry import Entry

# On macOS too it is ~/.config, but no variable moves it there.
_FOLDER = replace(APP, macos=None) / "zed"
_DATA = Location(
    "~/.local/share/zed",
    "~/Library/Application Support/Zed",
    (Override("XDG_DATA_HOME", "zed", on_macos=False),),
)
_DATABASE = _DATA / "db/0-stable/db.sqlite"
_LOCAL_WORKTREES = "SELECT absolute_path FROM trusted_worktrees WHERE host_name IS NULL"


def _adjust(entry: Entry, disk: Disk) -> Entry:
    if "settings" in entry.raw and not (entry.raw.get("command") or entry.raw.get("url")):
        return skipped(entry, "A Zed extension starts it, so its command is in no config file.")
    return entry


_OAUTH = OAuthSpelling(
    client_id=("oauth.client_id",),
    client_secret=("oauth.client_secret",),
    default_redirect_uri="http://127.0.0.1:27523/callback",
)

_CONFIG = ConfigSpec(
    family="zed",
    dialect=Dialect(
        "Zed",
        reads=("enabled",),
        timeouts={"timeout": SECONDS},
        quirks=(ClientQuirk.COMPOUND_COMMAND,),
        oauth=(_OAUTH,),
    ),
    keys=(("context_servers",),),
    files=(
        File(_FOLDER / "settings.json", beside=()),
        File(PROJECT / ".zed/settings.json", beside=()),
    ),
    projects=projects_in_database(_DATABASE, _LOCAL_WORKTREES),
    adjust=_adjust,
    also_reads=((_DATABASE, "projects"),),
)

ZED = ClientSpec(_CONFIG)
