"""Reads the calls of MCP tools from Gemini CLI's chats."""

import re
from collections.abc import Iterator
from pathlib import Path

from tooldexd.clients.gemini.settings import FOLDER
from tooldexd.files.documents import Documents
from tooldexd.files.formats.values import list_at, table_at, text_at
from tooldexd.model.guard import CalledName
from tooldexd.usage.log_file import LogFile, time_of
from tooldexd.usage.spec import CallLog, LoggedCall, Refusal

_DISPLAY_NAME = re.compile(r"(?P<tool>.+) \((?P<server>.+?) MCP Server\)")


def _read(file: LogFile) -> Iterator[LoggedCall | Refusal]:
    folder = _project(file.path)
    for record in file.records(b'"type"', b'"toolCalls"'):
        # A call is written when it is scheduled, and again when it ends.
        for call in list_at(record, "toolCalls"):
            call_id, sent = text_at(call, "id"), text_at(call, "name")
            is_blocked = text_at(call, "resultDisplay").startswith("Tool execution blocked")
            if is_blocked or text_at(call, "status") == "cancelled":
                yield Refusal(call_id)
            elif sent.startswith("mcp_"):
                own = _DISPLAY_NAME.fullmatch(text_at(call, "displayName"))
                name = CalledName(sent, own["server"], own["tool"]) if own else CalledName(sent)
                yield LoggedCall(call_id, name, time_of(call.get("timestamp")), folder)


def _project(log: Path) -> str:
    chats = next(folder for folder in log.parents if folder.name == "chats")
    root = chats.with_name(".project_root")
    if root.is_file():
        return root.read_text(errors="replace").strip()
    slugs = table_at(Documents().read(chats.parents[2] / "projects.json").data, "projects")
    return next((folder for folder, slug in slugs.items() if slug == chats.parent.name), "")


CALL_LOG = CallLog(
    FOLDER, r"tmp/[^/]+/chats/.+\.jsonl?", _read, below=("tmp",), other_formats=(".json",)
)
