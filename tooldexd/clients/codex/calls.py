"""Reads the calls of MCP tools from Codex's sessions."""

from collections.abc import Iterator

from tooldexd.clients.codex.settings import FOLDER
from tooldexd.files.formats.values import table_at, text_at
from tooldexd.model.guard import CalledName
from tooldexd.usage.log_file import LogFile, time_of
from tooldexd.usage.spec import CallLog, LoggedCall


def _read(file: LogFile) -> Iterator[LoggedCall]:
    folder = ""
    # A `function_call` line would miss the calls that the model makes from inside `exec`.
    for record in file.records(b'"payload"', b'"McpToolCall"', b'"mcp_tool_call_end"'):
        payload = table_at(record, "payload")
        folder = folder or text_at(payload, "cwd")
        item, kind = table_at(payload, "item"), payload.get("type")
        # Earlier releases write the second kind.
        if kind == "item_completed" and item.get("type") == "McpToolCall":
            call_id = text_at(item, "id")
        elif kind == "mcp_tool_call_end":
            item, call_id = table_at(payload, "invocation"), text_at(payload, "call_id")
        else:
            continue
        name = CalledName(server=text_at(item, "server"), tool=text_at(item, "tool"))
        # An id is unique only within its thread.
        call_id = call_id and f"{text_at(payload, 'thread_id') or file.path} {call_id}"
        yield LoggedCall(call_id, name, time_of(record.get("timestamp")), folder)


CALL_LOG = CallLog(
    FOLDER,
    r".+/rollout-[^/]+\.jsonl(\.zst)?",
    _read,
    below=("sessions", "archived_sessions"),
    other_formats=(".zst",),
)
