"""Reads the calls of tools from OpenCode's database."""

from collections.abc import Iterator

from tooldexd.files.locations import XDG_DATA
from tooldexd.model.guard import CalledName
from tooldexd.usage.log_file import LogFile, time_of
from tooldexd.usage.spec import CallLog, LoggedCall

_SPAN = "SELECT min(time_created), max(time_created) FROM part"
# Only its error's words tell a call that was refused from one that failed.
_CALLS = """
SELECT json_extract(data, '$.tool'), part.time_created, session.directory
FROM part LEFT JOIN session ON session.id = session_id
WHERE json_extract(data, '$.type') = 'tool'
AND coalesce(json_extract(data, '$.state.error'), '') NOT LIKE 'tooldexd %'
AND coalesce(json_extract(data, '$.state.error'), '') NOT LIKE 'The user rejected %'
"""


def _read(file: LogFile) -> Iterator[LoggedCall]:
    file.times = [at for row in file.rows(_SPAN) for at in map(time_of, row) if at]
    for sent, at, folder in file.rows(_CALLS):
        yield LoggedCall("", CalledName(str(sent)), time_of(at), str(folder or ""))


CALL_LOG = CallLog(XDG_DATA / "opencode", r"opencode\.db", _read)
