"""Matches the short forms by which people name an entry."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Protocol, TypeVar


class Named(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def client(self) -> str: ...
    @property
    def family(self) -> str: ...
    @property
    def project_path(self) -> Path | str | None: ...


# What a command would take for an option or a file, or refuse as empty.
_NO_NAME = re.compile(r"^([-/.~]|$)|\.json$", re.IGNORECASE)

N = TypeVar("N", bound=Named)


def forms_of(entry: Named) -> list[str]:
    """Return the id and its short forms, such as `cursor:github` or `github@webapp`."""
    suffixes = {"", entry.id.removeprefix(f"{entry.client}:{entry.name}")}
    if entry.project_path:
        suffixes.add(f"@{PurePath(entry.project_path).name}")
    # `claude` stands for both `claude_code` and `claude_desktop`.
    clients = {entry.client, entry.family, entry.family.partition("_")[0]}
    prefixes = {"", *(f"{client}:" for client in clients)}
    return [entry.id, *(start + entry.name + end for start in prefixes for end in suffixes)]


def answers_to(entry: Named, text: str) -> bool:
    return text == entry.id or (entry.name in text and text in forms_of(entry))


def shortest_names(entries: Iterable[Named]) -> dict[str, str]:
    """Return, by id, the shortest form that means no other of these entries."""
    forms = {entry.id: set(forms_of(entry)) for entry in entries}
    uses = Counter(form for own in forms.values() for form in own)
    return {
        entry_id: min(
            (
                form
                for form in own
                if form == entry_id or (uses[form] == 1 and not _NO_NAME.search(form))
            ),
            key=lambda form: (len(form), form),
        )
        for entry_id, own in forms.items()
    }


def matching(entries: Iterable[N], text: str) -> list[N]:
    """Return the entry with that id, or else all that the text is a short form of."""
    found = [entry for entry in entries if answers_to(entry, text)]
    return [entry for entry in found if entry.id == text] or found
