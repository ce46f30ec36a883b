"""Orders the versions of a package by its ecosystem's rules."""

import re
from typing import Any

from packaging.version import InvalidVersion, Version

from tooldexd.model.package import Ecosystem

SEMANTIC_VERSION = re.compile(r"v?(\d{1,20})\.(\d{1,20})\.(\d{1,20})(?:-([\w.-]+))?(?:\+[\w.-]+)?")


def version_key(ecosystem: Ecosystem, version: str) -> Any:
    """Return a key that sorts an ecosystem's versions, or None for one that is not valid there."""
    if ecosystem is Ecosystem.PYPI:
        try:
            return Version(version)
        except InvalidVersion:
            return None
    if not (found := SEMANTIC_VERSION.fullmatch(version)):
        return None
    # A release follows its prereleases, in whose labels numbers come before words.
    labels = [
        (0, int(label), "") if label.isdecimal() else (1, 0, label)
        for label in (found[4].split(".") if found[4] else ())
    ]
    return int(found[1]), int(found[2]), int(found[3]), not labels, labels


def is_later(ecosystem: Ecosystem, version: str, than: str) -> bool:
    one, other = version_key(ecosystem, version), version_key(ecosystem, than)
    return one is not None and other is not None and bool(one > other)
