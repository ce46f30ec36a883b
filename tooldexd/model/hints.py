"""Holds hints that several reports give, and fills an entry's id into a hint."""

import shlex

# Stands for the entry's id in a command that a hint suggests.
ENTRY_ID = "{entry_id}"

# Release 0.1 stored these commands with the word SERVER. A stored hint lasts until the next probe.
_RELEASED_COMMANDS = {
    f"`tooldexctl {command} SERVER": f"`tooldexctl {command} {ENTRY_ID}"
    for command in ("login", "mode", "show", "trust")
}

LOGIN_HINT = f"Sign in with `tooldexctl login {ENTRY_ID}`."
CHECK_CREDENTIALS_HINT = "Check the credentials in the entry: they may have expired."
USE_HEADER_HINT = "If the server takes an API key, put that in the entry's headers."
FIX_SKIPPED_FILE = "Fix the file. Until then none of its rules holds, not even one that denies."
FIX_BROKEN_FILE = (
    "Fix the file. Until then any entries in it are kept and not started, "
    "and any rules in it may not hold."
)


def fill_hint(hint: str | None, name: str) -> str | None:
    """Replace the placeholder with the entry's id, or a short form of it.

    That is quoted, since a project's file chooses it and the user will paste the command.
    """
    if hint is None:
        return None
    for released, current in _RELEASED_COMMANDS.items():
        hint = hint.replace(released, current)
    return hint.replace(ENTRY_ID, shlex.quote(name))


# Says what each `UnattendedStart` means, in the terminal and on the pages.
UNATTENDED_STARTS = {
    "installed": "A probe starts the installed program without its runner, so it takes no new "
    "release.",
    "follow_latest": "A probe runs the command as written, as `follow_latest` asks, and so may "
    "fetch and run a new release.",
    "as_written": "A probe runs the command as written, and so may fetch and run a new release. "
    "Its install is not known, or cannot be started directly.",
}
MALWARE_NOTE = (
    "Its code holds known malware. tooldexd starts it only for a rescan that names it, but a "
    "client that loads it runs it. `tooldexctl status` says what to do."
)
IGNORE_ADVICE = (
    "If this server is known to put live data in its text, add this to config.toml in the settings "
    "folder, and run `tooldexctl restart`. Other `security` changes there still count."
)


ON_DEMAND = "Definitions load on demand by default, so most of these tokens are seldom sent."
