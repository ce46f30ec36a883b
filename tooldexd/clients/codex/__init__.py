"""Codex."""

from tooldexd.clients.codex.calls import CALL_LOG
from tooldexd.clients.codex.config import CONFIG
from tooldexd.clients.codex.guard import GUARD
from tooldexd.clients.codex.permissions import PERMISSIONS
from tooldexd.clients.codex.status import STATUS
from tooldexd.clients.spec import ClientSpec

CODEX = ClientSpec(
    CONFIG, (PERMISSIONS,), STATUS, guard=GUARD, call_log=CALL_LOG, loads_on_demand=True
)
