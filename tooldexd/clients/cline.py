"""Cline."""

from tooldexd.access.spec import PermissionSpec
from tooldexd.access.tool_lists import ToolLists
from tooldexd.clients.spec import ClientSpec
from tooldexd.clients.vscode.editors import in_every_editor
from tooldexd.discovery.dialect import SECONDS, ClientQuirk, Dialect, Syntax
from tooldexd.discovery.spec import ConfigSpec, Evidence, File
from tooldexd.files.locations import HOME
from tooldexd.model.status import Transport

_SETTINGS = (HOME / ".cline").moved_by("CLINE_DIR") / "data/settings/cline_mcp_settings.json"

_CONFIG = ConfigSpec(
    family="cline",
    dialect=Dialect(
        "Cline",
        variables=(Syntax.ENV,),
        reads=("cwd", "disabled"),
        types=("stdio", "sse", "streamableHttp"),
        untyped_url=Transport.SSE,
        timeouts={"timeout": SECONDS},
        quirks=(ClientQuirk.NESTED_TRANSPORT,),
    ),
    files=(
        File(_SETTINGS.moved_by("CLINE_MCP_SETTINGS_PATH")),
        *in_every_editor("saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
    ),
    checked=Evidence.FILES,
)

CLINE = ClientSpec(
    _CONFIG,
    permissions=(PermissionSpec(ToolLists(allows="autoApprove"), keeps_apart=True, variant=str),),
)
