"""GitHub Copilot CLI."""

from tooldexd.clients.copilot_cli.calls import CALL_LOG
from tooldexd.clients.copilot_cli.config import CONFIG
from tooldexd.clients.copilot_cli.guard import GUARD
from tooldexd.clients.copilot_cli.permissions import PERMISSIONS
from tooldexd.clients.spec import ClientSpec

COPILOT_CLI = ClientSpec(CONFIG, (PERMISSIONS,), guard=GUARD, call_log=CALL_LOG)
