"""One declaration for each client. docs/adding-a-client.md says how to write one."""

from tooldexd.discovery.clients.agents import AGENTS
from tooldexd.discovery.clients.amazon_q import AMAZON_Q
from tooldexd.discovery.clients.amp import AMP
from tooldexd.discovery.clients.antigravity import ANTIGRAVITY
from tooldexd.discovery.clients.claude_code import CLAUDE_CODE
from tooldexd.discovery.clients.claude_desktop import CLAUDE_DESKTOP
from tooldexd.discovery.clients.cline import CLINE
from tooldexd.discovery.clients.codex import CODEX
from tooldexd.discovery.clients.continue_dev import CONTINUE
from tooldexd.discovery.clients.copilot_cli import COPILOT_CLI
from tooldexd.discovery.clients.cursor import CURSOR
from tooldexd.discovery.clients.docker_mcp import DOCKER_MCP
from tooldexd.discovery.clients.gemini import GEMINI
from tooldexd.discovery.clients.goose import GOOSE
from tooldexd.discovery.clients.junie import JUNIE
from tooldexd.discovery.clients.kiro import KIRO
from tooldexd.discovery.clients.lm_studio import LM_STUDIO
from tooldexd.discovery.clients.mcp_json import MCP_JSON
from tooldexd.discovery.clients.opencode import OPENCODE
from tooldexd.discovery.clients.roo import ROO
from tooldexd.discovery.clients.vscode import VSCODE
from tooldexd.discovery.clients.windsurf import WINDSURF
from tooldexd.discovery.clients.zed import ZED

# In the order in which they are read and shown.
CLIENTS = (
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
)

# Every environment variable that moves a client's files.
FOLDER_VARIABLES: frozenset[str] = frozenset(
    move.variable
    for client in CLIENTS
    for location in client.locations()
    for move in location.moves
)
