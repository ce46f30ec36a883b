"""Writes the inventory as CSV, with one row for each tool, in which no cell is a formula."""

import csv
import io
from collections.abc import Iterator

from tooldexd.model.text import one_line, without_formulas
from tooldexd.reports.views.servers import ServerList, ServerView

COLUMNS = (
    *("server_id", "name", "client", "scope", "file", "transport", "launch", "status"),
    *("last_listed", "ecosystem", "package", "package_version", "integrity"),
    *("tool", "description", "tokens", "not_checked"),
)
# Excel takes no more in a cell.
MAX_CELL_CHARACTERS = 32_000


def inventory_csv(inventory: ServerList) -> str:
    text = io.StringIO()
    # Without this mark, Excel reads the file in the system's own code page.
    text.write("\ufeff")
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    shown = {each.id for each in inventory.servers}
    rows = [row for server in inventory.servers for row in _rows(server)]
    rows += (
        {"server_id": gap.server_id, "file": gap.path, "not_checked": gap.summary}
        for gap in inventory.gaps
        if gap.server_id not in shown
    )
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _rows(server: ServerView) -> Iterator[dict[str, object]]:
    fields: dict[str, object] = {
        "server_id": server.id,
        "name": server.name,
        "client": server.client,
        "scope": server.scope,
        "file": server.source_path,
        "transport": server.transport,
        "launch": server.launch,
        "status": server.probe_status,
        "last_listed": server.last_seen and server.last_seen.isoformat(timespec="seconds"),
        "not_checked": " ".join(gap.summary for gap in server.gaps),
    }
    if own := server.package:
        fields |= {"ecosystem": own.ecosystem, "package": own.name}
        fields |= {"package_version": own.version, "integrity": own.integrity}
    for tool in server.discovered_tools:
        yield fields | {"tool": tool.name, "description": tool.description, "tokens": tool.tokens}
    if not server.discovered_tools:
        yield fields


def _cell(value: object) -> str:
    return without_formulas(one_line("" if value is None else str(value), MAX_CELL_CHARACTERS))
