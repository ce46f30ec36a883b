"""Every client that tooldexd knows."""

from tooldexd.clients.agents import AGENTS
from tooldexd.clients.amazon_q import AMAZON_Q
from tooldexd.clients.amp import AMP
from tooldexd.clients.antigravity import ANTIGRAVITY
from tooldexd.clients.claude_code import CLAUDE_CODE
from tooldexd.clients.claude_desktop import CLAUDE_DESKTOP
from tooldexd.clients.cline import CLINE
from tooldexd.clients.codex import CODEX
from tooldexd.clients.continue_dev import CONTINUE
from tooldexd.clients.copilot_cli import COPILOT_CLI
from tooldexd.clients.cursor import CURSOR
from tooldexd.clients.custom import CUSTOM
from tooldexd.clients.docker_mcp import DOCKER_MCP
from tooldexd.clients.droid import DROID
from tooldexd.clients.gemini import GEMINI
from tooldexd.clients.goose import GOOSE
from tooldexd.clients.junie import JUNIE
from tooldexd.clients.kilo import KILO
from tooldexd.clients.kiro import KIRO
from tooldexd.clients.lm_studio import LM_STUDIO
from tooldexd.clients.mcp_json import MCP_JSON
from tooldexd.clients.opencode import OPENCODE
from tooldexd.clients.pi import PI
from tooldexd.clients.qwen import QWEN
from tooldexd.clients.roo import ROO
from tooldexd.clients.vscode import VSCODE
from tooldexd.clients.windsurf import WINDSURF
from tooldexd.clients.zed import ZED

# In the order in which they are read and shown.
CLIENTS = (
    CUSTOM,
    CLAUDE_CODE,
    CURSOR,
    CODEX,
    MCP_JSON,
    AGENTS,
    CLAUDE_DESKTOP,
    VSCODE,
    COPILOT_CLI,
    GEMINI,
    ANTIGRAVITY,
    WINDSURF,
    ZED,
    OPENCODE,
    CLINE,
    ROO,
    CONTINUE,
    GOOSE,
    KIRO,
    AMAZON_Q,
    JUNIE,
    LM_STUDIO,
    AMP,
    DOCKER_MCP,
    QWEN,
    KILO,
    DROID,
    PI,
)

# Every environment variable that moves a client's files.
FOLDER_VARIABLES: frozenset[str] = frozenset(
    override.variable
    for client in CLIENTS
    for location in client.config.locations()
    for override in location.overrides
)

GUARDED = {client.id: client for client in CLIENTS if client.guard}
GUARDS = {client.id: client.guard for client in CLIENTS if client.guard}
# By the `client` of an agent. Cursor has two kinds.
BY_AGENT_KIND = {spec.id or client.id: client for client in CLIENTS for spec in client.permissions}
