"""Takes out of a launch, a surface and a package whatever would differ on another machine."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tooldexd.analysis.fingerprint import ordered_tool, tool_fingerprint
from tooldexd.analysis.values import canonical
from tooldexd.discovery.entries import FILE_TARGET
from tooldexd.lock.contents import LockedLaunch
from tooldexd.masking.launches import credentials_of, mask_launch
from tooldexd.masking.scrubber import Scrubber
from tooldexd.model.entry import Entry
from tooldexd.model.package import Code, Package
from tooldexd.model.summary import MASK
from tooldexd.model.surface import LISTED_SUBJECTS, Surface, tool_name

REPOSITORY_PLACEHOLDER = "${repository}"
DIGEST_LENGTH = 32


def portable_launch(entry: Entry) -> LockedLaunch:
    extras = {name: value for name, value in entry.declared.extras.items() if name != FILE_TARGET}
    declared = replace(entry.declared, extras=extras)
    masked = mask_launch(declared)
    # A weak password could be guessed from a digest. What has a space in it may be a command.
    credentials = {each for each in credentials_of(declared) if " " not in each}
    scrubber = Scrubber(credentials, whole_only=True)
    written = _with_texts(
        asdict(declared), lambda t: MASK if t in credentials else scrubber.text(t)
    )
    digest = hashlib.sha256(canonical(written).encode()).hexdigest()[:DIGEST_LENGTH]
    shows_all = canonical(written) == canonical(asdict(masked))
    is_off = entry.switched_off or entry.load.is_off
    return LockedLaunch(masked, None if shows_all else digest, is_off)


def portable_surface(surface: Surface, repository: Path, home: Path) -> Surface:
    """Put placeholders for these two folders, and sort all whose order means nothing."""
    names = {str(home): "~", str(home.resolve()): "~", str(repository): REPOSITORY_PLACEHOLDER}
    folders = "|".join(map(re.escape, sorted(names.keys() - {"/"}, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w.#~}}-])(?:{folders})(?![\w-]|\.\w)")

    def portable(value: Any) -> Any:
        return _with_texts(value, lambda text: pattern.sub(lambda found: names[found[0]], text))

    lists = {
        subject: tuple(
            sorted(
                map(ordered_tool, portable(surface.listed(subject))),
                key=lambda each: (tool_name(each), tool_fingerprint(each)),
            )
        )
        for subject in LISTED_SUBJECTS
    }
    return Surface(instructions=portable(surface.instructions)).with_lists(lists)


def portable_package(code: Code) -> Package:
    """Return a server's own package, without a hash that depends on the platform or the build."""
    own = code.components[0]
    is_universal = own.published and "#" not in (own.package.integrity or "")
    return own.package if is_universal else replace(own.package, integrity=None)


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
