"""OpenCode."""

from tooldexd.clients.opencode.calls import CALL_LOG
from tooldexd.clients.opencode.config import CONFIG
from tooldexd.clients.opencode.guard import GUARD
from tooldexd.clients.opencode.permissions import PERMISSIONS
from tooldexd.clients.spec import ClientSpec

OPENCODE = ClientSpec(CONFIG, (PERMISSIONS,), guard=GUARD, call_log=CALL_LOG)
