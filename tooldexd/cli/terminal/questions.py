"""Asks the user questions, if there is a terminal."""

import os
import sys

from tooldexd.cli.failures import CommandFailed
from tooldexd.cli.terminal.output import echo, escape_line
from tooldexd.model.errors import BadInput
from tooldexd.model.text import plural


def can_ask() -> bool:
    """Return whether stdin is a foreground terminal.

    Reading one from the background stops the process.
    """
    try:
        return sys.stdin.isatty() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except (AttributeError, ValueError):
        return False
    except OSError:
        # A terminal that is not this process's controlling one can always be read.
        return True


def confirm(question: str, choices: str = "y/N") -> str:
    """Ask a question and return the answer's first letter, or "n" for none.

    The question goes to stderr, so that stdout stays data.
    """
    print(f"{escape_line(question)} [{choices}] ", end="", file=sys.stderr, flush=True)
    # Not through sys.stdin, whose lock a waiting thread would still hold when the process exits.
    return os.read(sys.stdin.fileno(), 4096).decode(errors="replace").strip().lower()[:1] or "n"


def confirm_edits(count: int) -> None:
    """Ask whether to make the edits of clients' files that were shown, and raise unless so."""
    if not can_ask():
        raise BadInput("There is no terminal on which to ask. Add --yes to make the edits.")
    echo()
    if confirm(f"Edit {plural(count, 'file')}?") != "y":
        raise CommandFailed("Nothing was edited.")
