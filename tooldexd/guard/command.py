"""Writes and reads the command line by which a client runs the hook."""

import shlex
from pathlib import Path
from typing import NamedTuple

# The hook gives up on the daemon well before this.
HOOK_TIMEOUT_SECONDS = 5


class HookCommand(NamedTuple):
    program: Path
    client: str
    state: Path | None

    def __str__(self) -> str:
        words = [str(self.program), "guard", "hook", self.client, "--state-dir", str(self.state)]
        # Copilot CLI refuses every call while a hook fails, as one would once tooldexd is deleted.
        return f"{shlex.join(words)} || true"

    @classmethod
    def parse(cls, line: str) -> "HookCommand | None":
        """Read a hook's command line, or return None if it is another program's."""
        try:
            words = shlex.split(line)
        except ValueError:
            return None
        match words:
            case [program, "guard", "hook", client, *rest] if Path(program).name == "tooldexctl":
                has_state = rest[1:] and rest[0] == "--state-dir"
                return cls(Path(program), client, Path(rest[1]) if has_state else None)
        return None
