"""Shows entries exactly as their files have them, and asks whether to trust them."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from tooldexd.cli.output import inert
from tooldexd.model.text import plural

Item = Mapping[str, Any]


def can_ask() -> bool:
    """Only a terminal in the foreground: reading one from the background stops the process."""
    try:
        return sys.stdin.isatty() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except (AttributeError, ValueError):
        return False
    except OSError:
        # A terminal that is not this process's controlling one can always be read.
        return True


def confirm(question: str, choices: str = "y/N") -> str:
    """The answer's first letter; "n" for none. Asked on stderr, so that stdout stays data."""
    print(f"{inert(question)} [{choices}] ", end="", file=sys.stderr, flush=True)
    # Not through sys.stdin, whose lock a waiting thread would still hold when the process exits.
    return os.read(sys.stdin.fileno(), 4096).decode(errors="replace").strip().lower()[:1] or "n"


def describe(item: Item) -> str:
    """Nothing is masked or cut short, and nothing can hide: this is what the user vouches for."""
    rows = [("file", item["source_path"])]
    if item["command"] is not None:
        rows.append(("runs", shlex.join([item["command"], *item["args"]])))
    rows += [(name, item[name]) for name in ("cwd", "url") if item[name]]
    rows += [("env", f"{name}={value}") for name, value in item["env"].items()]
    rows += [("header", f"{name}: {value}") for name, value in item["headers"].items()]
    rows += item["extras"].items()
    if item["client_approval"]:
        rows.append(("client", item["client_approval"]))
    rows += [("note", finding["message"]) for finding in item["findings"]]
    lines = [item["server_id"], *(f"  {name:<7} {value}" for name, value in rows)]
    return "\n".join(map(inert, lines))


def show_entries(items: Sequence[Item]) -> None:
    print(*map(describe, items), sep="\n\n", end="\n\n", file=sys.stderr)


def ask_trust(items: Sequence[Item]) -> tuple[dict[str, str], str | None]:
    """The digests of the entries that the user trusts, and the mode chosen for them, if any."""
    show_entries(items)
    what = "it" if len(items) == 1 else f"these {plural(len(items), 'entry', 'entries')}"
    if any(item["mode"] == "on_rescan" for item in items):
        print(
            "y: start now, and whenever you rescan\n"
            "s: also start on a schedule, unattended, though a pull may change what it runs",
            file=sys.stderr,
        )
        answer = confirm(f"Trust {what}?", "y/s/N")
    else:
        answer = confirm(f"Trust {what}?").replace("s", "n")
    if answer not in ("y", "s"):
        return {}, None
    return digests_of(items), "scheduled" if answer == "s" else None


def digests_of(items: Sequence[Item]) -> dict[str, str]:
    return {item["server_id"]: item["digest"] for item in items}
