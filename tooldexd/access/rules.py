"""Builds rules from what a client's files say."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from tooldexd.access.snapshot import Effect, Match, Rule, shared
from tooldexd.files.formats.values import dig, strings_at
from tooldexd.masking.prose import mask_text
from tooldexd.model.entry import Entry
from tooldexd.model.summary import MASK

T = TypeVar("T")
# Settings files, each with what it holds.
Layers = list[tuple[Path, dict[str, Any]]]

ASKS = Rule(effect=Effect.ASK, text="no rule matches, so the client asks")
RUNS = Rule(effect=Effect.ALLOW, text="no rule matches, so the client runs it")
NOT_READABLE = Rule(effect=Effect.UNKNOWN, text="the client keeps this choice in no known file")


def setting(layers: Layers, kind: type[T], *keys: str) -> tuple[Path, T] | None:
    """Find the first layer that has a value of this kind under the keys, and that value."""
    values = ((path, dig(data, *keys)) for path, data in layers)
    return next(((path, value) for path, value in values if isinstance(value, kind)), None)


def rule_from_file(
    effect: Effect, text: str, file: Path, patterns: Iterable[str] | None = None, **fields: Any
) -> Rule:
    """Build a rule, masking any credential that someone pasted into it."""
    return _rule(effect, text, str(file), None if patterns is None else tuple(patterns), **fields)


def rules_from_list(
    entry: Entry, key: str, effect: Effect, match: Match = Match.NAME
) -> list[Rule]:
    """Build a rule for each tool that a list in the entry names."""
    path = entry.source_path
    return [
        rule_from_file(effect, f"{key}: {name}", path, [name], server=entry.id, match=match)
        for name in strings_at(entry.raw, key)
    ]


def hide_unlisted(entry: Entry, key: str, match: Match = Match.NAME) -> list[Rule]:
    """Build the rule that hides the tools which a list in the entry leaves out, if it has one."""
    if not isinstance(entry.raw.get(key), list):
        return []
    names = strings_at(entry.raw, key)
    fields = {"server": entry.id, "match": match, "inverted": True}
    return [rule_from_file(Effect.HIDE, f"not in {key}", entry.source_path, names, **fields)]


# Looking for secrets is the slowest part of reading rules, and they seldom change.
@lru_cache(maxsize=8192)
def _rule(
    effect: Effect, text: str, file: str, patterns: tuple[str, ...] | None, **fields: Any
) -> Rule:
    masked = None if patterns is None else tuple(map(_masked_pattern, patterns))
    return shared(Rule(effect=effect, text=mask_text(text), file=file, patterns=masked, **fields))


def _masked_pattern(pattern: str) -> str:
    """Mask a pattern without the mask's own stars, which would widen a glob."""
    masked = mask_text(pattern)
    return masked if masked == pattern else masked.replace(MASK, "…")
