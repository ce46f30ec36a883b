"""Windsurf."""

from datetime import date

from tooldexd.access.snapshot import ToolLimit
from tooldexd.access.spec import PermissionSpec
from tooldexd.access.tool_lists import ToolLists
from tooldexd.clients.spec import ClientSpec
from tooldexd.clients.vscode.editors import EDITORS, workspaces
from tooldexd.discovery.dialect import Dialect, Syntax
from tooldexd.discovery.spec import ConfigSpec, File
from tooldexd.files.locations import HOME, PROJECT, XDG_CONFIG

_WORKSPACES = EDITORS["windsurf"] / "workspaceStorage"

_CONFIG = ConfigSpec(
    family="windsurf",
    dialect=Dialect(
        "Windsurf", variables=(Syntax.ENV, Syntax.FILE), reads=("serverUrl", "disabled")
    ),
    files=(
        File(HOME / ".codeium/windsurf/mcp_config.json"),
        File(HOME / ".codeium/mcp_config.json", tag="plugin", rare=True),
        File(XDG_CONFIG / "devin/mcp_config.json", tag="devin", rare=True),
        File(PROJECT / ".devin/mcp_config.json"),
        File(PROJECT / ".devin/mcp_config.local.json", tag="local", rare=True),
    ),
    projects=workspaces(_WORKSPACES),
    also_reads=((_WORKSPACES, "projects"),),
)

WINDSURF = ClientSpec(
    _CONFIG,
    permissions=(PermissionSpec(ToolLists(hides="disabledTools")),),
    tool_limit=ToolLimit(tools=100, checked=date(2026, 9, 1)),
)
