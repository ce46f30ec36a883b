"""Serves the servers, tools, files and findings."""

from typing import Annotated

from fastapi import APIRouter, Query

from tooldexd.api.callers import Caller
from tooldexd.api.parameters import At, CurrentCaller, Cursor, Daemon, Limit, Name
from tooldexd.reports import inventory, modes, search
from tooldexd.reports.paging import DEFAULT_PAGE_SIZE
from tooldexd.reports.server_filter import StatusFilter, filter_servers
from tooldexd.reports.views.controls import ModeResult
from tooldexd.reports.views.servers import FileList, FindingList, ServerList, ServerView, ToolPage

router = APIRouter(tags=["inventory"])

WithTools = Annotated[bool, Query(description="False leaves `discovered_tools` empty.")]


@router.get("/servers")
def list_servers(
    daemon: Daemon,
    caller: CurrentCaller,
    at: At,
    tools: WithTools = True,
    status: Annotated[
        StatusFilter | None,
        Query(description="A probe status, `outage`, `overdue`, `stale`, `malware` or `removed`."),
    ] = None,
    client: Annotated[str | None, Query(description="A client id, or a family.")] = None,
) -> ServerList:
    """List every entry, with its tools. The totals count only those that pass the filters."""
    with daemon.moment(at) as moment:
        stderr = caller >= Caller.BROWSER
        return filter_servers(moment, status=status, client=client, tools=tools, stderr=stderr)


@router.get("/servers/{id:path}/mode")
def show_mode(daemon: Daemon, name: Name) -> ModeResult:
    """Show when an entry may start, and why."""
    with daemon.read() as db:
        return modes.show_mode(db, name)


@router.get("/servers/{id:path}")
def show_server(
    daemon: Daemon, caller: CurrentCaller, name: Name, at: At, tools: WithTools = True
) -> ServerView:
    """Show one entry, with its tools."""
    with daemon.moment(at) as moment:
        return inventory.show_server(moment, name, tools=tools, stderr=caller >= Caller.BROWSER)


@router.get("/tools")
def search_tools(
    daemon: Daemon,
    at: At,
    q: str = "",
    server: str | None = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_PAGE_SIZE,
) -> ToolPage:
    """Find the tools with every word of `q` in their name, description or parameters."""
    with daemon.moment(at) as moment:
        return search.search_tools(moment, q, server=server, cursor=cursor, limit=limit)


@router.get("/files")
def list_files(daemon: Daemon) -> FileList:
    """List every location that was checked."""
    return daemon.files()


@router.get("/findings")
def list_findings(
    daemon: Daemon,
    server: str | None = None,
    agent: Annotated[
        str | None, Query(description="Only those about this agent, or a server that it loads.")
    ] = None,
    every: Annotated[bool, Query(alias="all", description="Dismissed ones too.")] = False,
) -> FindingList:
    """List the problems in the current tools, entries and agents, the highest level first."""
    with daemon.moment() as moment:
        return daemon.findings.report(moment, server, agent, dismissed=every)
