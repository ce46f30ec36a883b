"""Roo Code."""

from tooldexd.access.rules import ASKS
from tooldexd.access.snapshot import Match
from tooldexd.access.spec import PermissionSpec
from tooldexd.access.tool_lists import ToolLists
from tooldexd.clients.spec import ClientSpec
from tooldexd.clients.vscode.editors import in_every_editor
from tooldexd.discovery.dialect import EDITOR_VARIABLES, SECONDS, ClientQuirk, Dialect
from tooldexd.discovery.spec import ConfigSpec, File
from tooldexd.files.locations import PROJECT

_LISTS = ToolLists(hides="disabledTools", allows="alwaysAllow", match=Match.GLOB, fallback=ASKS)

_CONFIG = ConfigSpec(
    family="roo",
    dialect=Dialect(
        "Roo Code",
        variables=EDITOR_VARIABLES,
        reads=("cwd", "disabled"),
        types=("stdio", "sse", "streamable-http"),
        timeouts={"timeout": SECONDS},
        quirks=(ClientQuirk.URL_NEEDS_TYPE,),
    ),
    files=(
        *in_every_editor("rooveterinaryinc.roo-cline/settings/mcp_settings.json"),
        File(PROJECT / ".roo/mcp.json"),
    ),
)

ROO = ClientSpec(_CONFIG, permissions=(PermissionSpec(_LISTS, keeps_apart=True, variant=str),))
