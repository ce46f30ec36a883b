"""Takes out of a launch, a surface and a package whatever would differ on another machine."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tooldexd.analysis.fingerprint import ordered_tool, tool_fingerprint
from tooldexd.analysis.values import canonical
from tooldexd.discovery.entries import FILE_TARGET
from tooldexd.lock.contents import LockedLaunch
from tooldexd.masking.launches import credentials_of, mask_launch
from tooldexd.masking.scrubber import Scrubber, is_one_word
from tooldexd.model.entry import Entry
from tooldexd.model.package import Code, Package
from tooldexd.model.surface import LISTED_SUBJECTS, Definition, Surface, tool_name

REPOSITORY_PLACEHOLDER = "${repository}"
# Slow, since an entry can hold a weak password, and a lock can outlast the file that has it.
_SCRYPT = {"n": 2**13, "r": 8, "p": 1, "dklen": 16}


def portable_launch(entry: Entry, values: Sequence[str]) -> LockedLaunch:
    """Mask a launch. `values` has the texts of the repository's files that it takes values from."""
    extras = {name: value for name, value in entry.declared.extras.items() if name != FILE_TARGET}
    declared = replace(entry.declared, extras=extras)
    written = canonical([dict(entry.raw), dict(declared.env), values]).encode()
    digest = hashlib.scrypt(written, salt=entry.name.encode(), **_SCRYPT).hex()
    return LockedLaunch(mask_launch(declared), digest, entry.switched_off or entry.load.is_off)


def without_own_credentials(surface: Surface, entry: Entry) -> Surface:
    """Mask the credentials that variables gave an entry, even in names, where a probe does not."""
    given = credentials_of(entry.launch or entry.declared) - credentials_of(entry.declared)
    scrubber = Scrubber((each for each in given if not is_one_word(each)), whole_only=True)
    return _with_surface_texts(surface, scrubber.text)


def portable_surface(surface: Surface, repository: Path, home: Path) -> Surface:
    """Put placeholders for these two folders, and sort all whose order means nothing."""
    names = {str(home): "~", str(home.resolve()): "~", str(repository): REPOSITORY_PLACEHOLDER}
    folders = "|".join(map(re.escape, sorted(names.keys() - {"/"}, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w.#~}}-])(?:{folders})(?![\w-]|\.\w)")

    surface = _with_surface_texts(surface, partial(pattern.sub, lambda found: names[found[0]]))

    def in_order(listed: Sequence[Definition]) -> tuple[Definition, ...]:
        ordered = map(ordered_tool, listed)
        return tuple(sorted(ordered, key=lambda each: (tool_name(each), tool_fingerprint(each))))

    return surface.with_lists({each: in_order(surface.listed(each)) for each in LISTED_SUBJECTS})


def portable_package(code: Code) -> Package:
    """Return a server's own package, without a hash that depends on the platform or the build."""
    own = code.components[0]
    is_universal = own.published and "#" not in (own.package.integrity or "")
    return own.package if is_universal else replace(own.package, integrity=None)


def _with_surface_texts(surface: Surface, change: Callable[[str], str]) -> Surface:
    lists = {each: tuple(_with_texts(surface.listed(each), change)) for each in LISTED_SUBJECTS}
    return Surface(instructions=_with_texts(surface.instructions, change)).with_lists(lists)


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        # Two keys must not become one, or a change could hide in the other.
        keys = list(map(change, value))
        keys = keys if len(set(keys)) == len(keys) else list(value)
        return dict(zip(keys, _with_texts(list(value.values()), change), strict=True))
    if isinstance(value, list | tuple):
        return [_with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
