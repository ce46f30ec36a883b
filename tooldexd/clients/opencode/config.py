"""Where OpenCode keeps its servers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tooldexd.clients.project_lists import projects_in_database
from tooldexd.discovery.dialect import MILLISECONDS, ClientQuirk, Dialect, OAuthSpelling, Syntax
from tooldexd.discovery.loading import LOADED, ClientContext, LoadDecision
from tooldexd.discovery.projects import above, from_git_root
from tooldexd.discovery.spec import ConfigSpec, Evidence, File
from tooldexd.files.formats.values import table_at
from tooldexd.files.locations import HOME, PROJECT, XDG_CONFIG, XDG_DATA, Location
from tooldexd.model.entry import Entry, LoadStatus

FOLDER = XDG_CONFIG / "opencode"
NAMED_CONFIG = Location("").moved_by("OPENCODE_CONFIG")
PROJECT_FOLDER = PROJECT / ".opencode"
HOME_FOLDER = HOME / ".opencode"
NAMED_FOLDER = Location("").moved_by("OPENCODE_CONFIG_DIR")
MANAGED_FOLDER = Location("/etc/opencode", "/Library/Application Support/opencode")
NAMES = ("opencode.json", "opencode.jsonc")
_DATABASE = XDG_DATA / "opencode/opencode.db"

PROJECTS_QUERY = "SELECT worktree FROM project"
_NEEDS_NO_APPROVAL = LoadDecision(LoadStatus.APPROVED, "OpenCode asks for none")


class ConfigLayer(NamedTuple):
    files: list[Path]
    # The folder whose Markdown agents are read after those files.
    agents_in: Path | None = None


def flattened(servers: dict[str, Any]) -> dict[str, Any]:
    """Bring the newer layout, with `mcp.servers` and `disabled`, into the older one."""
    nested = table_at(servers, "servers")
    if any(not isinstance(nested.get(key, {}), dict) for key in ("type", "enabled")):
        nested = {}
    elif isinstance(servers.get("servers"), dict):
        servers = {name: raw for name, raw in servers.items() if name not in ("servers", "timeout")}
    from_nested = {
        name: _with_enabled({"disabled": False} | raw) if isinstance(raw, dict) else raw
        for name, raw in nested.items()
        # One that only says `disabled` is incomplete, and the client drops it.
        if not (isinstance(raw, dict) and raw.keys() == {"disabled"})
    }
    return from_nested | {name: _with_enabled(raw) for name, raw in servers.items()}


def _with_enabled(raw: Any) -> Any:
    """Turn `disabled` into `enabled`, which wins where an entry has both."""
    if not isinstance(raw, dict) or not isinstance(raw.get("disabled"), bool):
        return raw
    return {"enabled": not raw["disabled"]} | {k: v for k, v in raw.items() if k != "disabled"}


def _load_decision(entry: Entry, context: ClientContext) -> LoadDecision:
    return _NEEDS_NO_APPROVAL if entry.project_path else LOADED


def both_names(
    folder: Location, stem: str, tag: str | None, *, rare: bool = True
) -> Iterator[File]:
    """Yield the .json and the .jsonc file of one name."""
    yield File(folder / f"{stem}.json", tag=tag, beside=(), rare=rare)
    jsonc_tag = f"{tag}-jsonc" if tag else "jsonc"
    yield File(folder / f"{stem}.jsonc", tag=jsonc_tag, beside=(), rare=True)


def project_folders(context: ClientContext) -> list[Path]:
    """List the folders down to the project, from its repository's root or else from home."""
    disk, project = context.disk, context.project
    if project is None:
        return []
    folders = from_git_root(disk, project)
    return folders if disk.exists(folders[0] / ".git") else [*above(disk, project)[::-1], project]


def layers(context: ClientContext) -> Iterator[ConfigLayer]:
    """Yield what it reads, the weakest first. Servers and rules are merged in this order."""
    user, folders = context.path(FOLDER), project_folders(context)
    plain = [
        *(user / name for name in ("config.json", *NAMES)),
        *context.paths(NAMED_CONFIG),
        *(folder / name for folder in folders for name in NAMES),
    ]
    yield ConfigLayer(plain, agents_in=user)
    # Here the root's folder beats a subfolder's, and the one at home beats both.
    own = (context.disk.path(PROJECT_FOLDER, folder) for folder in reversed(folders))
    for folder in dict.fromkeys([*own, *context.paths(HOME_FOLDER, NAMED_FOLDER)]):
        yield ConfigLayer([folder / name for name in NAMES], agents_in=folder)
    yield ConfigLayer([context.path(MANAGED_FOLDER) / name for name in NAMES])


# The names with an underscore are those of its newer layout.
OAUTH = OAuthSpelling(
    client_id=("oauth.clientId", "oauth.client_id"),
    client_secret=("oauth.clientSecret", "oauth.client_secret"),
    scopes=("oauth.scope",),
    callback_port=("oauth.callbackPort", "oauth.callback_port"),
    redirect_uri=("oauth.redirectUri", "oauth.redirect_uri"),
    default_redirect_uri="http://127.0.0.1:19876/mcp/oauth/callback",
)

CONFIG = ConfigSpec(
    family="opencode",
    dialect=Dialect(
        "OpenCode",
        variables=(Syntax.PLAIN_ENV, Syntax.PLAIN_FILE),
        reads=("environment", "cwd", "enabled"),
        ignores=("env",),
        types=("local", "remote"),
        timeouts={"timeout": MILLISECONDS},
        quirks=(
            ClientQuirk.COMPOUND_COMMAND,
            ClientQuirk.URL_NEEDS_TYPE,
            ClientQuirk.ALL_OR_NOTHING,
        ),
        oauth=(OAUTH,),
    ),
    keys=(("mcp",),),
    rewrite=flattened,
    layers=lambda context, _: (path for layer in layers(context) for path in layer.files),
    files=(
        File(FOLDER / "config.json", tag="config", beside=(), rare=True),
        *both_names(FOLDER, "opencode", None, rare=False),
        File(NAMED_CONFIG, tag="custom", beside=()),
        *both_names(PROJECT, "opencode", None, rare=False),
        *both_names(PROJECT_FOLDER, "opencode", "folder"),
        *both_names(HOME_FOLDER, "opencode", "home"),
        *both_names(NAMED_FOLDER, "opencode", "custom-folder"),
        *both_names(MANAGED_FOLDER, "opencode", None),
    ),
    projects=projects_in_database(_DATABASE, PROJECTS_QUERY),
    load_decision=_load_decision,
    also_reads=((_DATABASE, "projects"),),
    checked=Evidence.CLIENT,
)
