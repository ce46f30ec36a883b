"""Pi. It has no prompt, so every tool that is not hidden runs unasked."""

import re
from collections.abc import Iterator
from typing import Any

from tooldexd.access.patterns import has_wildcard
from tooldexd.access.rules import RUNS, rule_from_file
from tooldexd.access.snapshot import Effect, Match, Rule
from tooldexd.access.spec import AgentContext, Permissions, PermissionSpec
from tooldexd.clients.project_lists import projects_in_table
from tooldexd.clients.spec import ClientSpec
from tooldexd.discovery.dialect import SECONDS, ClientQuirk, Dialect, OAuthSpelling, Syntax
from tooldexd.discovery.loading import (
    LOADED,
    ClientContext,
    LoadDecision,
    folder_trust,
    not_strict,
    skipped,
)
from tooldexd.discovery.spec import STRICT_JSON, ConfigSpec, Evidence, File
from tooldexd.files.disk import Disk
from tooldexd.files.formats.values import FormatQuirk, table_at
from tooldexd.files.locations import HOME, PROJECT
from tooldexd.model.entry import Entry
from tooldexd.model.login import ClientField
from tooldexd.model.status import Transport

_FOLDER = (HOME / ".pi/agent").moved_by("PI_CODING_AGENT_DIR")
_SERVERS = (_FOLDER / "mcp.json", PROJECT / ".pi/mcp.json")
_TRUST = _FOLDER / "trust.json"
_SETTINGS = _FOLDER / "settings.json"
_REFUSED = STRICT_JSON - {FormatQuirk.BOM}


def _merge(users: dict[str, Any], projects: dict[str, Any]) -> dict[str, Any]:
    """Take the project's entry whole or, if it names no target, only what it may change."""
    if projects.keys() & {"command", "url", "type"}:
        return projects
    return users | {
        k: projects[k] for k in ("enabled", "exposure", "toolExposure") if k in projects
    }


def _adjust(entry: Entry, disk: Disk) -> Entry:
    values = (*entry.declared.env.values(), *entry.declared.headers.values())
    if any(value.startswith("!") for value in values):
        return skipped(entry, "Pi runs a value that starts with `!` in a shell. tooldexd does not.")
    return entry


def _load_decision(entry: Entry, context: ClientContext) -> LoadDecision:
    if context.quirks(entry) & _REFUSED:
        return not_strict("Pi")
    return folder_trust("Pi", trusted=_is_trusted(context)) if entry.project_path else LOADED


def _is_trusted(context: ClientContext) -> bool:
    """Say whether Pi trusts the project. The nearest folder that is on record decides."""
    disk, project = context.disk, context.project
    records = disk.table(disk.path(_TRUST))
    for folder in (project, *project.parents) if project else ():
        if isinstance(trusted := records.get(str(folder)), bool):
            return trusted
    settings = disk.table(disk.path(_SETTINGS), ("defaultProjectTrust",))
    return settings.get("defaultProjectTrust") == "always"


def _read(context: AgentContext) -> Permissions:
    return Permissions([rule for entry in context.loaded for rule in _exposure_rules(entry)], RUNS)


def _exposure_rules(entry: Entry) -> Iterator[Rule]:
    """Yield the rules for exact names, then for patterns, then for the whole server."""

    def rule(key: str, exposure: object, names: list[str] | None) -> Rule:
        effect = Effect.HIDE if exposure == "hidden" else Effect.ALLOW
        text, path = f"{key}: {exposure}", entry.source_path
        return rule_from_file(effect, text, path, names, server=entry.id, match=Match.GLOB)

    table = table_at(entry.raw, "toolExposure")
    for name in sorted(table, key=has_wildcard):
        yield rule(f"toolExposure.{name}", table[name], [name])
    if "exposure" in entry.raw:
        yield rule("exposure", entry.raw["exposure"], None)


_OAUTH = OAuthSpelling(
    client_id=("oauth.clientId",),
    client_secret=("oauth.clientSecret",),
    scopes=("oauth.scope",),
    callback_port=("oauth.callbackPort",),
    redirect_uri=("oauth.callbackUrl",),
    default_redirect_uri="http://127.0.0.1:0/callback",
    expands=(ClientField.CLIENT_SECRET,),
    runs_secret=True,
)

_CONFIG = ConfigSpec(
    family="pi",
    dialect=Dialect(
        "Pi",
        variables=(Syntax.BRACED, Syntax.BARE),
        reads=("cwd", "enabled"),
        types=("stdio", "http", "streamable-http"),
        untyped_url=Transport.HTTP,
        timeouts={"timeout": SECONDS},
        quirks=(ClientQuirk.EXPANDS_TILDE, ClientQuirk.EXPANDS_VALUES_ONLY),
        oauth=(_OAUTH,),
    ),
    files=tuple(map(File, _SERVERS)),
    refuses=_REFUSED,
    layers=lambda context, _: context.paths(*_SERVERS),
    merge=_merge,
    projects=projects_in_table(_TRUST),
    load_decision=_load_decision,
    adjust=_adjust,
    also_reads=((_TRUST, "projects and their trust"), (_SETTINGS, "the default trust")),
    checked=Evidence.FILES,
)
_PERMISSIONS = PermissionSpec(
    _read,
    prefix=lambda server: f"mcp__{re.sub(r'[^A-Za-z0-9_]', '_', server)}__",
    cleans_names=True,
)

PI = ClientSpec(_CONFIG, (_PERMISSIONS,))
