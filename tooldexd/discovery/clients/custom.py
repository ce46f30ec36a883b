"""Files given with `--config`, in any client's shape."""

from collections.abc import Iterable
from pathlib import Path

from tooldexd.discovery.client import Client, File
from tooldexd.discovery.config_files import read_file
from tooldexd.discovery.dialect import ANY_DIALECT
from tooldexd.discovery.locations import Location
from tooldexd.discovery.place import Place
from tooldexd.discovery.reading import Reading
from tooldexd.model.entry import Scope, project_label

CUSTOM = Client(
    family="custom",
    dialect=ANY_DIALECT,
    keys=(("mcpServers",), ("servers",), ("mcp_servers",), ("context_servers",)),
    takes_lists=True,
)
_ANY_FILE = File(Location(""), any_key=True)
# A file in one of these speaks of the folder above.
_SETTINGS_FOLDERS = (
    ".vscode",
    ".cursor",
    ".codex",
    ".gemini",
    ".claude",
    ".agents",
    ".roo",
    ".zed",
)


def read_custom_files(reading: Reading, paths: Iterable[Path]) -> None:
    """The first file is the main one. The ids of the others end in their file's label."""
    home = reading.disk.machine.home
    for position, path in enumerate(dict.fromkeys(home / path for path in paths)):
        folder = path.parent.parent if path.parent.name in _SETTINGS_FOLDERS else path.parent
        tag = project_label(path) if position else None
        place = Place("custom", "custom", Scope.CUSTOM, path, tag=tag, folder=folder)
        read_file(reading, CUSTOM, _ANY_FILE, place)
