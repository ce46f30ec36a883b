"""Tool names as clients send them, and the globs that clients match them with."""

import fnmatch
import re

_ODD_CHARACTER = re.compile(r"[^A-Za-z0-9_-]")
_WILDCARD = re.compile(r"[*?]")


def cleaned(name: str, keep: str = "") -> str:
    """Replace each character that a model may refuse by "_", other than those of `keep`."""
    return _ODD_CHARACTER.sub(lambda found: found[0] if found[0] in keep else "_", name)


def has_wildcard(glob: str) -> bool:
    return "*" in glob or "?" in glob


def glob_matches(glob: str, name: str) -> bool:
    """Match a name. Only `*` and `?` are special: no client has character classes."""
    return fnmatch.fnmatchcase(name, glob.replace("[", "[[]"))


def could_match(glob: str, prefix: str) -> bool:
    """Say whether some name that starts with the prefix would match."""
    head, star, _ = glob.partition("*")
    if len(head) <= len(prefix) and not star:
        return False
    if "?" not in head:
        return head.startswith(prefix) or prefix.startswith(head)
    return all(wanted in ("?", got) for wanted, got in zip(head, prefix, strict=False))


def matches_all(glob: str, prefix: str) -> bool:
    """Say whether every name that starts with the prefix would match."""
    return glob.endswith("*") and glob_matches(glob, prefix)


def fixed_start(glob: str) -> str:
    return _WILDCARD.split(glob, maxsplit=1)[0]
