"""One declaration for each client. docs/adding-a-client.md says how to write one."""

from tooldexd.discovery.clients.claude_code import CLAUDE_CODE
from tooldexd.discovery.clients.codex import CODEX
from tooldexd.discovery.clients.cursor import CURSOR
from tooldexd.discovery.clients.mcp_json import MCP_JSON

# In the order in which they are read and shown.
CLIENTS = (CLAUDE_CODE, CURSOR, CODEX, MCP_JSON)

# Every environment variable that moves a client's files.
FOLDER_VARIABLES: frozenset[str] = frozenset(
    move.variable
    for client in CLIENTS
    for location in client.locations()
    for move in location.moves
)
