"""Kiro."""

from tooldexd.access.rules import ASKS
from tooldexd.access.snapshot import Match
from tooldexd.access.spec import PermissionSpec
from tooldexd.access.tool_lists import ToolLists
from tooldexd.clients.spec import ClientSpec
from tooldexd.clients.vscode.editors import workspaces
from tooldexd.discovery.dialect import MILLISECONDS, Dialect, OAuthSpelling, Syntax
from tooldexd.discovery.spec import ConfigSpec, File
from tooldexd.files.locations import APP, HOME, PROJECT
from tooldexd.model.entry import Entry

_WORKSPACES = APP / "Kiro/User/workspaceStorage"

_LISTS = ToolLists(hides="disabledTools", allows="autoApprove", match=Match.GLOB, fallback=ASKS)


def _takes(entry: Entry) -> bool:
    """Leave out a custom agent's servers, which load only when that agent is chosen."""
    return entry.family == "kiro" and entry.source_path.parent.name != "agents"


_OAUTH = OAuthSpelling(
    client_id=("oauth.clientId",),
    client_secret=("oauth.clientSecret",),
    scopes=("oauth.oauthScopes", "oauthScopes"),
    redirect_uri=("oauth.redirectUri",),
    default_redirect_uri="http://127.0.0.1:0",
)

_CONFIG = ConfigSpec(
    family="kiro",
    dialect=Dialect(
        "Kiro",
        variables=(Syntax.BRACED, Syntax.ENV),
        reads=("cwd", "disabled"),
        timeouts={"timeout": MILLISECONDS},
        oauth=(_OAUTH,),
    ),
    keys=(("mcpServers",), ("powers", "mcpServers")),
    files=(
        File(HOME / ".kiro/settings/mcp.json"),
        File(HOME / ".kiro/agents", each="*.json", tag="agent", beside=()),
        File(PROJECT / ".kiro/settings/mcp.json"),
        File(PROJECT / ".kiro/agents", each="*.json", tag="agent", beside=()),
    ),
    takes=_takes,
    projects=workspaces(_WORKSPACES),
    also_reads=((_WORKSPACES, "projects"),),
)

KIRO = ClientSpec(_CONFIG, permissions=(PermissionSpec(_LISTS),))
