"""Kilo Code. It is made from OpenCode, and still reads the files of its older editor extension."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tooldexd.access.precedence import narrowest
from tooldexd.access.rules import ASKS
from tooldexd.access.spec import AgentContext, Permissions, PermissionSpec, UnusedFile
from tooldexd.access.tool_lists import ToolLists
from tooldexd.clients.opencode.config import (
    OAUTH,
    PROJECTS_QUERY,
    ConfigLayer,
    both_names,
    flattened,
)
from tooldexd.clients.opencode.rule_tables import RuleTables, prefix
from tooldexd.clients.project_lists import projects_in_database
from tooldexd.clients.spec import ClientSpec
from tooldexd.clients.vscode.editors import in_every_editor
from tooldexd.discovery.dialect import EDITOR_VARIABLES, MILLISECONDS, ClientQuirk, Dialect, Syntax
from tooldexd.discovery.loading import LOADED, ClientContext, LoadDecision
from tooldexd.discovery.projects import from_git_root
from tooldexd.discovery.spec import ConfigSpec, Evidence, File
from tooldexd.files.formats.values import deep_merged, table_at, text_at
from tooldexd.files.locations import HOME, PROJECT, XDG_CONFIG, XDG_DATA, Location
from tooldexd.model.entry import Entry, LoadStatus

_FOLDER = XDG_CONFIG / "kilo"
_NAMED_CONFIG = Location("").moved_by("KILO_CONFIG")
_MANAGED_FOLDER = Location("/etc/kilo", "/Library/Application Support/kilo")
_DATABASE = XDG_DATA / "kilo/kilo.db"
_NAMES = ("kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc")
_DOT_FOLDERS = ("kilocode", "kilo")
_EXTENSION_FILES = in_every_editor("kilocode.kilo-code/settings/mcp_settings.json")
_OLDER_PROJECT_FILES = (
    File(PROJECT / ".kilocode/mcp.json"),
    File(PROJECT / ".kilo/mcp.json", tag="mcp", rare=True),
)
_OLDER_TYPES = ("stdio", "sse", "streamable-http")

_HAS_A_VARIABLE = "it has `{env:...}`, which a project's file may have only in a server's `headers`"
_DROPPED = LoadDecision(LoadStatus.IGNORED, f"Kilo Code skips its file, because {_HAS_A_VARIABLE}.")


def _current_files() -> Iterator[File]:
    yield File(_FOLDER / "config.json", tag="config-json", beside=(), rare=True)
    yield File(_NAMED_CONFIG, tag="custom", beside=())
    # A project's own opencode.json is listed as OpenCode's.
    yield from both_names(PROJECT, "kilo", "config")
    dot_folders = ((top / f".{name}", name) for top in (PROJECT, HOME) for name in _DOT_FOLDERS)
    for folder, tag in ((_FOLDER, "config"), *dot_folders, (_MANAGED_FOLDER, "config")):
        yield from both_names(folder, "kilo", tag)
        yield from both_names(folder, "opencode", f"{tag}-opencode")


def _all_layers(context: ClientContext) -> Iterator[ConfigLayer]:
    """Yield the files of today's format, the weakest first."""
    user = context.path(_FOLDER)
    folders = from_git_root(context.disk, context.project) if context.project else []
    plain = [*(user / name for name in ("config.json", *_NAMES)), *context.paths(_NAMED_CONFIG)]
    yield ConfigLayer(plain, agents_in=user)
    yield ConfigLayer([folder / name for folder in folders for name in _NAMES])
    tops = (*folders, context.disk.machine.home)
    dot_folders = (top / f".{name}" for top in tops for name in _DOT_FOLDERS)
    for folder in (*dot_folders, context.path(_MANAGED_FOLDER)):
        yield ConfigLayer([folder / name for name in _NAMES], agents_in=folder)


def _layers(context: ClientContext) -> Iterator[ConfigLayer]:
    for layer in _all_layers(context):
        yield layer._replace(files=[p for p in layer.files if not _is_dropped(context, p)])


def _is_dropped(context: ClientContext, path: Path) -> bool:
    """Say whether it is a project's file with `{env:...}` outside the headers of a server."""
    folders = from_git_root(context.disk, context.project) if context.project else []
    if path.name not in _NAMES or not any(map(path.is_relative_to, folders)):
        return False
    data = context.disk.table(path)
    headers = [table_at(raw, "headers") for raw in table_at(data, "mcp").values()]
    return str(data).count("{env:") > str(headers).count("{env:")


def _server_layers(context: ClientContext, path: Path) -> Iterator[Path]:
    """Yield the older files and then today's. Of the editors' files it reads only one."""
    yield path if path.name == "mcp_settings.json" else context.path(_EXTENSION_FILES[0].where)
    yield from context.paths(*(file.where for file in _OLDER_PROJECT_FILES))
    yield from (file for layer in _layers(context) for file in layer.files)


def _merge(weaker: dict[str, Any], stronger: dict[str, Any]) -> dict[str, Any]:
    """Merge field by field, except that no credential follows a server to another target."""
    is_older_format = stronger.get("type") in _OLDER_TYPES or text_at(stronger, "command")
    if is_older_format:
        return stronger
    dropped = {"args"} if "command" in stronger else set()
    if stronger.get("url", weaker.get("url")) != weaker.get("url"):
        dropped |= {"headers", "oauth"}
    if {"command", "url"} <= weaker.keys() | stronger.keys():
        dropped = weaker.keys() - {"enabled", "timeout"}
    return deep_merged({k: v for k, v in weaker.items() if k not in dropped}, stronger)


def _load_decision(entry: Entry, context: ClientContext) -> LoadDecision:
    return _DROPPED if _is_dropped(context, entry.source_path) else LOADED


def _takes(entry: Entry) -> bool:
    """Say whether it reads the entry. A project's opencode.json counts as its own."""
    is_opencodes = entry.family == "opencode" and entry.source_path.parent == entry.project_path
    return entry.family == "kilo" or is_opencodes


def _read(context: AgentContext) -> Permissions:
    permissions = RuleTables(context.disk, "code", _layers(context)).permissions(context)
    files = (path for layer in _all_layers(context) for path in layer.files)
    dropped = (UnusedFile(path, _HAS_A_VARIABLE) for path in files if _is_dropped(context, path))
    return replace(permissions, skipped=[*permissions.skipped, *dropped])


def _of_the_extension(entries: Sequence[Entry]) -> list[Entry]:
    names = ("mcp.json", "mcp_settings.json")
    return narrowest(entry for entry in entries if entry.source_path.name in names)


_CONFIG = ConfigSpec(
    family="kilo",
    dialect=Dialect(
        "Kilo Code",
        variables=(Syntax.PLAIN_ENV, Syntax.PLAIN_FILE, *EDITOR_VARIABLES),
        reads=("environment", "enabled"),
        types=("local", "remote", *_OLDER_TYPES),
        timeouts={"timeout": MILLISECONDS},
        quirks=(ClientQuirk.COMPOUND_COMMAND, ClientQuirk.URL_NEEDS_TYPE),
        oauth=(OAUTH,),
    ),
    files=(
        *_EXTENSION_FILES,
        *_OLDER_PROJECT_FILES,
        *(replace(file, keys=(("mcp",),)) for file in _current_files()),
    ),
    rewrite=flattened,
    layers=_server_layers,
    merge=_merge,
    load_decision=_load_decision,
    projects=projects_in_database(_DATABASE, PROJECTS_QUERY),
    takes=_takes,
    also_reads=((_DATABASE, "projects"),),
    checked=Evidence.FILES,
)
_CURRENT = PermissionSpec(
    _read, precedence=narrowest, prefix=prefix, cleans_names=True, walks_up=True, signs=(_FOLDER,)
)
_OLDER_EXTENSION = PermissionSpec(
    ToolLists(hides="disabledTools", allows="alwaysAllow", fallback=ASKS),
    id="kilo_extension",
    title="Kilo Code's older extension",
    precedence=_of_the_extension,
    keeps_apart=True,
    variant=lambda tag: tag if tag in (file.tag for file in _EXTENSION_FILES[1:]) else "",
    signs=tuple(file.where for file in _EXTENSION_FILES),
)

KILO = ClientSpec(_CONFIG, (_CURRENT, _OLDER_EXTENSION))
