"""Factory Droid. A tool runs unasked if its risk is within the autonomy level or a saved grant."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tooldexd.access.rules import (
    ASKS,
    Layers,
    hide_unlisted,
    rule_from_file,
    rules_from_list,
    setting,
)
from tooldexd.access.snapshot import Effect, Rule
from tooldexd.access.spec import AgentContext, Permissions, PermissionSpec
from tooldexd.clients.project_lists import projects_in_table
from tooldexd.clients.spec import ClientSpec
from tooldexd.discovery.dialect import (
    MILLISECONDS,
    SHELL_VARIABLES,
    ClientQuirk,
    Dialect,
    OAuthSpelling,
)
from tooldexd.discovery.loading import LOADED, ClientContext, LoadDecision, not_strict
from tooldexd.discovery.spec import STRICT_JSON, ConfigSpec, Evidence, File
from tooldexd.files.formats.values import FormatQuirk, table_at
from tooldexd.files.locations import HOME, PROJECT, Location
from tooldexd.model.entry import Entry

_FOLDER = HOME.moved_by("FACTORY_HOME_OVERRIDE") / ".factory"
_SERVERS = _FOLDER / "mcp.json"
_USER_SETTINGS = _FOLDER / "settings.json"
# Strongest first.
_SETTINGS = (
    PROJECT / ".factory/settings.local.json",
    PROJECT / ".factory/settings.json",
    _FOLDER / "settings.local.json",
    _USER_SETTINGS,
    Location("/etc/factory", "/Library/Application Support/Factory") / "settings.json",
)
_KEEP = (("sessionDefaultSettings",), ("mcpAutonomyOverrides",), ("mcpAutonomyUrlOverrides",))
_LEVELS = ("off", "low", "medium", "high")
_REFUSED = STRICT_JSON - {FormatQuirk.COMMENTS}


class _RiskLevel(NamedTuple):
    """A level of risk or autonomy, and the setting that gives it."""

    level: int
    text: str
    file: Path


def _load_decision(entry: Entry, context: ClientContext) -> LoadDecision:
    return not_strict("Factory Droid") if context.quirks(entry) & _REFUSED else LOADED


def _read(context: AgentContext) -> Permissions:
    layers = [(path, context.disk.table(path, *_KEEP)) for path in context.paths(*_SETTINGS)]
    path = context.path(_SERVERS)
    grants = [(path, table_at(context.disk.table(path), "persistentPermissions"))]
    rules: list[Rule] = []
    for entry in context.loaded:
        rules += rules_from_list(entry, "disabledTools", Effect.HIDE)
        rules += hide_unlisted(entry, "enabledTools") if entry.raw.get("enabledTools") else []
        named = [table_at(data, "mcpAutonomyOverrides", entry.name, "tools") for _, data in layers]
        named.append(table_at(grants[0][1], "tools", entry.name))
        for tool in (*dict.fromkeys(name for table in named for name in table), None):
            rules += _rule(entry, tool, layers, grants)
    return Permissions(rules, ASKS)


def _rule(entry: Entry, tool: str | None, layers: Layers, grants: Layers) -> Iterator[Rule]:
    """Yield the rule for one tool or, for None, for the rest of the server's."""
    limits = [
        _level("autonomyLevel", layers, "sessionDefaultSettings", "autonomyLevel"),
        _level("always allowed up to", grants, "tools", entry.name, tool or "", "impactLevel")
        or _level("always allowed up to", grants, "servers", entry.name, "impactLevel"),
    ]
    if not (limit := max(filter(None, limits), default=None)):
        return
    overrides = ("mcpAutonomyOverrides", entry.name)
    risk = _level("risk", layers, *overrides, "tools", tool or "") or _level(
        "risk", layers, *overrides, "defaultLevel"
    )
    if risk:
        effect = Effect.ALLOW if risk.level <= limit.level else Effect.ASK
    elif entry.declared.url and setting(layers, list, "mcpAutonomyUrlOverrides"):
        effect = Effect.UNKNOWN
    else:
        # A read-only tool is of low risk, and any other of high.
        effect = (Effect.ASK, *[Effect.ASK_UNLESS_READ_ONLY] * 2, Effect.ALLOW)[limit.level]
    text = f"{limit.text}, and {risk.text}" if risk else limit.text
    yield rule_from_file(effect, text, limit.file, [tool] if tool else None, server=entry.id)


def _level(label: str, layers: Layers, *keys: str) -> _RiskLevel | None:
    found = setting(layers, str, *keys)
    if found is None or found[1] not in _LEVELS:
        return None
    return _RiskLevel(_LEVELS.index(found[1]), f"{label}: {found[1]}", found[0])


_OAUTH = OAuthSpelling(
    client_id=("oauth.clientId",),
    client_secret=("oauth.clientSecret",),
    scopes=("oauth.scopes",),
    callback_port=("oauth.callbackPort",),
    issuer=("oauth.authorizationServerIssuer",),
    default_redirect_uri="http://127.0.0.1:54621/callback",
)

_CONFIG = ConfigSpec(
    family="droid",
    dialect=Dialect(
        "Factory Droid",
        variables=SHELL_VARIABLES,
        reads=("disabled",),
        timeouts={"connectTimeout": MILLISECONDS},
        quirks=(
            ClientQuirk.DEFAULT_IF_EMPTY,
            ClientQuirk.EXPANDS_VALUES_ONLY,
            ClientQuirk.URL_NEEDS_TYPE,
        ),
        oauth=(_OAUTH,),
    ),
    files=(File(_SERVERS), File(PROJECT / ".factory/mcp.json")),
    refuses=_REFUSED,
    load_decision=_load_decision,
    projects=projects_in_table(_USER_SETTINGS, "trustedFolders"),
    also_reads=((_USER_SETTINGS, "projects, and the autonomy level"),),
    checked=Evidence.FILES,
)

DROID = ClientSpec(_CONFIG, (PermissionSpec(_read, keeps_apart=True, walks_up=True),))
