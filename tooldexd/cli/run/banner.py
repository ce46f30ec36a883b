"""Prints the output of `tooldexd run`, from replies as the routes give them."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from tooldexd.model.text import one_line, plural, visible

if TYPE_CHECKING:
    from tooldexd.cli.replies import FileListJson, ServerListJson


def print_address(version: str, url: str, note: str) -> None:
    print(f"tooldexd {version} {note}\n  Dashboard  {url}", flush=True)


def print_counts(inventory: ServerListJson, files: FileListJson) -> None:
    unlisted = sum(
        server["probe_status"] != "found" or server.get("overdue", False)
        for server in inventory["servers"]
    )
    suffix = f" ({unlisted} not listed: see `tooldexctl servers`)" if unlisted else ""
    print(f"  Found      {_format_counts(inventory)}{suffix}", flush=True)
    _print_files(inventory, files)


def print_summary(inventory: ServerListJson, files: FileListJson) -> None:
    servers = inventory["servers"]
    width = min(60, max((len(one_line(server["id"])) for server in servers), default=0))
    for server in servers:
        status = server["probe_status"]
        tools = plural(server["tool_count"], "tool") if server["version"] else ""
        print(f"{one_line(server['id']):<{width}}  {status:<17}  {tools}".rstrip())
        if status == "found":
            for gap in (gap for gap in server.get("gaps", ()) if gap["server_id"]):
                print(f"    {one_line(gap['summary'], 600)}\n    {one_line(gap['next_step'], 600)}")
        elif status != "disabled":
            for line in filter(None, (server["probe_error"], server["probe_hint"])):
                print(f"    {one_line(line, 600)}")
    print(f"{_format_counts(inventory)}.", flush=True)
    _print_files(inventory, files)


def _format_counts(inventory: ServerListJson) -> str:
    return f"{plural(inventory['total'], 'server')}, {plural(inventory['total_tools'], 'tool')}"


def _print_files(inventory: ServerListJson, files: FileListJson) -> None:
    broken = {file["path"]: file["error"] for file in files["files"] if file["error"]}
    for path, error in broken.items():
        print(visible(f"{path}: {error}"), file=sys.stderr)
    if not inventory["total"] and not broken:
        checked = plural(files["total"], "place")
        print(
            f"None of the {checked} checked has an MCP server. `tooldexd demo` shows examples.",
            flush=True,
        )
