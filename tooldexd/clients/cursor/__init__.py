"""Cursor's editor and its command-line agent."""

from tooldexd.clients.cursor.config import CONFIG
from tooldexd.clients.cursor.guard import GUARD
from tooldexd.clients.cursor.permissions import CLI, EDITOR
from tooldexd.clients.cursor.status import STATUS
from tooldexd.clients.spec import ClientSpec

CURSOR = ClientSpec(CONFIG, (EDITOR, CLI), STATUS, guard=GUARD)
