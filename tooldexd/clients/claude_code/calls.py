"""Reads the calls of MCP tools from Claude Code's transcripts."""

from collections.abc import Iterator

from tooldexd.clients.claude_code.settings import FOLDER
from tooldexd.files.formats.values import list_at, text_at
from tooldexd.model.guard import CalledName
from tooldexd.usage.log_file import LogFile, time_of
from tooldexd.usage.spec import CallLog, LoggedCall, Refusal


def _read(file: LogFile) -> Iterator[LoggedCall | Refusal]:
    folder = ""
    for record in file.records(b'"cwd"', b'"mcp__', b'"toolDenialKind"'):
        # A later `cwd` follows the agent's `cd`, which changes no server.
        folder = folder or text_at(record, "cwd")
        for block in list_at(record, "message", "content"):
            kind, name = text_at(block, "type"), text_at(block, "name")
            if kind == "tool_use" and name.startswith("mcp__"):
                at = time_of(record.get("timestamp"))
                yield LoggedCall(text_at(block, "id"), CalledName(name), at, folder)
            elif kind == "tool_result" and record.get("toolDenialKind"):
                yield Refusal(text_at(block, "tool_use_id"))


CALL_LOG = CallLog(FOLDER, r"projects/.+\.jsonl", _read, below=("projects",))
