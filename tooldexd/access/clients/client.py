"""What a client's rules are read from, and what they come to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tooldexd.access.rule_files import Trail
from tooldexd.access.snapshot import Effect, Match, Rule
from tooldexd.discovery.formats.values import dig
from tooldexd.model.entry import Entry, Scope
from tooldexd.model.machine import Machine
from tooldexd.model.secrets import mask_text

_STRONGEST_FIRST = (Scope.MANAGED, Scope.LOCAL, Scope.PROJECT, Scope.USER, Scope.PLUGIN)

ASKS = Rule(effect=Effect.ASK, text="no rule matches, so the client asks")
NOT_READABLE = Rule(effect=Effect.UNKNOWN, text="the client keeps this choice in no known file")


@dataclass(frozen=True, slots=True)
class Context:
    """One client, on its own or in one project."""

    machine: Machine
    project: Path | None
    # All that the client can see from here, before precedence and off switches.
    entries: Sequence[Entry]
    trail: Trail

    def moved(self, variable: str, usual: Path) -> Path:
        """A file or folder that an environment variable can move."""
        value = self.machine.environ.get(variable)
        return self.machine.home / value if value else usual

    def system_folder(self, linux: str, macos: str) -> Path:
        return self.machine.system_path(macos if self.machine.platform == "darwin" else linux)


@dataclass(frozen=True, slots=True)
class Setup:
    loaded: Sequence[Entry]
    # The first that applies decides.
    rules: Sequence[Rule] = ()
    fallback: Rule = NOT_READABLE


@dataclass(frozen=True, slots=True)
class Client:
    family: str
    title: str
    read: Callable[[Context], Setup]
    # What goes before each tool's name, given the server's.
    prefix: Callable[[str], str] = field(default=lambda _: "")
    cleans_names: bool = False


def strongest(entries: Iterable[Entry], key: Callable[[str], str] = str) -> list[Entry]:
    """Of each name, the entry of the strongest scope, and of the nearest folder."""
    winners: dict[str, Entry] = {}
    for entry in sorted(entries, key=_weakness):
        winners.setdefault(key(entry.name), entry)
    return list(winners.values())


def _weakness(entry: Entry) -> tuple[int, int]:
    rank = _STRONGEST_FIRST.index(entry.scope) if entry.scope in _STRONGEST_FIRST else 0
    return rank, -len(entry.project_path.parts) if entry.project_path else 0


def switched_on(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.disabled]


def words(value: Any, *keys: str) -> list[str]:
    """The texts in the list under these keys."""
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, str)] if isinstance(found, list) else []


def written(
    effect: Effect,
    text: str,
    file: Path,
    patterns: Iterable[str] | None = None,
    **fields: Any,
) -> Rule:
    """A rule from a file. Someone may have pasted a credential into it."""
    masked = None if patterns is None else tuple(map(mask_text, patterns))
    return Rule(effect=effect, text=mask_text(text), file=str(file), patterns=masked, **fields)


def listed(entry: Entry, key: str, effect: Effect, match: Match = Match.NAME) -> list[Rule]:
    """A rule for each tool that a list in the entry names."""
    return [
        written(effect, f"{key}: {name}", entry.source_path, [name], server=entry.id, match=match)
        for name in words(dict(entry.raw), key)
    ]


def only(entry: Entry, key: str, match: Match = Match.NAME) -> list[Rule]:
    """Hides the tools that a list in the entry leaves out, if there is such a list."""
    if not isinstance(entry.raw.get(key), list):
        return []
    names = words(dict(entry.raw), key)
    fields = {"server": entry.id, "match": match, "inverted": True}
    return [written(Effect.HIDE, f"not in {key}", entry.source_path, names, **fields)]
