"""Reads the calls of MCP tools from Copilot CLI's sessions."""

from collections.abc import Iterator

from tooldexd.clients.copilot_cli.settings import FOLDER
from tooldexd.files.formats.values import table_at, text_at
from tooldexd.model.guard import CalledName
from tooldexd.usage.log_file import LogFile, time_of
from tooldexd.usage.spec import CallLog, LoggedCall, Refusal


def _read(file: LogFile) -> Iterator[LoggedCall | Refusal]:
    folder = ""
    for record in file.records(b'"data"', b'"mcpToolName"', b'"session.start"', b'"denied"'):
        kind, data = record.get("type"), table_at(record, "data")
        # An id is unique only within its session.
        call_id = (own_id := text_at(data, "toolCallId")) and f"{file.path} {own_id}"
        if kind == "session.start":
            folder = text_at(data, "context", "cwd")
        elif kind == "tool.execution_start" and (tool := text_at(data, "mcpToolName")):
            name = CalledName(server=text_at(data, "mcpServerName"), tool=tool)
            yield LoggedCall(call_id, name, time_of(record.get("timestamp")), folder)
        elif kind == "tool.execution_complete" and text_at(data, "error", "code") == "denied":
            yield Refusal(call_id)


CALL_LOG = CallLog(FOLDER, r"session-state/[^/]+/events\.jsonl", _read, below=("session-state",))
