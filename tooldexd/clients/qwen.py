"""Qwen Code. Its files are laid out as Gemini CLI's, and its rules are like Claude Code's."""

from collections.abc import Iterator, Sequence

from tooldexd.access.patterns import cleaned, could_match, glob_matches
from tooldexd.access.rules import Layers, rule_from_file, setting
from tooldexd.access.snapshot import Effect, Match, Rule
from tooldexd.access.spec import AgentContext, Permissions, PermissionSpec
from tooldexd.clients.claude_code.servers import is_shared, is_shared_in_a_project
from tooldexd.clients.gemini.permissions import entry_lists, precedence
from tooldexd.clients.gemini.settings import trust_rule
from tooldexd.clients.project_lists import projects_in_table
from tooldexd.clients.spec import ClientSpec
from tooldexd.discovery.dialect import MILLISECONDS, ClientQuirk, Dialect, OAuthSpelling, Syntax
from tooldexd.discovery.loading import LOADED, ClientContext, LoadDecision, folder_trust
from tooldexd.discovery.spec import ConfigSpec, Evidence, File
from tooldexd.files.formats.values import strings_at, text_at
from tooldexd.files.locations import HOME, PROJECT, Location
from tooldexd.model.entry import Entry, LoadStatus
from tooldexd.model.status import Transport

_FOLDER = (HOME / ".qwen").moved_by("QWEN_HOME")
_SYSTEM = Location("/etc/qwen-code", "/Library/Application Support/QwenCode")
_SYSTEM_SETTINGS = (_SYSTEM / "settings.json").moved_by("QWEN_CODE_SYSTEM_SETTINGS_PATH")
_PROJECT_SETTINGS = PROJECT / ".qwen/settings.json"
_USER_SETTINGS = _FOLDER / "settings.json"
_DEFAULTS = (_SYSTEM / "system-defaults.json").moved_by("QWEN_CODE_SYSTEM_DEFAULTS_PATH")
_APPROVALS = (_FOLDER / "mcpApprovals.json").moved_by("QWEN_CODE_MCP_APPROVALS_PATH")
_TRUST = (_FOLDER / "trustedFolders.json").moved_by("QWEN_CODE_TRUSTED_FOLDERS_PATH")
_KEEP = (("mcp",), ("tools",), ("permissions",), ("security", "folderTrust"))

_AUTO = Rule(
    effect=Effect.AUTO,
    text="no approvalMode is set, so a model decides (auto mode, the default in Qwen Code 0.24)",
)
_MODES = {
    "auto": Effect.AUTO,
    "default": Effect.ASK,
    "auto-edit": Effect.ASK,
    "plan": Effect.DENY,
    "yolo": Effect.ALLOW,
}


def _layers(context: ClientContext) -> Layers:
    """Read the settings, strongest first."""
    paths = context.paths(_SYSTEM_SETTINGS, _PROJECT_SETTINGS, _USER_SETTINGS, _DEFAULTS)
    return [(path, context.disk.table(path, *_KEEP)) for path in paths]


def _load_decision(entry: Entry, context: ClientContext) -> LoadDecision:
    disk, project, layers = context.disk, context.project, _layers(context)
    allowed, excluded = (
        [glob for _, data in layers for glob in strings_at(data, "mcp", key)]
        for key in ("allowed", "excluded")
    )
    if _is_named(entry, excluded) or (allowed and not _is_named(entry, allowed)):
        return LoadDecision(LoadStatus.BLOCKED, "`mcp.allowed` or `mcp.excluded` rules it out.")
    if project is None:
        return LOADED
    checks = setting(layers, bool, "security", "folderTrust", "enabled")
    if checks and checks[1] and not trust_rule(disk, disk.path(_TRUST), project):
        return folder_trust("Qwen Code", trusted=False)
    if entry.project_path is None or _mode(layers).effect is Effect.ALLOW:
        return LOADED
    # The approval also holds a hash of the entry. After an edit the client asks again.
    if text_at(disk.table(disk.path(_APPROVALS)), str(project), entry.name, "status") == "approved":
        return LoadDecision(LoadStatus.APPROVED, "approved in Qwen Code")
    return LoadDecision(LoadStatus.NOT_APPROVED, "not approved in Qwen Code")


def _is_named(entry: Entry, globs: Sequence[str]) -> bool:
    return any(glob_matches(glob, entry.name) for glob in globs)


def _read(context: AgentContext) -> Permissions:
    layers = _layers(context)
    rules = [rule for entry in context.loaded for rule in entry_lists(entry)]
    rules += _rules(layers, Effect.HIDE, ("tools", "disabled"))
    rules += _rules(layers, Effect.DENY, ("permissions", "deny"), ("tools", "exclude"))
    if (mode := _mode(layers)).effect is Effect.ALLOW:
        return Permissions(rules, mode)
    rules += _rules(layers, Effect.ASK, ("permissions", "ask"))
    rules += _rules(layers, Effect.ALLOW, ("permissions", "allow"), ("tools", "allowed"))
    rules += (
        rule_from_file(Effect.ALLOW, "trust: true", entry.source_path, server=entry.id)
        for entry in context.loaded
        if entry.raw.get("trust") is True
    )
    return Permissions(rules, mode)


def _mode(layers: Layers) -> Rule:
    if not (found := setting(layers, str, "tools", "approvalMode")):
        return _AUTO
    path, mode = found
    return rule_from_file(_MODES.get(mode, Effect.UNKNOWN), f"approvalMode: {mode}", path)


def _rules(layers: Layers, effect: Effect, *lists: tuple[str, str]) -> Iterator[Rule]:
    """Yield a rule for each `mcp__SERVER`, `mcp__SERVER__TOOL` or prefix that ends in `*`."""
    for keys in lists:
        for path, data in layers:
            for item in strings_at(data, *keys):
                is_server = item.count("__") == 1 and not item.endswith("*")
                glob = f"{item}__*" if is_server else item
                if item.startswith("mcp__") and could_match(glob, "mcp__"):
                    fields = {"match": Match.SENT_NAME, "literal": not glob.endswith("*")}
                    yield rule_from_file(
                        effect, f"{'.'.join(keys)}: {item}", path, [glob], **fields
                    )


_OAUTH = OAuthSpelling(
    client_id=("oauth.clientId",),
    client_secret=("oauth.clientSecret",),
    scopes=("oauth.scopes",),
    redirect_uri=("oauth.redirectUri",),
    default_redirect_uri="http://localhost:7777/oauth/callback",
)

_CONFIG = ConfigSpec(
    family="qwen",
    dialect=Dialect(
        "Qwen Code",
        variables=(Syntax.BRACED, Syntax.BARE),
        reads=("cwd", "httpUrl"),
        untyped_url=Transport.SSE,
        timeouts={"discoveryTimeoutMs": MILLISECONDS},
        quirks=(ClientQuirk.IGNORES_TYPE,),
        oauth=(_OAUTH,),
    ),
    files=(
        File(_DEFAULTS, client="qwen_system", beside=(), rare=True),
        File(_USER_SETTINGS, beside=()),
        File(_PROJECT_SETTINGS, beside=()),
        File(_SYSTEM_SETTINGS, beside=(), rare=True),
    ),
    projects=projects_in_table(_APPROVALS),
    takes=lambda entry: entry.family == "qwen" or is_shared_in_a_project(entry),
    load_decision=_load_decision,
    also_reads=((_APPROVALS, "projects, and their approved servers"), (_TRUST, "their trust")),
    checked=Evidence.FILES,
)
_PERMISSIONS = PermissionSpec(
    _read,
    precedence=lambda entries: precedence(sorted(entries, key=is_shared)),
    prefix=lambda server: f"mcp__{cleaned(server)}__",
    cleans_names=True,
    signs=(_FOLDER,),
)

QWEN = ClientSpec(_CONFIG, (_PERMISSIONS,))
