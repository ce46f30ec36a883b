"""Where Gemini CLI keeps its servers, and which of them it loads."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tooldexd.access.rules import Layers
from tooldexd.clients.gemini.policy_files import ADMIN_POLICIES, USER_POLICIES
from tooldexd.clients.gemini.settings import (
    FOLDER,
    PROJECT_SETTINGS,
    SWITCHES,
    SYSTEM_DEFAULTS,
    SYSTEM_SETTINGS,
    TRUST,
    USER_SETTINGS,
    read_settings,
)
from tooldexd.clients.project_lists import projects_in_table
from tooldexd.discovery.builder import DiscoveryBuilder
from tooldexd.discovery.config_files import read_file
from tooldexd.discovery.dialect import (
    MILLISECONDS,
    SHELL_VARIABLES,
    ClientQuirk,
    Dialect,
    OAuthSpelling,
    Syntax,
)
from tooldexd.discovery.loading import (
    LOADED,
    SWITCHED_OFF,
    ClientContext,
    LoadDecision,
    folder_trust,
)
from tooldexd.discovery.place import Place
from tooldexd.discovery.projects import local_path
from tooldexd.discovery.spec import STRICT_JSON, ConfigSpec, Evidence, File
from tooldexd.files.formats.values import FormatQuirk, dig, list_at, strings_at, text_at
from tooldexd.model.entry import Entry, LoadStatus, Scope
from tooldexd.model.text import path_text

_PROJECTS = FOLDER / "projects.json"
_EXTENSIONS = FOLDER / "extensions"
_FILTERED_OUT = LoadDecision(LoadStatus.BLOCKED, "`mcp.allowed` or `mcp.excluded` rules it out.")


def _load_decision(entry: Entry, context: ClientContext) -> LoadDecision:
    settings = read_settings(context)
    if not _passes_filters(entry.name, settings.layers):
        return _FILTERED_OUT
    if any(
        dig(settings.switches, name, "enabled") is False
        for name in (entry.name, entry.name.lower())
    ):
        return SWITCHED_OFF
    if settings.trusted is None:
        return LOADED
    # In an untrusted folder it starts no server at all, not even the user's.
    return folder_trust("Gemini CLI", trusted=settings.trusted)


def _passes_filters(name: str, layers: Layers) -> bool:
    if any(name in strings_at(data, "mcp", "excluded") for _, data in layers):
        return False
    lists = [
        strings_at(data, "mcp", "allowed")
        for _, data in layers
        if isinstance(dig(data, "mcp", "allowed"), list)
    ]
    # What is on every list is allowed. If nothing is, the client takes that for no restriction.
    on_all = [
        item
        for item in (lists[-1] if lists else ())
        if all(item.lower() in map(str.lower, other) for other in lists)
    ]
    return not on_all or name in on_all


def _extensions(builder: DiscoveryBuilder, client: ConfigSpec) -> None:
    disk, dialect = builder.disk, client.dialect
    client = replace(
        client, dialect=replace(dialect, variables=(*dialect.variables, Syntax.EDITOR))
    )
    switches = disk.path(_EXTENSIONS) / "extension-enablement.json"
    for folder in filter(disk.folder, disk.children(disk.path(_EXTENSIONS))):
        install = disk.read(
            folder / ".gemini-extension-install.json", keep=(("type",), ("source",))
        )
        is_link = dig(install.data, "type") == "link"
        linked = local_path(text_at(install.data, "source")) if is_link else None
        manifest = (linked or folder) / "gemini-extension.json"
        rules = list_at(disk.data(switches), folder.name, "overrides")
        place = Place(
            "gemini_extension",
            client.family,
            Scope.PLUGIN,
            manifest,
            tag=path_text(folder.name),
            needs_trust=bool(linked and builder.project_around(manifest)),
            disabled=_is_off_in(disk.machine.home, rules),
            variables={"extensionPath": str(manifest.parent)},
            depends_on=frozenset({switches, install.path}),
        )
        read_file(builder, client, File(_EXTENSIONS, beside=(), rare=True), place)


def _is_off_in(folder: Path, rules: list[Any]) -> bool:
    """Apply the last rule that covers the folder. `!` switches off, `*` takes in subfolders."""
    for rule in map(str, reversed(rules)):
        base = Path(rule.removeprefix("!").removesuffix("*"))
        if folder == base or (rule.endswith("*") and folder.is_relative_to(base)):
            return rule.startswith("!")
    return False


_OAUTH = OAuthSpelling(
    client_id=("oauth.clientId",),
    client_secret=("oauth.clientSecret",),
    scopes=("oauth.scopes",),
    redirect_uri=("oauth.redirectUri",),
    issuer=("oauth.issuer",),
    default_redirect_uri="http://localhost:0/oauth/callback",
    port_variable="OAUTH_CALLBACK_PORT",
)

CONFIG = ConfigSpec(
    family="gemini",
    dialect=Dialect(
        "Gemini CLI",
        variables=(*SHELL_VARIABLES, Syntax.BARE),
        reads=("cwd", "httpUrl"),
        types=("stdio", "http", "sse"),
        timeouts={"timeout": MILLISECONDS},
        quirks=(ClientQuirk.DEFAULT_IF_EMPTY,),
        oauth=(_OAUTH,),
    ),
    files=(
        File(SYSTEM_DEFAULTS, client="gemini_system", beside=(), rare=True),
        File(USER_SETTINGS, beside=()),
        File(PROJECT_SETTINGS, beside=()),
        File(SYSTEM_SETTINGS, beside=(), rare=True),
    ),
    refuses=STRICT_JSON - {FormatQuirk.COMMENTS},
    projects=projects_in_table(_PROJECTS, "projects"),
    load_decision=_load_decision,
    more=_extensions,
    also_reads=(
        (_EXTENSIONS, "extensions, as `gemini_extension`"),
        (SWITCHES, "off switches"),
        (_PROJECTS, "projects"),
        (TRUST, "their trust"),
        (USER_POLICIES, "policies"),
        (ADMIN_POLICIES, "policies"),
    ),
    checked=Evidence.CLIENT,
)
