"""Claude Code."""

from tooldexd.clients.claude_code.calls import CALL_LOG
from tooldexd.clients.claude_code.config import CONFIG
from tooldexd.clients.claude_code.guard import GUARD
from tooldexd.clients.claude_code.permissions import PERMISSIONS
from tooldexd.clients.claude_code.status import STATUS
from tooldexd.clients.spec import ClientSpec

CLAUDE_CODE = ClientSpec(
    CONFIG, (PERMISSIONS,), STATUS, guard=GUARD, call_log=CALL_LOG, loads_on_demand=True
)
