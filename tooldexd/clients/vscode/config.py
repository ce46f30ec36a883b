"""Where VS Code keeps its servers, and which of them it loads."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tooldexd.clients.claude_code.servers import is_shared, is_shared_in_a_project
from tooldexd.clients.vscode.editors import EDITORS, folders_of, opened, workspaces
from tooldexd.clients.vscode.settings import EDITIONS, MCP_ACCESS, read_settings
from tooldexd.discovery.builder import DiscoveryBuilder
from tooldexd.discovery.config_files import read_file
from tooldexd.discovery.dialect import EDITOR_VARIABLES, ClientQuirk, Dialect, OAuthSpelling
from tooldexd.discovery.loading import LOADED, SWITCHED_OFF, ClientContext, LoadDecision, skipped
from tooldexd.discovery.place import Place
from tooldexd.discovery.projects import local_path
from tooldexd.discovery.spec import ConfigSpec, File
from tooldexd.files.databases import stored_json
from tooldexd.files.disk import Disk
from tooldexd.files.formats.values import list_at
from tooldexd.files.locations import HOME, PROJECT, Location
from tooldexd.model.entry import Entry, LoadStatus, Scope, project_label

_WORKSPACES = tuple(folder / "workspaceStorage" for folder in EDITIONS.values())
_IN_SETTINGS = (("mcp", "servers"), ("mcp.servers",))
_IN_CONTAINER = (("customizations", "vscode", "mcp", "servers"),)
_WORKSPACE_FILE = File(Location(""), keys=(("settings", "mcp", "servers"),), beside=(), rare=True)
# The database also holds secrets, so nothing but this key is selected.
_SWITCHES = "SELECT value FROM ItemTable WHERE key = 'mcp.enablement'"
_NO_ACCESS = LoadDecision(LoadStatus.BLOCKED, f"`{MCP_ACCESS}` is `none` in VS Code's settings.")


def _user_files() -> Iterator[File]:
    for tag, folder in EDITIONS.items():
        prefix = f"{tag}-" if tag else ""
        yield File(folder / "mcp.json", tag=tag or None, rare=bool(tag))
        yield File(folder / "profiles", each="*/mcp.json", tag=f"{prefix}profile")
        yield File(
            folder / "settings.json",
            tag=f"{prefix}settings",
            keys=_IN_SETTINGS,
            beside=(),
            rare=True,
        )
    yield File(HOME / ".vscode-server/data/User/mcp.json", tag="server", rare=True)


def _workspace_folders(disk: Disk) -> dict[Path | None, list[Path]]:
    """Find where each project's state is kept."""
    folders: dict[Path | None, list[Path]] = {}
    for written, record in workspaces(*_WORKSPACES)(disk):
        if path := local_path(written):
            folders.setdefault(disk.folder(path), []).append(record.parent)
    return folders


def _container_files() -> Iterator[File]:
    declare = partial(File, keys=_IN_CONTAINER, beside=(), rare=True)
    yield declare(PROJECT / ".devcontainer/devcontainer.json", tag="container")
    yield declare(PROJECT / ".devcontainer.json", tag="root-container")
    yield declare(PROJECT / ".devcontainer", each="*/devcontainer.json", tag="container")


def _read_workspace_files(builder: DiscoveryBuilder, config: ConfigSpec) -> None:
    """Add the servers of each .code-workspace file, as entries of its first folder."""
    disk = builder.disk
    for file, records in disk.once(_workspace_records).items():
        folders = (disk.folder(folder) for folder in folders_of(disk, file))
        project = next((folder for folder in folders if folder in builder.projects), file.parent)
        place = Place(
            "vscode_workspace",
            config.family,
            Scope.PROJECT,
            file,
            project,
            tag=project_label(file),
            # Such a server belongs to none of the folders.
            folder=disk.machine.home,
            depends_on=frozenset(records),
        )
        read_file(builder, config, _WORKSPACE_FILE, place)


def _workspace_records(disk: Disk) -> dict[Path, list[Path]]:
    records: dict[Path, list[Path]] = {}
    for record, _, file in opened(disk, *_WORKSPACES):
        if file:
            records.setdefault(file, []).append(record)
    return records


def _is_for_a_container(entry: Entry) -> bool:
    return entry.source_path.name.endswith("devcontainer.json")


def _adjust(entry: Entry, disk: Disk) -> Entry:
    if _is_for_a_container(entry):
        return skipped(entry, "It runs inside a dev container, so it is never started here.")
    return entry


def _takes(entry: Entry) -> bool:
    return entry.family == "vscode" or is_shared_in_a_project(entry)


def _load_decision(entry: Entry, context: ClientContext) -> LoadDecision:
    if _is_for_a_container(entry):
        return LoadDecision(LoadStatus.IGNORED)
    disk = context.disk
    editions = _editions_of(entry, context)
    if editions and all(read_settings(disk, e)[1].get(MCP_ACCESS) == "none" for e in editions):
        return _NO_ACCESS
    return SWITCHED_OFF if not is_shared(entry) and _is_switched_off(entry, disk) else LOADED


def _editions_of(entry: Entry, context: ClientContext) -> list[str]:
    """List the editions whose settings count. A profile may have settings of its own."""
    if context.variant is not None:
        return [context.variant] if context.variant in EDITIONS else []
    folders = {edition: context.path(folder) for edition, folder in EDITIONS.items()}
    if entry.project_path:
        return [edition for edition, folder in folders.items() if context.disk.exists(folder)]
    return [edition for edition, folder in folders.items() if folder == entry.source_path.parent]


def _is_switched_off(entry: Entry, disk: Disk) -> bool:
    if entry.client == "vscode_workspace":
        switch = f"mcp.config.workspace.{entry.name}"
        with disk.consulting():
            folders = [
                each.parent for each in disk.once(_workspace_records).get(entry.source_path, [])
            ]
    elif entry.project_path:
        switch = f"mcp.config.ws0.{entry.name}"
        # The entry does not depend on the records of all other workspaces.
        with disk.consulting():
            folders = disk.once(_workspace_folders).get(entry.project_path, [])
    else:
        switch = f"mcp.config.usrlocal.{entry.name}"
        folders = [entry.source_path.parent / "globalStorage"]
    return any(
        [switch, False] in list_at(stored_json(value))
        for folder in folders
        for (value,) in disk.rows(folder / "state.vscdb", _SWITCHES).data or ()
    )


# It keeps the secret in its secret storage, which tooldexd never reads.
_OAUTH = OAuthSpelling(
    client_id=("oauth.clientId",),
    default_redirect_uri="http://127.0.0.1:33418/",
)

CONFIG = ConfigSpec(
    family="vscode",
    dialect=Dialect(
        "VS Code",
        variables=EDITOR_VARIABLES,
        reads=("cwd", "envFile"),
        quirks=(ClientQuirk.EXPANDS_TILDE, ClientQuirk.APPENDS_PATH, ClientQuirk.TAKES_NUMBERS),
        oauth=(_OAUTH,),
    ),
    keys=(("servers",),),
    files=(*_user_files(), File(PROJECT / ".vscode/mcp.json"), *_container_files()),
    projects=workspaces(*_WORKSPACES),
    takes=_takes,
    load_decision=_load_decision,
    adjust=_adjust,
    more=_read_workspace_files,
    also_reads=(
        (
            EDITORS["vscode"] / "workspaceStorage",
            "projects and off switches, and the `.code-workspace` files whose servers are "
            "`vscode_workspace`, in each edition",
        ),
        (EDITORS["vscode"] / "globalStorage/state.vscdb", "off switches, in each profile"),
    ),
)
