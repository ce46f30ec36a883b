"""Reads profile files, and tells a file's name from a server's."""

import os
import sys
from pathlib import Path
from typing import Any

from tooldexd.cli.output_file import STANDARD_STREAM
from tooldexd.model.errors import BadInput

# Four times the largest listing, which leaves room for indentation.
MAX_PROFILE_BYTES = 256 * 2**20


def is_file(text: str) -> bool:
    """Return whether an argument names a file.

    Anything that looks like a path counts, so that a mistyped file is not looked up as a server.
    """
    if text == STANDARD_STREAM or text.startswith(("/", "./", "../", "~/")):
        return True
    # Unlike those of Path, these do not raise on a name that is too long.
    exists = os.path.exists(text) and not os.path.isdir(text)  # noqa: PTH110, PTH112
    return exists or text.lower().endswith(".json")


def read_profile(name: str) -> dict[str, Any]:
    from tooldexd.analysis.profile import ProfileError, parse_profile

    try:
        if name == STANDARD_STREAM:
            data = sys.stdin.buffer.read(MAX_PROFILE_BYTES + 1)
        else:
            with Path(name).open("rb") as file:
                data = file.read(MAX_PROFILE_BYTES + 1)
        if len(data) > MAX_PROFILE_BYTES:
            raise ProfileError(name, f"it is larger than {MAX_PROFILE_BYTES >> 20} MiB")
        return parse_profile(data, "The input" if name == STANDARD_STREAM else name)
    except OSError as error:
        raise BadInput(
            f"{name} cannot be read: {error.strerror}. `tooldexctl profile` writes a profile."
        ) from None
    except ProfileError as error:
        raise BadInput(str(error)) from None
