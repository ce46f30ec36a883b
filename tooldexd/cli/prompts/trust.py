"""Shows entries exactly as their files have them, and asks whether to trust them."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tooldexd.cli.client import DaemonClient
from tooldexd.cli.terminal.output import escape_line
from tooldexd.cli.terminal.questions import confirm
from tooldexd.model.grouping import group_by
from tooldexd.model.text import plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import TrustItemJson, TrustPreviewJson


def preview_trust(client: DaemonClient, selection: dict[str, str]) -> list[TrustItemJson]:
    """Fetch the selected entries that need trust, whether or not they have it."""
    reply: TrustPreviewJson = client.post("/api/trust/preview", selection)
    return reply["entries"]


def _rows(item: TrustItemJson) -> tuple[tuple[str, str], ...]:
    """Describe an entry with nothing masked, cut or hidden, since this is what the user trusts."""
    rows = []
    if item["command"] is not None:
        rows.append(("runs", shlex.join([item["command"], *item["args"]])))
    rows += [(name, value) for name, value in (("cwd", item["cwd"]), ("url", item["url"])) if value]
    rows += [("env", f"{name}={value}") for name, value in item["env"].items()]
    rows += [("header", f"{name}: {value}") for name, value in item["headers"].items()]
    rows += item["extras"].items()
    if item["client_approval"]:
        rows.append(("client", item["client_approval"]))
    rows += [("note", finding["message"]) for finding in item["findings"]]
    return tuple(rows)


def print_entries(items: Sequence[TrustItemJson]) -> None:
    """Print identical entries once, with every file that has them."""
    alike = group_by(items, lambda item: (item.get("name", item["server_id"]), _rows(item)))
    above: list[str] = []
    for (name, rows), (first, *others) in alike.items():
        files = list(dict.fromkeys(each["source_path"] for each in (first, *others)))
        shown = [f"the same {len(files):,} files"] if files[1:] and files == above else files
        title = f"{name} ({len(others) + 1:,} identical entries)" if others else first["server_id"]
        lines = (f"  {key:<7} {value}" for key, value in (*(("file", f) for f in shown), *rows))
        print(*map(escape_line, (title, *lines)), sep="\n", end="\n\n", file=sys.stderr)
        above = files


def ask_trust(items: Sequence[TrustItemJson]) -> tuple[dict[str, str], str | None]:
    """Ask about entries, and return the digests of those trusted and any chosen mode."""
    print_entries(items)
    what = "it" if len(items) == 1 else f"these {plural(len(items), 'entry', 'entries')}"
    if any(item["mode"] == "on_rescan" for item in items):
        print(
            "y: start now, and whenever you rescan\n"
            "s: also start on a schedule, unattended, though a pull may change what it runs",
            file=sys.stderr,
        )
        choice = confirm(f"Trust {what}?", "y/s/N")
    else:
        choice = confirm(f"Trust {what}?").replace("s", "n")
    if choice not in ("y", "s"):
        return {}, None
    return digests_of(items), "scheduled" if choice == "s" else None


def digests_of(items: Sequence[TrustItemJson]) -> dict[str, str]:
    return {item["server_id"]: item["digest"] for item in items}
