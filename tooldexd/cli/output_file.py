"""Writes a file that the user named with `--output`."""

import os
import stat
from pathlib import Path

from tooldexd.atomic_write import write_atomically
from tooldexd.model.errors import BadInput

STANDARD_STREAM = "-"


def check_target(path: Path) -> None:
    """Raise if the path cannot be written, so that the user learns it before the work is done."""
    try:
        if path.is_dir():
            raise BadInput(f"{path} is a folder. Name a file in it.")
        if not path.parent.is_dir():
            raise BadInput(f"{path} cannot be written: there is no folder {path.parent}.")
    except OSError as error:
        raise _unwritable(path, error) from None


def write_output(text: str, path: Path) -> None:
    """Write a file that the user named, replacing a regular one atomically."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(text.encode())
            return
        target = path.resolve()
        write_atomically(target, text, _file_mode(target))
    except OSError as error:
        raise _unwritable(path, error) from None


def _file_mode(path: Path) -> int:
    """Return the permissions that the file has, or those that a new file would get."""
    if path.exists():
        return stat.S_IMODE(path.stat().st_mode)
    umask = os.umask(0o077)
    os.umask(umask)
    return 0o666 & ~umask


def _unwritable(path: Path, error: OSError) -> BadInput:
    return BadInput(f"{path} cannot be written: {error.strerror}. Name another file.")
