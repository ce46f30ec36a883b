"""Declares the tools of `tooldexctl mcp`."""

from collections.abc import Callable
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import Field

from tooldexd import __version__
from tooldexd.cli.client import NoDaemon, RequestRefused, connect
from tooldexd.cli.mcp_server import questions
from tooldexd.cli.mcp_server.answer import Answer

MAX_CANDIDATES = 10
_READ_ONLY = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
# The daemon's own messages can quote a name from any config file.
_REFUSALS = {
    400: "An argument is not valid. A time is an ISO date, yesterday or an age such as 7d.",
    404: "No server has that name, or it was never listed. list_servers gives the ids.",
    409: "That name fits several servers. Give one id:",
}

_Untrusted = Annotated[
    bool, Field(description="Also return names, messages and errors that other servers wrote.")
]
_Server = Annotated[str, Field(min_length=1, description="A server's name or id.")]
_Since = Annotated[str, Field(min_length=1, description="An ISO date, yesterday, or an age: 7d.")]


def status(include_untrusted_text: _Untrusted = False) -> str:
    """Say what waits for the user's attention among this machine's MCP servers."""
    return _ask(questions.status, include_untrusted_text)


def list_servers(
    client: Annotated[str | None, Field(description="Only those of one, such as cursor.")] = None,
    include_untrusted_text: _Untrusted = False,
) -> str:
    """List this machine's MCP servers, each with its status, number of tools and package."""
    return _ask(questions.list_servers, include_untrusted_text, client)


def what_changed(
    server: _Server | None = None, since: _Since = "7d", include_untrusted_text: _Untrusted = False
) -> str:
    """Say how the tools of one MCP server, or of all, have changed, and how severely."""
    return _ask(questions.what_changed, include_untrusted_text, server, since)


def explain_server(server: _Server, include_untrusted_text: _Untrusted = False) -> str:
    """Say whether an MCP server works and, if not, why and since when."""
    return _ask(questions.explain_server, include_untrusted_text, server)


def find_package(
    name: Annotated[str, Field(min_length=1, description="Such as lodash or lodash@4.17.20.")],
    since: _Since | None = None,
    include_untrusted_text: _Untrusted = False,
) -> str:
    """Say which MCP servers run an npm or PyPI package, also as a dependency."""
    return _ask(questions.find_package, include_untrusted_text, name, since)


def create_server() -> MCPServer:
    server = MCPServer("tooldexd", version=__version__, log_level="ERROR")
    for tool in (status, list_servers, what_changed, explain_server, find_package):
        server.add_tool(tool, annotations=_READ_ONLY, structured_output=False)
    return server


def _ask(question: Callable[..., None], with_untrusted: bool, *arguments: Any) -> str:
    answer = Answer(with_untrusted=with_untrusted)
    try:
        # For each call, since the daemon may have started or moved during the session.
        question(connect(), answer, *arguments)
    except NoDaemon:
        raise ToolError("tooldexd is not running, so nothing is known. Tell the user.") from None
    except RequestRefused as error:
        said = _REFUSALS.get(400 if error.status == 422 else error.status)
        said = said or "tooldexd cannot answer now. The user can run `tooldexctl doctor`."
        answer.say(" ".join([said, *map(answer.server, error.candidates[:MAX_CANDIDATES])]))
        raise ToolError(answer.text()) from None
    return answer.text()
