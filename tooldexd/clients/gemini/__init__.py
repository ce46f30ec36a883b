"""Gemini CLI."""

from tooldexd.clients.gemini.calls import CALL_LOG
from tooldexd.clients.gemini.config import CONFIG
from tooldexd.clients.gemini.guard import GUARD
from tooldexd.clients.gemini.permissions import PERMISSIONS
from tooldexd.clients.spec import ClientSpec

GEMINI = ClientSpec(CONFIG, (PERMISSIONS,), guard=GUARD, call_log=CALL_LOG)
